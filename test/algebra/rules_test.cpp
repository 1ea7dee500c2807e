// Each rule of the algebra, once where it fires and once where it must not.

#include <gtest/gtest.h>

#include <algorithm>

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

struct RuleCase {
  const char* name;
  const char* rule;
  const char* fires;
  const char* declines;
  bool preserve = false;  // Under SignedZeroInfNanPreserve.
};

constexpr RuleCase kCases[] = {
    {"TransposeTwice", "algebra-transpose-twice",
     "mat3x2 t = mat3x2(m[0]); o[0].xy = transpose(transpose(t))[int(a[0].x) + 1];",
     "o[0] = transpose(m[0] * m[1])[1];"},
    {"TransposedProduct", "algebra-transposed-product",
     "mat2x3 t = transpose(mat3x2(m[0])); o[0] = vec4(t * a[0].xy, 0); o[1].xy = a[1].xyz * t;",
     "mat4 t = transpose(m[0]) * m[1]; o[0] = t[0]; o[1] = t[1]; o[2] = t[2]; o[3] = t[3];"},
    {"SharedProduct", "algebra-product-order", "o[0] = m[0] * m[1] * a[0];",
     "mat4 t = m[0] * m[1]; o[0] = t * a[0]; o[1] = t * a[1];"},
    {"ProductOutsideLoop", "algebra-product-order",
     "for (int i = 0; i < int(a[0].w) + 3; ++i) o[i] = m[i] * m[1] * a[i];",
     "mat4 t = m[0] * m[1]; for (int i = 0; i < int(a[0].w) + 3; ++i) o[i] = t * a[i];"},
    {"PreciseProduct", "algebra-product-order", "o[0] = a[0] * (m[0] * m[1]);",
     "precise mat4 t = m[0] * m[1]; o[0] = a[0] * t;"},
    {"PreciseStep", "algebra-linear-form", "o[0] = vec4(B * (A * a[0].xyz), 0);",
     "precise vec3 t = A * a[0].xyz; o[0] = vec4(B * t, 0);"},
    {"ThroughFewerLanes", "algebra-linear-form", "o[0].x = dot(P * a[0].x, Q);",
     "o[0] = P * dot(a[0], Q);"},
    {"ZerosUnderPreserve", "algebra-merge-constants", "o[0] = a[0] * 3.0 / 7.0 * P;",
     "o[0] = a[0] * 1e30 * 1e30; o[1] = a[1] * mat4(1);", true},
    {"Offsets", "algebra-merge-constants", "o[0] = a[0] + 1.5 - P;",
     "o[0] = a[0] + 12582912.0 - 12582912.0;", true},
    {"SharedProducts", "algebra-bilinear-form", "o[0] = by_terms(a[0], a[1]);",
     "vec4 s = a[0] * a[2], t = a[1] * a[2]; o[0] = s + t; o[1] = s; o[2] = t;"},
    {"ScalarsFirst", "algebra-regroup", "o[0] = a[0] * a[1].x * a[1].y;",
     "vec4 t = a[0] * a[1].x; o[0] = t * a[1].y; o[1] = t;"},
    {"CommonFactor", "algebra-regroup", "o[0] = a[0] * a[2] * a[3] + a[1] * a[2] * a[3];",
     "precise vec4 t = a[0] * a[2] * a[3] + a[1] * a[2] * a[3]; o[0] = t;"},
    {"ChainStartsFromTheOffset", "algebra-regroup", "o[0] = a[0] * a[1] + a[2] * a[3] + a[4];",
     "o[0] = a[0] * a[1] + (a[2] - a[3]);"},
    {"ScaleThatKeepsARange", "algebra-regroup", "o[0] = a[0] * 3.0 * a[1].x;",
     "o[0] = a[0] * 1e-30 * a[1].x;"},
    {"DivisionByAConstant", "algebra-regroup", "o[0] = a[0] / 3.0;", "o[0] = a[0] / 1e38;"},
    {"IntegerFactor", "algebra-factor-integers",
     "ivec4 i = ivec4(a[0] * 9.0); int k = i.z; o[0].x = float(i.x * k + i.y * k);",
     "ivec4 i = ivec4(a[0] * 9.0); o[0].x = float(i.x * i.z + i.y * i.w);"},
    {"Calls", "algebra-gather-calls",
     "o[0] = vec4(sin(a[0].x), sin(a[1].x), sin(a[2].x), sin(a[3].x));",
     "float s = sin(a[0].x); o[0] = vec4(s, sin(a[1].x), sin(a[2].x), sin(a[3].x)); o[1].x = s;"},
    {"UnreadLanes", "algebra-unused-lanes", "o[0].xy = sin(a[0]).yw;",
     "vec4 s = sin(a[0]); o[0].xy = s.yw; o[1].xy = s.zx;"},
    {"UnreadInsert", "algebra-unused-lanes", R"(
      vec4 v = a[0];
      for (int i = 0; i < int(a[0].w) + 3; ++i) { v = sin(v); v.w = cos(a[i].x); }
      o[0] = vec4(v.xyz, 0);)",
     R"(
      vec4 v = a[0];
      for (int i = 0; i < int(a[0].w) + 3; ++i) { v = sin(v.yzwx); v.w += cos(a[i].x); }
      o[0].x = v.x;)"},
};

Words Preserving(const Words& module) {
  std::string text = Disassemble(module);
  text.insert(text.find("OpExecutionMode"), "OpExecutionMode %main SignedZeroInfNanPreserve 32\n");
  text.insert(text.find('\n') + 1,
              "OpCapability SignedZeroInfNanPreserve\nOpExtension \"SPV_KHR_float_controls\"\n");
  return Assemble(text);
}

// Whether the rule, with no other of the algebra, changes the result.
bool Fires(const RuleCase& test, const char* statements) {
  const Words module = test.preserve ? Preserving(Shader(statements)) : Shader(statements);
  Options alone = WithoutAlgebra();
  std::erase(alone.disabled_rules, test.rule);
  FoldChecked(module);
  return FoldChecked(module, alone) != FoldChecked(module, WithoutAlgebra());
}

using RuleTest = testing::TestWithParam<RuleCase>;

TEST_P(RuleTest, Fires) { EXPECT_TRUE(Fires(GetParam(), GetParam().fires)); }
TEST_P(RuleTest, Declines) { EXPECT_FALSE(Fires(GetParam(), GetParam().declines)); }

INSTANTIATE_TEST_SUITE_P(Algebra, RuleTest, testing::ValuesIn(kCases), CaseName());

TEST(RuleTableTest, EveryAlgebraRuleHasACase) {
  const std::vector<std::string> rules = WithoutAlgebra().disabled_rules;
  EXPECT_FALSE(rules.empty());
  for (const std::string& rule : rules) {
    EXPECT_TRUE(std::ranges::any_of(kCases, [&](const RuleCase& c) { return c.rule == rule; }))
        << rule;
  }
}

TEST(PermissionTest, PreserveKeepsTheZerosOfAMatrix) {
  EXPECT_EQ(Count(FoldChecked(Preserving(Shader("o[0] = mat4(1) * a[0];")))).operations, 28);
}

}  // namespace
}  // namespace spvfold::test
