// Instructions on constants, through the whole pass. The arithmetic itself is tested in test/eval.

#include "rules/fold_fixture.h"

namespace spvfold::test {
namespace {

// clang-format off
constexpr FoldCase kCases[] = {
    {"glsl-cross", "Cross %vec3 (1 2 3) (4 5 6)", "(-3 6 -3)"},
    {"glsl-normalize", "Normalize %vec4 (2 -2 2 2)", "(0.5 -0.5 0.5 0.5)"},
    {"glsl-normalize", "Normalize %vec2 (0 0)", kUnchanged},
    {"glsl-determinant", "Determinant %float ((2 0 1) (1 3 2) (1 1 4))", "18"},
    {"glsl-matrix-inverse", "MatrixInverse %mat2x2 ((1 2) (3 4))", "((-2 1) (1.5 -0.5))"},
    {"glsl-matrix-inverse", "MatrixInverse %mat2x2 ((1 2) (2 4))", kUnchanged},
    {"glsl-radians", "Radians %float 180", "3.14159274", kOnly32},
    {"glsl-sin", "Sin %float 1", "0.841470957", kOnly32},
    {"glsl-cos", "Cos %vec2 (0 -0.0)", "(1 1)", kOnly32},
    {"glsl-sqrt", "Sqrt %vec2 (4 2.25)", "(2 1.5)"},
    {"glsl-sqrt", "Sqrt %float -1", kUnchanged},
    {"fadd", "OpFAdd %float 1.5 2.25", "3.75", kNoContraction},
    {"fadd", "OpFAdd %float 1.5 2.25", "3.75", kExactMode},
    {"fsub", "OpFSub %float 1 1e-30", "0.99999994", kOnly32 | kTowardZero},
    {"fmul", "OpFMul %float 1e-30 1e-10", "0", kOnly32 | kFlush},
    {"fdiv", "OpFDiv %float 1 0", kUnchanged},
    {"fdiv", "OpFDiv %float 0 0", kUnchanged},
    {"fdiv", "OpFDiv %float 1 0", "0x1p+128", kOnly32 | kPreserve},
    {"iadd", "OpIAdd %int -3i 1u", "-2i"},
    {"sdiv", "OpSDiv %int -7i 2i", "-3i"},
    {"sdiv", "OpSDiv %int -2147483648i -1i", kUnchanged, kOnly32},
    {"udiv", "OpUDiv %uint 7u 0u", kUnchanged},
    {"shift-left-logical", "OpShiftLeftLogical %uint 1u 64u", kUnchanged},
    {"sless-than", "OpSLessThan %bool -1i 1u", "true"},
    {"logical-and", "OpLogicalAnd %bvec2 (true false) (false true)", "(false false)"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(Evaluation, FoldTest, testing::ValuesIn(kCases), CaseName);

}  // namespace
}  // namespace spvfold::test
