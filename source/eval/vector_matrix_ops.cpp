// Vector times matrix, matrix times vector and the other products, determinants and inverses.
#include <cmath>

#include "eval/lanewise.h"
#include "eval/linear.h"

namespace spvfold::eval {
namespace {

double Dot(const Float& fp, const Vector& a, const Vector& b) { return fp.Dot(a, b); }

// Matrices are column-major, so lane c of v * M is v dotted with column c.
Vector VectorTimesMatrix(const Float& fp, const Vector& v, const Matrix& m) {
  return MakeVector(m.columns, [&](int c) { return fp.Dot(v, m.column(c)); });
}

Vector MatrixTimesVector(const Float& fp, const Matrix& m, const Vector& v) {
  return MakeVector(m.rows, [&](int r) { return fp.Dot(m.row(r), v); });
}

Matrix MatrixTimesMatrix(const Float& fp, const Matrix& a, const Matrix& b) {
  return MakeMatrix(a.rows, b.columns, [&](int r, int c) { return fp.Dot(a.row(r), b.column(c)); });
}

Matrix OuterProduct(const Float& fp, const Vector& a, const Vector& b) {
  return MakeMatrix(a.size, b.size, [&](int r, int c) { return fp.Mul(a[r], b[c]); });
}

// A move, which keeps denormals and the payloads of NaNs.
Outcome Transpose(const Context& /*context*/, Operands operands, Results results) {
  if (!linear::Fits("rc cr", operands, results)) return Outcome::kUnsupported;
  const Value& m = operands[0];
  for (int c = 0; c < m.shape.columns; ++c) {
    for (int r = 0; r < m.shape.rows; ++r)
      results[0].lanes[r * m.shape.columns + c] = LaneBits(m, c * m.shape.rows + r);
  }
  return Outcome::kDone;
}

template <auto kFunction, Extents kExtents>
Outcome Product(const Context& context, Operands operands, Results results) {
  if (!linear::Fits(kExtents, operands, results) || !IsFloat(results[0].shape)) {
    return Outcome::kUnsupported;
  }
  return linear::Apply(context, operands, results[0], kFunction);
}

// The one arithmetic instruction that bfloat16 has.
Outcome DotProduct(const Context& context, Operands operands, Results results) {
  if (!linear::Fits("n n 1", operands, results) || IsFloat8(results[0].shape.kind)) {
    return Outcome::kUnsupported;
  }
  return linear::Apply(context, operands, results[0], Dot);
}

// OpFMul of all the lanes, taken as one long vector, by copies of the scalar.
Outcome TimesScalar(const Context& context, Operands operands, Results results) {
  if (!linear::Fits("n 1 n", operands, results) && !linear::Fits("rc 1 rc", operands, results)) {
    return Outcome::kUnsupported;
  }
  const Shape shape = results[0].shape;
  const Shape flat{shape.kind, shape.width, static_cast<uint8_t>(shape.lanes())};
  std::array<Value, 2> factors = {Value{flat, operands[0].lanes}, Value{flat, {}}};
  factors[1].lanes.fill(operands[1].lanes[0]);
  results[0].shape = flat;
  const Outcome outcome = FindOperation(Op::OpFMul)->evaluate(context, factors, results);
  results[0].shape = shape;
  return outcome;
}

// A determinant in double precision, and the sum of the magnitudes of its terms.
struct Expansion {
  double value = 0;
  double magnitude = 0;
};

// Laplace expansion of the minor that has the rows and columns of two bit masks. Without division
// it is exact on small integers and needs no pivot.
Expansion Minor(const Matrix& m, unsigned rows, unsigned columns) {
  if (columns == 0) return {1, 1};
  const int c = std::countr_zero(columns);
  Expansion sum;
  double sign = 1;
  for (int r = 0; r < m.rows; ++r) {
    if ((rows >> r & 1) == 0) continue;
    const Expansion rest = Minor(m, rows ^ 1U << r, columns ^ 1U << c);
    sum.value += sign * m.at(r, c) * rest.value;
    sum.magnitude += std::fabs(m.at(r, c)) * rest.magnitude;
    sign = -sign;
  }
  return sum;
}

// Whether no product of four elements can leave the range of a double.
bool IsModerate(const Matrix& m) {
  return std::ranges::all_of(m.lanes, [](double x) {
    return x == 0 || (std::fabs(x) > 0x1p-250 && std::fabs(x) < 0x1p250);
  });
}

Folded<double> Determinant(const Float& fp, const Matrix& m) {
  if (!IsModerate(m)) return Outcome::kUncertain;
  const unsigned all = (1U << m.rows) - 1;
  return fp.Nearest().Round(Minor(m, all, all).value);
}

Folded<Matrix> Inverse(const Float& fp, const Matrix& m) {
  if (!IsModerate(m)) return Outcome::kUncertain;
  const unsigned all = (1U << m.rows) - 1;
  const Expansion determinant = Minor(m, all, all);
  // Nearly singular: the determinant is lost in the rounding of its terms.
  const double noise = determinant.magnitude * PowerOfTwo(-fp.format().fraction_bits);
  if (std::fabs(determinant.value) <= noise) return Outcome::kUndefined;
  return MakeMatrix(m.rows, m.columns, [&](int r, int c) {
    const double minor = Minor(m, all ^ 1U << c, all ^ 1U << r).value;
    if (minor == 0) return 0.0;
    return fp.Nearest().Round(((r + c) % 2 == 0 ? minor : -minor) / determinant.value);
  });
}

constexpr Operation kMatrixOperations[] = {
    {"transpose", Op::OpTranspose, false, Transpose},
    {"vector-times-scalar", Op::OpVectorTimesScalar, true, TimesScalar},
    {"matrix-times-scalar", Op::OpMatrixTimesScalar, true, TimesScalar},
    {"vector-times-matrix", Op::OpVectorTimesMatrix, false, Product<VectorTimesMatrix, "r rc c">},
    {"matrix-times-vector", Op::OpMatrixTimesVector, false, Product<MatrixTimesVector, "rc c r">},
    {"matrix-times-matrix", Op::OpMatrixTimesMatrix, false, Product<MatrixTimesMatrix, "rk kc rc">},
    {"outer-product", Op::OpOuterProduct, false, Product<OuterProduct, "r c rc">},
    {"dot", Op::OpDot, false, DotProduct},
    Linear<Determinant, "nn 1">("glsl-determinant", Op::GlslDeterminant),
    Linear<Inverse, "nn nn">("glsl-matrix-inverse", Op::GlslMatrixInverse),
};

}  // namespace

std::span<const Operation> MatrixOperations() { return kMatrixOperations; }

}  // namespace spvfold::eval
