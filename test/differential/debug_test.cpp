// Builds with full debug information: the code is that of a build without it, and what it says
// holds.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "differential/check.h"
#include "interop/debug_info.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Line = std::vector<std::string>;

Words Stripped(Words words) {
  interop::RemoveDebugInfo(interop::DebugSets::kAll, SPV_ENV_VULKAN_1_1, words);
  return words;
}

std::vector<Line> Lines(const Words& module) {
  std::vector<Line> lines;
  std::istringstream text(Disassemble(module));
  for (std::string line; std::getline(text, line);) {
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::string>(words),
                       std::istream_iterator<std::string>());
  }
  return lines;
}

// The functions, with their ids numbered in the order of their first use.
std::string Code(const Words& module) {
  std::string code;
  std::map<std::string, size_t> numbers;
  for (const Line& line : Lines(module)) {
    const bool begins = line.size() > 2 && line[2] == "OpFunction";
    if (line.empty() || (code.empty() && !begins) || line[0].ends_with("Line")) continue;
    for (const std::string& word : line)
      code += (word[0] == '%' ? std::to_string(numbers.emplace(word, numbers.size()).first->second)
                              : word) +
              " ";
    code += "\n";
  }
  return code;
}

TEST(DebugBuilds, FoldToTheCodeOfReleaseBuilds) {
  if (DebugBuildsMayCrash()) GTEST_SKIP() << "glslang is too old";
  int compared = 0;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const ShaderRecipe recipe = RecipeFor(seed);
    const Words input = CompileGlsl(GenerateShader(recipe), recipe.stage, /*debug=*/true);
    if (!Validate(input, "vulkan1.1").empty()) continue;
    ASSERT_EQ(Code(Stripped(FoldValid(input))), Code(FoldValid(Stripped(input))))
        << "seed " << seed;
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST(DebugBuilds, GiveTheVariantsOfReleaseBuilds) {
  if (DebugBuildsMayCrash()) GTEST_SKIP() << "glslang is too old";
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Words input = CompileGlsl(GenerateShader({.seed = seed, .switches = true}),
                                    Stage::kCompute, /*debug=*/true);
    if (!Validate(input, "vulkan1.1").empty()) continue;
    const Options options{
        .values = {{"3", std::to_string(seed % 3)}, {"4", "false"}, {"5", "true"}},
        .effort = seed % 2 == 0 ? Effort::kFull : Effort::kQuick};
    ASSERT_EQ(Code(Stripped(FoldValid(input, options))), Code(FoldValid(Stripped(input), options)))
        << "seed " << seed;
  }
}

Words DebugShader(const std::string& rest) {
  return CompileGlsl("#version 450\nlayout(binding = 0) buffer B { uint o[]; };\n" + rest,
                     Stage::kCompute, /*debug=*/true);
}

// What a debugger that stops at each store shows for a variable: a constant, the opcode that
// computed it, or "gone".
std::vector<std::string> AtEachStore(const Words& module, const std::string& name) {
  std::map<std::string, Line> definitions;
  std::vector<std::string> shown;
  std::string value = "gone";
  for (const Line& line : Lines(module)) {
    if (line.size() > 2 && line[1] == "=") definitions[line[0]] = line;
    if (!line.empty() && line[0] == "OpStore") shown.push_back(value);
    if (line.size() < 8 || line[5] != "DebugValue") continue;
    if (definitions.at(definitions.at(line[6])[6])[3] != '"' + name + '"') continue;
    const Line& made = definitions.at(line[7]);
    value = made[2] == "OpUndef" ? "gone" : made[2] == "OpConstant" ? made[4] : made[2];
  }
  return shown;
}

