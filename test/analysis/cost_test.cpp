// What code costs, how often a loop runs, and which values are the same for a whole draw.

#include "analysis/cost.h"

#include <gtest/gtest.h>

#include "analysis/liveness.h"
#include "analysis/loops.h"
#include "analysis/uniformity.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

// Its loops are marked to stay.
class Expanded : public Ir {
 public:
  explicit Expanded(const std::string& body)
      : Ir(CompileGlsl(R"(#version 450
          #extension GL_EXT_control_flow_attributes : require
          #define FOR [[dont_unroll]] for
          layout(binding = 0) uniform U { mat4 m; float u; int n; };
          layout(location = 0) in vec4 v;
          layout(location = 0) out vec4 o;
          void main() {)" + body +
                           "}",
                       Stage::kFragment)) {
    After({&driver::kExpand, &driver::kSweep, &driver::kLegalize, &driver::kFeeds});
  }
};

uint64_t CostOfRun(const std::string& body) { return analysis::EstimateRun(Expanded(body).module); }

TEST(Cost, FusesAProductThatOnlyASumUses) {
  EXPECT_EQ(CostOfRun("o.x = v.x * v.y + v.z;"), 1);
  EXPECT_EQ(CostOfRun("float p = v.x * v.y; o.x = p + v.z; o.y = p;"), 2);
  EXPECT_EQ(CostOfRun("precise float s = v.x * v.y + v.z; o.x = s;"), 2);
}

TEST(Cost, CountsLanesAndNoMoves) {
  EXPECT_EQ(CostOfRun("o = m * v;"), 16);
  EXPECT_EQ(CostOfRun("o = clamp(-abs(v.wzyx), 0.0, 1.0) * v;"), 4);
}

int PeakOf(const std::string& body) {
  const Expanded ir(body);
  return analysis::Liveness(ir.module, ir.module.functions[0]).peak();
}

TEST(Liveness, CountsTheLanesThatWaitForAUse) {
  EXPECT_EQ(PeakOf("o = sin(cos(v));"), 4);
  EXPECT_EQ(PeakOf("vec4 a = v; o = sin(a) / (cos(a) / exp(a));"), 12);
}

TEST(Liveness, AUniformTakesNoRegister) { EXPECT_EQ(PeakOf("o = m * v;"), 4); }

TEST(Liveness, WhatALoopUsesLivesThroughIt) {
  const std::string start = "vec4 a = sin(v); vec4 s = vec4(u); FOR (int i = 0; i < n; ++i) ";
  EXPECT_EQ(PeakOf(start + "s = cos(s / a) / exp(s); o = s;"),
            PeakOf(start + "s = cos(s) / exp(s); o = s;") + 4);
}

std::optional<uint64_t> Trips(const std::string& header) {
  const Expanded ir("vec4 s = v; FOR (" + header + ") s *= v; o = s;");
  const std::optional<analysis::Counter> counter =
      analysis::FindCounter(ir.module, ir.Find(Op::Loop));
  return counter ? analysis::TripCount(ir.module, *counter) : std::nullopt;
}

TEST(TripCounts, FollowFromConstants) {
  EXPECT_EQ(Trips("int i = 0; i < 7; ++i"), 7);
  EXPECT_EQ(Trips("int i = -2; i <= 2; ++i"), 5);
  EXPECT_EQ(Trips("int i = 9; i > 0; i -= 2"), 5);
  EXPECT_EQ(Trips("int i = 0; i < n; ++i"), std::nullopt);
  EXPECT_EQ(Trips("int i = 1; i < 64; i *= 2"), std::nullopt);
}

TEST(TripCounts, MultiplyTheCost) {
  EXPECT_EQ(CostOfRun("vec4 s = v; FOR (int i = 0; i < 10; ++i) s *= v; o = s;"), 10 * (4 + 2));
}

bool IsUniform(const std::string& body, Op op) {
  Expanded ir(body);
  ir::Editor editor(ir.module);
  editor.BeginFunction(ir.function().controls);
  analysis::Uniformity uniformity(editor);
  uniformity.Analyze(ir.function());
  return uniformity.IsUniform(ir.Find(op));
}

TEST(Uniformity, HoldsForArithmeticOnBlocksUnderAnyCondition) {
  EXPECT_TRUE(IsUniform("if (v.x > 0.0) o = v * sin(u);", Op::GlslSin));
  EXPECT_FALSE(IsUniform("o = v * sin(u + v.x);", Op::GlslSin));
}

TEST(Uniformity, EndsWhereTheGpusOwnBitsCount) {
  EXPECT_FALSE(IsUniform("o = v * fract(sin(u) * 43758.5);", Op::GlslSin));
  EXPECT_FALSE(IsUniform("precise float p = u * 3.0; o = v + p;", Op::OpFMul));
}

TEST(Uniformity, TakesALoopThatIsCertainToEnd) {
  EXPECT_TRUE(IsUniform("float s = u; int k = n; FOR (int i = 0; i < k; ++i) s *= u; o = v * s;",
                        Op::Loop));
  EXPECT_FALSE(IsUniform("float s = u; FOR (; s < 9.0;) s *= u; o = v * s;", Op::Loop));
}

}  // namespace
}  // namespace spvfold::test
