// Vector times matrix, matrix times vector and the other products, through the whole pass.

#include <functional>
#include <string>

#include "rules/fold_fixture.h"

namespace spvfold::test {
namespace {

// clang-format off
constexpr FoldCase kVectorMatrixCases[] = {
    {"vector-times-matrix", "OpVectorTimesMatrix %vec3 (1 2) ((1 2) (3 4) (5 6))", "(5 11 17)"},
    {"matrix-times-vector", "OpMatrixTimesVector %vec2 ((1 2) (3 4) (5 6)) (1 0 2)", "(11 14)"},
    {"vector-times-matrix", "OpVectorTimesMatrix %vec4 (1 2 3 4) ((1 2 3 4) (1 2 3 4) (1 2 3 4) (1 2 3 4))", "(30 30 30 30)"},
    {"matrix-times-vector", "OpMatrixTimesVector %vec4 ((1 2 3 4) (1 2 3 4) (1 2 3 4) (1 2 3 4)) (1 2 3 4)", "(10 20 30 40)"},
    {"matrix-times-vector", "OpMatrixTimesVector %vec2 null:mat3x2 (1 2 3)", "(0 0)", kPreserve},
    {"matrix-times-vector", "OpMatrixTimesVector %vec2 ((1 2) null:vec2 (null:float 6)) (1 7 2)", "(1 14)"},
    {"matrix-times-scalar", "OpMatrixTimesScalar %mat2x3 ((1 2 3) (4 5 6)) 0.5", "((0.5 1 1.5) (2 2.5 3))"},
    {"vector-times-scalar", "OpVectorTimesScalar %vec2 (1 -2) null:float", "(0 -0.0)"},
    {"outer-product", "OpOuterProduct %mat3x2 (1 2) (3 4 5)", "((3 6) (4 8) (5 10))"},
    {"dot", "OpDot %float (1 2 3) (4 5 6)", "32"},
    {"transpose", "OpTranspose %mat2x3 ((1 2) (3 4) (5 6))", "((1 3 5) (2 4 6))"},
};
// clang-format on

INSTANTIATE_TEST_SUITE_P(VectorMatrix, FoldTest, testing::ValuesIn(kVectorMatrixCases), CaseName);

// "((a b) (c d))", by columns.
std::string Matrix(int columns, int rows, const std::function<int(int, int)>& entry) {
  std::string text;
  for (int c = 0; c < columns; ++c) {
    text += "(";
    for (int r = 0; r < rows; ++r) text += std::to_string(entry(c, r)) + " ";
    text += ")";
  }
  return columns == 1 ? text : "(" + text + ")";
}

int Left(int column, int row) { return 1 + 2 * column + row; }
int Right(int column, int row) { return 7 + column - 2 * row; }

// A `rows` by `inner` matrix times an `inner` by `columns` one. A size of 1 makes a vector.
void ExpectProduct(int rows, int inner, int columns) {
  const auto product = [&](int c, int r) {
    int sum = 0;
    for (int k = 0; k < inner; ++k) sum += Left(k, r) * Right(c, k);
    return sum;
  };
  const auto as_row = [](auto entry) { return [=](int, int c) { return entry(c, 0); }; };
  const char* rule = rows == 1      ? "vector-times-matrix"
                     : columns == 1 ? "matrix-times-vector"
                                    : "matrix-times-matrix";
  std::string text = rows == 1      ? "OpVectorTimesMatrix %vec" + std::to_string(columns)
                     : columns == 1 ? "OpMatrixTimesVector %vec" + std::to_string(rows)
                                    : "OpMatrixTimesMatrix %mat" + std::to_string(columns) + "x" +
                                          std::to_string(rows);
  text += rows == 1 ? Matrix(1, inner, as_row(Left)) : Matrix(inner, rows, Left);
  text += Matrix(columns, inner, Right);
  const std::string expected =
      rows == 1 ? Matrix(1, columns, as_row(product)) : Matrix(columns, rows, product);
  for (const int width : {16, 32, 64})
    EXPECT_TRUE(Folds({rule, text.c_str(), expected.c_str()}, width)) << text;
}

TEST(Products, FoldInEveryShape) {
  for (int rows = 1; rows <= 4; ++rows) {
    for (int inner = 2; inner <= 4; ++inner) {
      for (int columns = rows == 1 ? 2 : 1; columns <= 4; ++columns)
        ExpectProduct(rows, inner, columns);
    }
  }
}

}  // namespace
}  // namespace spvfold::test
