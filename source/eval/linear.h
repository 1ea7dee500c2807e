// Turns a function of whole float vectors and matrices into an Operation.
//
// The function takes a const Float& and then operands of type double, Vector or Matrix, and returns
// one of those three, possibly Folded.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "eval/arithmetic.h"
#include "eval/operation.h"

namespace spvfold::eval {

struct Vector {
  int size;
  std::array<double, kMaxLanes> lanes;

  double operator[](int i) const { return lanes[i]; }
  const double* begin() const { return lanes.data(); }
  const double* end() const { return lanes.data() + size; }
};

template <typename Lane>
Vector MakeVector(int size, Lane lane) {
  Vector v{size, {}};
  for (int i = 0; i < size; ++i) v.lanes[i] = lane(i);
  return v;
}

struct Matrix {
  int rows;
  int columns;
  std::array<double, kMaxLanes> lanes;

  double at(int r, int c) const { return lanes[c * rows + r]; }
  Vector row(int r) const {
    return MakeVector(columns, [&](int c) { return at(r, c); });
  }
  Vector column(int c) const {
    return MakeVector(rows, [&](int r) { return at(r, c); });
  }
};

template <typename Element>
Matrix MakeMatrix(int rows, int columns, Element element) {
  Matrix m{rows, columns, {}};
  for (int c = 0; c < columns; ++c) {
    for (int r = 0; r < rows; ++r) m.lanes[c * rows + r] = element(r, c);
  }
  return m;
}

// The shapes of the operands and then of the result, as in "rk kc rc" for a matrix product. One
// character is a vector, two are the rows and columns of a matrix. A letter is the same extent
// wherever it stands, and 1 is a scalar. All have one float type.
template <size_t kSize>
struct Extents {
  constexpr Extents(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  constexpr operator std::string_view() const { return {text, kSize - 1}; }

  char text[kSize]{};
};

namespace linear {

// Checks all but which float type it is.
bool Fits(std::string_view extents, Operands operands, Results results);

void DecodeLanes(const Value& value, std::array<double, kMaxLanes>& lanes);

template <typename T>
std::remove_cvref_t<T> Read(const Value& value) {
  if constexpr (std::is_same_v<T, double>) {
    return Decode(value.lanes[0], FormatOf(value.shape));
  } else if constexpr (std::is_same_v<T, const Vector&>) {
    Vector v{value.shape.rows, {}};
    DecodeLanes(value, v.lanes);
    return v;
  } else {
    Matrix m{value.shape.rows, value.shape.columns, {}};
    DecodeLanes(value, m.lanes);
    return m;
  }
}

struct Writer {
  const Context& context;
  Operands operands;
  Value& result;

  Outcome WriteLanes(const double* lanes) const;
  Outcome Write(double x) const { return WriteLanes(&x); }
  Outcome Write(const Vector& v) const { return WriteLanes(v.lanes.data()); }
  Outcome Write(const Matrix& m) const { return WriteLanes(m.lanes.data()); }
  template <typename R>
  Outcome Write(const Folded<R>& x) const {
    return x.outcome == Outcome::kDone ? Write(x.value) : x.outcome;
  }
};

// The shapes must fit.
template <typename R, typename... A>
Outcome Apply(const Context& context, Operands operands, Value& result,
              R (*function)(const Float&, A...)) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const Float fp(context, result.shape);
    return Writer{context, operands, result}.Write(function(fp, Read<A>(operands[kIndex])...));
  }
  (std::index_sequence_for<A...>{});
}

template <auto kFunction, Extents kExtents>
Outcome Evaluate(const Context& context, Operands operands, Results results) {
  if (!Fits(kExtents, operands, results) || !IsFloat(results[0].shape)) {
    return Outcome::kUnsupported;
  }
  return Apply(context, operands, results[0], kFunction);
}

}  // namespace linear

template <auto kFunction, Extents kExtents>
constexpr Operation Linear(std::string_view name, Op op) {
  return {name, op, false, linear::Evaluate<kFunction, kExtents>};
}

}  // namespace spvfold::eval
