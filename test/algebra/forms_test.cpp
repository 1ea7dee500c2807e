// What the algebra reaches. Each limit is the count of a form worked out on paper.

#include <gtest/gtest.h>

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

struct FormCase {
  const char* name;
  int operations;
  int arithmetic;  // Instructions.
  const char* statements;
  double tolerance = 1e-4;
};

constexpr FormCase kShapes[] = {
    {"Identity", 0, 0, "o[0] = a[0] * mat4(1) * mat4(1);"},
    {"Permutation", 0, 0, "o[0] = vec4(mat3(0, 1, 0, 0, 0, -1, 1, 0, 0) * a[0].xyz, 1);"},
    {"Diagonal", 3, 1,
     "o[0] = vec4(mat3(a[1].x, 0, 0, 0, a[1].y, 0, 0, 0, a[1].z) * a[0].xyz, 0);"},
    {"Point", 24, 2, "o[0] = m[0] * vec4(a[0].xyz, 1);"},
    {"RowPoint", 24, 2, "o[0] = vec4(a[0].xyz, 1) * m[0];"},
    {"Direction", 20, 1, "o[0] = m[0] * vec4(a[0].xyz, 0);"},
    {"NonSquarePoint", 8, 2, "o[0].xy = mat3x2(a[1].xy, a[2].xy, a[3].xy) * vec3(a[0].xy, 1);"},
    {"OneRow", 7, 1, "o[0].x = (m[0] * a[0]).z;"},
    {"OneColumn", 28, 1, "o[0] = (m[0] * m[1])[2];"},
    {"AffineThroughBranch", 15, 1, R"(
      mat4 t = mat4(mat3(m[0]));
      if (a[1].x > 0) { t = mat4(mat3(m[1])); o[1] = a[2]; }
      o[0] = t * a[0];)"},
    {"ConstantLaneRoundLoop", 23, 2, R"(
      vec4 d = vec4(0);
      for (int i = 0; i < int(a[0].w) + 3; ++i) d += vec4(a[i].xyz, 0);
      o[0] = m[0] * d;)"},
    {"UnreadLaneRoundLoop", 4, 2, R"(
      vec4 sum = a[0];
      for (int i = 0; i < int(a[0].w) + 3; ++i) sum = sum * a[i] + a[9];
      o[0].xy = sum.xy;)"},
    {"UnreadLanesOfAnyOperation", 3, 3, "o[0].x = max(sin(a[0]), cos(a[1])).y;"},
};

constexpr FormCase kOrder[] = {
    {"Chain", 84, 3, "o[0] = m[0] * m[1] * m[2] * a[0];"},
    {"RowChain", 84, 3, "o[0] = a[0] * (m[0] * m[1] * m[2]);"},
    {"NonSquareChain", 23, 2, "o[0] = vec4(mat2x3(m[0]) * mat4x2(m[1]) * a[0], 0);"},
    {"TransposedChain", 56, 2, "o[0] = transpose(m[0] * transpose(m[1])) * a[0];"},
    {"SharedTail", 56, 2, "mat4 t = m[1]; vec4 v = a[0]; o[0] = m[0] * t * v; o[1].x = (t * v).x;"},
    {"OuterProduct", 8, 2, "o[0] = vec4(outerProduct(a[1].xyz, a[2].xyz) * a[0].xyz, 0);"},
    {"ScaledMatrix", 32, 2, "o[0] = (m[0] * a[1].x) * a[0];"},
};

constexpr FormCase kChains[] = {
    {"Scales", 4, 1, "o[0] = a[0] * 3.0 / 7.0 * vec4(2, 3, 4, 5);"},
    {"Offsets", 1, 1, "o[0].x = a[0].x + 1.5 + 2.25 - 0.5;"},
    {"Remap", 0, 0, "o[0] = (a[0] * 2.0 - 1.0) * 0.5 + 0.5;"},
    {"Matrices", 15, 1, "o[0] = vec4(B * ((a[0].xyz * 1.5) * A).zxy, 0);"},
    {"Affine", 18, 2, "o[0] = vec4(B * (A * a[0].xyz + vec3(0.1, 0.2, 0.3)) - 0.5, 0);"},
    {"ToScalar", 5, 1, "o[0].x = dot(cross(A * a[0].xyz, P.xyz), Q.xyz);"},
    {"Reflection", 15, 1, "o[0] = vec4(A * reflect(a[0].xyz, P.xyz), 0);"},
    {"Saturation", 15, 1,
     "vec3 c = A * a[0].xyz; o[0] = vec4(mix(vec3(dot(c, P.xyz)), c, 0.8), 0);"},
    {"ScalarSums", 15, 1, R"(
      vec3 c = A * a[0].xyz;
      float y = 0.3 * c.r + 0.6 * c.g + 0.1 * c.b;
      o[0] = vec4(vec3(y, 0.56 * (c.b - y), 0.71 * (c.r - y)), 0);)"},
    {"TwoOutputs", 30, 2, "vec3 c = A * a[0].xyz; o[0] = vec4(B * c, 0); o[1] = vec4(c * B, 0);"},
    {"EqualWeights", 28, 7,
     "o[0] = a[0] * 0.1 + a[1] * 0.2 + a[2] * 0.4 + a[3] * 0.2 + a[4] * 0.1;"},
    {"CommonFactor", 8, 2, "o[0] = a[0] * a[2] + a[1] * a[2];"},
    {"Doubles", 15, 1, "o[0] = vec4(vec3(dmat3(B) * (dmat3(A) * dvec3(a[0].xyz))), 0);"},
    {"Halves", 15, 1, "o[0] = vec4(vec3(f16mat3(B) * (f16mat3(A) * f16vec3(a[0].xyz))), 0);", 1e-2},
};

