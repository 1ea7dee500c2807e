// What the algebra reaches. Each limit is the count of a form worked out on paper.

#include <gtest/gtest.h>

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

constexpr FormCase kChains[] = {
    {"Scales", 4, 1, "o[0] = a[0] * 3.0 / 7.0 * vec4(2, 3, 4, 5);"},
    {"Offsets", 1, 1, "o[0].x = a[0].x + 1.5 + 2.25 - 0.5;"},
    {"Remap", 0, 0, "o[0] = (a[0] * 2.0 - 1.0) * 0.5 + 0.5;"},
    {"Matrices", 15, 1, "o[0] = vec4(B * ((a[0].xyz * 1.5) * A).zxy, 0);"},
    {"Affine", 18, 6, "o[0] = vec4(B * (A * a[0].xyz + vec3(0.1, 0.2, 0.3)) - 0.5, 0);"},
    {"ToScalar", 5, 1, "o[0].x = dot(cross(A * a[0].xyz, P.xyz), Q.xyz);"},
    {"Reflection", 15, 1, "o[0] = vec4(A * reflect(a[0].xyz, P.xyz), 0);"},
    {"Saturation", 15, 1,
     "vec3 c = A * a[0].xyz; o[0] = vec4(mix(vec3(dot(c, P.xyz)), c, 0.8), 0);"},
    {"ScalarSums", 15, 1, R"(
      vec3 c = A * a[0].xyz;
      o[0] = vec4(0.3 * c.r + 0.6 * c.g + 0.1 * c.b, -0.17 * c.r - 0.33 * c.g + 0.5 * c.b,
                  0.5 * c.r - 0.42 * c.g - 0.08 * c.b, 0);)"},
    {"DifferencesStay", 24, 6, R"(
      vec3 c = A * a[0].xyz;
      float y = 0.3 * c.r + 0.6 * c.g + 0.1 * c.b;
      o[0] = vec4(vec3(y, 0.56 * (c.b - y), 0.71 * (c.r - y)), 0);)"},
    {"TwoOutputs", 30, 2, "vec3 c = A * a[0].xyz; o[0] = vec4(B * c, 0); o[1] = vec4(c * B, 0);"},
    // Adding before scaling would save nothing, where each product fuses with its sum.
    {"EqualWeights", 36, 9,
     "o[0] = a[0] * 0.1 + a[1] * 0.2 + a[2] * 0.4 + a[3] * 0.2 + a[4] * 0.1;"},
    {"CommonFactor", 8, 2, "o[0] = a[0] * a[2] + a[1] * a[2];"},
    {"Doubles", 15, 1, "o[0] = vec4(vec3(dmat3(B) * (dmat3(A) * dvec3(a[0].xyz))), 0);"},
    {"Halves", 15, 1, "o[0] = vec4(vec3(f16mat3(B) * (f16mat3(A) * f16vec3(a[0].xyz))), 0);", 1e-2},
};

INSTANTIATE_TEST_SUITE_P(Chains, FormTest, testing::ValuesIn(kChains), CaseName());

TEST(LongChainTest, BecomesOneProduct) {
  std::string statements = "vec2 v = a[0].xy;";
  for (int i = 0; i < 700; ++i) statements += "v = mat2(0.6, 0.8, -0.8, 0.6) * v;";
  EXPECT_EQ(Count(FoldChecked(Shader(statements + "o[0].xy = v;"))).operations, 6);
}

}  // namespace

TEST_P(FormTest, ReachesItsForm) {
  // Some of the forms have these shapes, which must be the input's own.
  const std::string shapes = "mat3x4 tall = mat3x4(m[0]); mat4x3 wide = mat4x3(m[0]);";
  const Words folded =
      FoldChecked(Shader(shapes + GetParam().statements), {}, GetParam().tolerance);
  const Counts counts = Count(folded);
  EXPECT_TRUE(counts.operations <= GetParam().operations &&
              counts.arithmetic <= GetParam().arithmetic)
      << counts.operations << " operations in " << counts.arithmetic << " instructions\n"
      << Disassemble(folded);
}

TEST_P(FormTest, KeepsEveryBitInExactMode) {
  FoldChecked(Shader(GetParam().statements), {.float_mode = FloatMode::kExact}, 0);
}

}  // namespace spvfold::test
