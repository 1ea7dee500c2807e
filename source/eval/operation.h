// What the files that define operations share.
#pragma once

#include <span>

#include "eval/evaluate.h"
#include "eval/format.h"

namespace spvfold::eval {

using Operands = std::span<const Value>;
using Results = std::span<Value>;

constexpr bool IsBool(Shape s) { return s.kind == Kind::kBool && s.width == 1; }
constexpr bool IsInt(Shape s) {
  return s.kind == Kind::kInt && (s.width == 32 || s.width == 64 || s.width == 16 || s.width == 8);
}
constexpr bool IsFloat(Shape s) {
  return s.kind == Kind::kFloat && (s.width == 32 || s.width == 64 || s.width == 16);
}
constexpr bool IsFloat8(Kind kind) {
  return kind == Kind::kFloat8E4M3 || kind == Kind::kFloat8E5M2;
}
constexpr bool IsAnyFloat(Shape s) {
  return IsFloat(s) || (s.kind == Kind::kBFloat16 && s.width == 16) ||
         (IsFloat8(s.kind) && s.width == 8);
}
constexpr bool IsNumber(Shape s) { return IsInt(s) || IsAnyFloat(s); }

// A scalar counts as a vector of one lane.
constexpr bool IsVector(Shape s) { return s.columns == 1 && s.rows >= 1 && s.rows <= kMaxLanes; }
constexpr bool IsMatrix(Shape s) {
  return s.rows >= 2 && s.rows <= 4 && s.columns >= 2 && s.columns <= 4;
}

inline uint64_t LaneBits(const Value& value, int lane) {
  return value.lanes[lane] & LowBits(value.shape.width);
}

inline constexpr int kEveryLane = -1;

// Whether the context leaves `result`, a NaN or an infinity, undefined. It does not if that lane of
// the operands held one already.
bool IsAssumedAway(const Context& context, double result, Operands operands, int lane);

// The operations, by topic.
std::span<const Operation> BitOperations();
std::span<const Operation> ConversionOperations();
std::span<const Operation> ElementaryOperations();
std::span<const Operation> FloatOperations();
std::span<const Operation> GeometryOperations();
std::span<const Operation> IntegerOperations();
std::span<const Operation> LogicalOperations();
std::span<const Operation> MatrixOperations();
std::span<const Operation> PackingOperations();

}  // namespace spvfold::eval