TEST(DebugBuilds, ShowAPromotedVariableOrSayThatItIsGone) {
  const Words output = FoldVerified(DebugShader(R"(void main() {
    uint x = 6u * 7u;
    o[0] = 1u;
    x = o[9] + 1u;
    o[1] = x;
    x = o[8] * o[7];
    o[2] = 2u;
    x = 5u;
    o[3] = 3u;
  })"));
  EXPECT_EQ(Count(output, "OpIMul"), 0);
  EXPECT_THAT(AtEachStore(output, "x"), ElementsAre("42", "OpIAdd", "gone", "5"));
}

TEST(DebugBuilds, ShowEachIterationOfAnUnrolledLoop) {
  const Words output =
      FoldVerified(DebugShader("void main() { for (uint i = 0u; i < 3u; ++i) o[i] = 9u; }"));
  EXPECT_THAT(AtEachStore(output, "i"), ElementsAre("0", "1", "2"));
}

constexpr const char* kCalls = R"(layout(push_constant) uniform P { uint k; } p;
  void put(uint at) {
    uint square = p.k * (p.k + at);
    o[at] = square;
  }
  void main() {
    put(1u);
    put(2u);
  })";

TEST(DebugBuilds, KeepTheLineAndTheCallSiteOfInlinedCode) {
  const Words output = FoldVerified(DebugShader(kCalls));
  EXPECT_EQ(Count(output, "OpFunctionCall"), 0);
  EXPECT_THAT(AtEachStore(output, "at"), ElementsAre("1", "2"));
  std::map<std::string, Line> definitions;
  std::vector<std::string> places;
  std::string number;
  std::string site;
  for (const Line& line : Lines(output)) {
    if (line.size() > 2 && line[1] == "=") definitions[line[0]] = line;
    if (line.size() > 7 && line[5] == "DebugLine") number = definitions.at(line[7])[4];
    if (line.size() > 7 && line[5] == "DebugScope")
      site = definitions.at(definitions.at(line[7])[6])[4];
    if (!line.empty() && line[0] == "OpStore") places.push_back((number + " from ").append(site));
  }
  EXPECT_THAT(places, ElementsAre("6 from 9", "6 from 10"));
}

TEST(DebugBuilds, NameTheVariableAndTheCallSiteInTheReport) {
  const std::string report = Fold(DebugShader(kCalls), {.report = ReportFormat::kText}).report;
  EXPECT_THAT(report, HasSubstr(":5: `square`: depends on push constant"));
  EXPECT_THAT(report, HasSubstr("inlined at shader.glsl:10 in main"));
}

TEST(DebugBuilds, OfTheOpenClSetFoldToo) {
  const Words output = FoldValid(Assemble(R"(
    OpCapability Shader
    %debug = OpExtInstImport "OpenCL.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %name = OpString "x"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %local = OpTypePointer Function %uint
    %shared = OpTypePointer Workgroup %uint
    %sink = OpVariable %shared Workgroup
    %u6 = OpConstant %uint 6
    %u32 = OpConstant %uint 32
    %source = OpExtInst %void %debug DebugSource %name
    %unit = OpExtInst %void %debug DebugCompilationUnit 2 4 %source HLSL
    %type = OpExtInst %void %debug DebugTypeBasic %name %u32 Unsigned
    %kind = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %void
    %about = OpExtInst %void %debug DebugFunction %name %kind %source 1 1 %unit %name FlagIsPublic 1 %main
    %variable = OpExtInst %void %debug DebugLocalVariable %name %type %source 2 1 %about FlagIsLocal
    %expression = OpExtInst %void %debug DebugExpression
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpVariable %local Function
    %1 = OpExtInst %void %debug DebugScope %about
    %2 = OpExtInst %void %debug DebugDeclare %variable %x %expression
    OpStore %x %u6
    %3 = OpLoad %uint %x
    %4 = OpIMul %uint %3 %3
    OpStore %sink %4
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(Count(output, "OpIMul"), 0);
  EXPECT_THAT(AtEachStore(output, "x"), ElementsAre("6"));
}

}  // namespace
}  // namespace spvfold::test