constexpr FormCase kQuaternions[] = {
    {"ConstantOnRight", 28, 1, "o[0] = by_terms(a[0], P);"},
    {"ConstantOnLeft", 28, 1, "o[0] = wxyz(P, conj(a[0]));"},
    {"ConstantsOnBothSides", 28, 1, "o[0] = by_cross(by_terms(P, a[0]), Q);"},
    {"Struct", 28, 1, "o[0] = lanes(mul(quat(P), mul(quat(a[0]), quat(Q))));"},
    {"Sandwich", 15, 1, "o[0] = vec4(by_cross(by_cross(P, vec4(a[0].xyz, 0)), conj(P)).xyz, 0);"},
    {"TwoCrosses", 15, 1, "o[0] = vec4(two_crosses(Q, two_crosses(P, a[0].xyz)), 0);"},
    {"QuarterTurn", 0, 0, "o[0] = vec4(two_crosses(vec4(0.5), a[0].xyz), 0);"},
    {"DualOnBothSides", 88, 4, R"(
      vec4 real = by_cross(P, a[0]), dual = by_cross(P, a[1]) + by_cross(Q.yzwx, a[0]);
      o[0] = by_cross(real, Q);
      o[1] = by_cross(real, P.wxzy) + by_cross(dual, Q);)"},
    {"DualByTerms", 88, 4, R"(
      vec4 real = by_terms(P, a[0]), dual = by_terms(P, a[1]) + by_terms(Q.yzwx, a[0]);
      o[0] = by_terms(real, Q);
      o[1] = by_terms(real, P.wxzy) + by_terms(dual, Q);)"},
    {"Hamilton", 28, 1, "o[0] = by_terms(a[0], a[1]);"},
    {"HamiltonWxyz", 28, 1, "o[0] = wxyz(a[0], a[1]);"},
    {"HamiltonByCross", 28, 1, "o[0] = by_cross(conj(a[0]), a[1]);"},
    {"HamiltonBySwizzles", 28, 1, "o[0] = by_swizzles(a[0], conj(a[1]));"},
    {"HamiltonChain", 84, 3, "o[0] = by_terms(by_terms(by_terms(a[0], a[1]), a[2]), conj(a[3]));"},
    {"HamiltonTree", 84, 3, "o[0] = by_terms(by_terms(a[0], a[1]), conj(by_terms(a[2], a[3])));"},
    {"HamiltonStructs", 56, 2, "o[0] = lanes(mul(mul(quat(a[0]), quat(a[1])), quat(a[2])));"},
    {"HamiltonAfterConstant", 56, 2, "o[0] = by_terms(by_terms(a[0], P), a[1]);"},
    {"HamiltonBeforeConstant", 56, 2, "o[0] = by_terms(by_terms(a[0], a[1]), P);"},
    {"HamiltonBetweenConstants", 56, 2, "o[0] = by_cross(Q, by_cross(by_terms(a[0], a[1]), P));"},
    {"RunTimeSandwich", 41, 2,
     "o[0] = vec4(by_terms(by_terms(a[0], vec4(a[1].xyz, 0)), conj(a[0])).xyz, 0);"},
    {"RunTimeDual", 88, 4, R"(
      o[0] = by_terms(a[0], a[2]);
      o[1] = by_terms(a[0], a[3]) + by_terms(a[1], a[2]);)"},
    // The squared length is left to compute, since nothing says that it is 1.
    {"TimesConjugate", 7, 1, "o[0] = by_terms(a[0], conj(a[0]));"},
    {"ScalarCross", 9, 1, R"(
      vec4 p = a[0], q = a[1];
      o[0] = vec4(vec3(p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x), 0);)"},
};

using FormTest = testing::TestWithParam<FormCase>;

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

INSTANTIATE_TEST_SUITE_P(Shapes, FormTest, testing::ValuesIn(kShapes), CaseName());
INSTANTIATE_TEST_SUITE_P(Order, FormTest, testing::ValuesIn(kOrder), CaseName());
INSTANTIATE_TEST_SUITE_P(Chains, FormTest, testing::ValuesIn(kChains), CaseName());
INSTANTIATE_TEST_SUITE_P(Quaternions, FormTest, testing::ValuesIn(kQuaternions), CaseName());

TEST(LongChainTest, BecomesOneProduct) {
  std::string statements = "vec2 v = a[0].xy;";
  for (int i = 0; i < 700; ++i) statements += "v = mat2(0.6, 0.8, -0.8, 0.6) * v;";
  EXPECT_EQ(Count(FoldChecked(Shader(statements + "o[0].xy = v;"))).operations, 6);
}

}  // namespace
}  // namespace spvfold::test
