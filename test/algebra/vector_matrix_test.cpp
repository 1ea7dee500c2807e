// Vector times matrix and matrix times vector, with operands known only at run time.

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

constexpr FormCase kShapes[] = {
    {"Identity", 0, 0, "o[0] = a[0] * mat4(1) * mat4(1);"},
    {"IdentityIntoFloor", 4, 1, "o[0] = floor(mat4(1) * a[0] * mat4(1));"},
    {"IdentityInChainIntoFloor", 32, 2, "o[0] = floor(mat4(1) * m[0] * mat4(1) * a[0]);"},
    {"SelectionIntoFloor", 3, 1, "o[0].xyz = floor(mat3(0, 1, 0, 1, 0, 1, 0, 0, 0) * a[0].xyz);"},
    {"Permutation", 0, 0, "o[0] = vec4(mat3(0, 1, 0, 0, 0, -1, 1, 0, 0) * a[0].xyz, 1);"},
    {"Diagonal", 3, 1,
     "o[0] = vec4(mat3(a[1].x, 0, 0, 0, a[1].y, 0, 0, 0, a[1].z) * a[0].xyz, 0);"},
    {"Point", 24, 6, "o[0] = m[0] * vec4(a[0].xyz, 1);"},
    {"RowPoint", 24, 6, "o[0] = vec4(a[0].xyz, 1) * m[0];"},
    {"Direction", 20, 1, "o[0] = m[0] * vec4(a[0].xyz, 0);"},
    {"NonSquarePoint", 8, 4, "o[0].xy = mat3x2(a[1].xy, a[2].xy, a[3].xy) * vec3(a[0].xy, 1);"},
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

INSTANTIATE_TEST_SUITE_P(Shapes, FormTest, testing::ValuesIn(kShapes), CaseName());
INSTANTIATE_TEST_SUITE_P(Order, FormTest, testing::ValuesIn(kOrder), CaseName());

}  // namespace
}  // namespace spvfold::test
