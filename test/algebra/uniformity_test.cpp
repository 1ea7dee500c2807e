#include "analysis/uniformity.h"

#include <gtest/gtest.h>

#include "algebra/harness.h"
#include "binary/reader.h"
#include "ir/visitor.h"
#include "passes/pipeline.h"

namespace spvfold::test {
namespace {

using analysis::Rate;

struct RateCase {
  const char* name;
  const char* statements;  // They set `x`.
  Rate rate;
};

class UniformityTest : public testing::TestWithParam<RateCase> {};

TEST_P(UniformityTest, RatesWhatIsStored) {
  const std::string source = std::string(R"(#version 450
    layout(constant_id = 0) const float s = 1;
    layout(binding = 0) uniform U { float u; int n; float table[8]; };
    layout(push_constant) uniform P { float p; };
    layout(binding = 1) buffer B { float o; float v; };
    void main() { float x = 1; )") +
                             GetParam().statements + " o = x; }";
  const Result folded = Fold(CompileGlsl(source), {.disabled_rules = {"if-to-select"}});
  ir::Module module;
  ASSERT_TRUE(binary::Read(folded.words, binary::Bodies::kRegions, module).status.ok());
  const rules::Settings settings;
  const passes::Pipeline declared(module, settings);
  analysis::Uniformity uniformity(module);
  uniformity.Analyze(module.functions[0]);
  ir::Id stored;
  ForEachNode(module, module.functions[0].body, [&](ir::Id id) {
    if (module[id].op == Op::OpStore) stored = module.operand(id, 1);
  });
  EXPECT_EQ(uniformity.Of(stored), GetParam().rate);
}

constexpr RateCase kCases[] = {
    {"Constant", "", Rate::kConstant},
    {"Specialized", "x = sin(s);", Rate::kSpecialized},
    {"Blocks", "x = sin(u) * p + table[n];", Rate::kDraw},
    {"Both", "x = s * u;", Rate::kSpecializedDraw},
    {"Workgroup", "x = table[gl_WorkGroupID.x];", Rate::kWave},
    {"Invocation", "x = table[gl_LocalInvocationID.x];", Rate::kVarying},
    {"Buffer", "x = v;", Rate::kVarying},
    {"UniformBranch", "if (u > 0) x = p;", Rate::kDraw},
    {"VaryingBranch", "if (v > 0) x = p;", Rate::kVarying},
    {"VaryingReturn", "if (u > 0) { if (v > 0) return; x = p; }", Rate::kDraw},
    {"Switch", "switch (n) { case 0: x = u; case 1: x += p; }", Rate::kDraw},
    {"VaryingBreakOfSwitch", "switch (n) { case 0: if (v > 0) break; x = u; }", Rate::kVarying},
    {"Loop", "for (int i = 0; i < n; ++i) { x += table[i]; v += x; }", Rate::kDraw},
    {"VaryingEnd", "for (int i = 0; i < v; ++i) x += u;", Rate::kVarying},
    {"VaryingContinue", "for (int i = 0; i < n; ++i) { if (v > i) continue; x += u; }",
     Rate::kVarying},
    {"ThroughAnotherPhi", "float y = 0; for (int i = 0; i < n; ++i) { x += y; y = v; }",
     Rate::kVarying},
};
INSTANTIATE_TEST_SUITE_P(Rates, UniformityTest, testing::ValuesIn(kCases), CaseName());

}  // namespace
}  // namespace spvfold::test
