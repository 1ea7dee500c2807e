// Hamilton products, rotations and dual quaternions, in the spellings that shaders use.

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

constexpr FormCase kQuaternions[] = {
    {"ConstantOnRight", 28, 1, "o[0] = by_terms(a[0], P);"},
    {"ConstantOnLeft", 28, 1, "o[0] = wxyz(P, conj(a[0]));"},
    {"ConstantsOnBothSides", 28, 1, "o[0] = by_cross(by_terms(P, a[0]), Q);"},
    {"Struct", 28, 1, "o[0] = lanes(mul(quat(P), mul(quat(a[0]), quat(Q))));"},
    {"Sandwich", 15, 1, "o[0] = vec4(by_cross(by_cross(P, vec4(a[0].xyz, 0)), conj(P)).xyz, 0);"},
    {"TwoCrosses", 15, 1, "o[0] = vec4(two_crosses(Q, two_crosses(P, a[0].xyz)), 0);"},
    {"QuarterTurn", 0, 0, "o[0] = vec4(two_crosses(vec4(0.5), a[0].xyz), 0);"},
    {"DualOnBothSides", 88, 16, R"(
      vec4 real = by_cross(P, a[0]), dual = by_cross(P, a[1]) + by_cross(Q.yzwx, a[0]);
      o[0] = by_cross(real, Q);
      o[1] = by_cross(real, P.wxzy) + by_cross(dual, Q);)"},
    {"DualByTerms", 88, 16, R"(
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
    {"RunTimeDual", 88, 16, R"(
      o[0] = by_terms(a[0], a[2]);
      o[1] = by_terms(a[0], a[3]) + by_terms(a[1], a[2]);)"},
    // The squared length is left to compute, since nothing says that it is 1.
    {"TimesConjugate", 7, 1, "o[0] = by_terms(a[0], conj(a[0]));"},
    {"ScalarCross", 9, 1, R"(
      vec4 p = a[0], q = a[1];
      o[0] = vec4(vec3(p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x), 0);)"},
};

INSTANTIATE_TEST_SUITE_P(Quaternions, FormTest, testing::ValuesIn(kQuaternions), CaseName());

}  // namespace
}  // namespace spvfold::test
