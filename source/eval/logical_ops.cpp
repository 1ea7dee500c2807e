// Comparisons, classification, boolean logic and selection.
#include <cmath>
#include <functional>

#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

using Equal = std::equal_to<>;
using NotEqual = std::not_equal_to<>;
using Less = std::less<>;
using LessEqual = std::less_equal<>;
using Greater = std::greater<>;
using GreaterEqual = std::greater_equal<>;

template <typename Relation>
bool Logical(bool a, bool b) {
  return Relation{}(a, b);
}

template <typename Relation>
bool Signed(Int a, Int b) {
  return Relation{}(a.s(), b.s());
}

template <typename Relation>
bool Unsigned(Int a, Int b) {
  return Relation{}(a.u(), b.u());
}

template <typename Relation>
bool Ordered(double a, double b) {
  return !std::isunordered(a, b) && Relation{}(a, b);
}

template <typename Relation>
bool Unordered(double a, double b) {
  return std::isunordered(a, b) || Relation{}(a, b);
}

bool LogicalNot(bool a) { return !a; }
bool AreOrdered(double a, double b) { return !std::isunordered(a, b); }
bool AreUnordered(double a, double b) { return std::isunordered(a, b); }
bool IsNan(double a) { return std::isnan(a); }
bool IsInf(double a) { return std::isinf(a); }
bool IsFinite(double a) { return std::isfinite(a); }
bool SignBitSet(FloatBits a) { return (a.bits & a.format.sign_bit()) != 0; }
bool IsNormal(FloatBits a) {
  const uint64_t exponent = a.bits & a.format.exponent_mask();
  return exponent != 0 && exponent != a.format.exponent_mask();
}

// OpAny is decided by one true lane, OpAll by one false lane.
template <uint64_t kDeciding>
Outcome Reduce(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != 1 || results.size() != 1 || !IsBool(operands[0].shape) ||
      !IsVector(operands[0].shape) || results[0].shape != Shape{}) {
    return Outcome::kUnsupported;
  }
  bool decided = false;
  for (int i = 0; i < operands[0].shape.rows; ++i) decided |= LaneBits(operands[0], i) == kDeciding;
  results[0].lanes[0] = decided ? kDeciding : 1 - kDeciding;
  return Outcome::kDone;
}

Outcome Select(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != 3 || results.size() != 1) return Outcome::kUnsupported;
  const Shape shape = results[0].shape;
  const Value& condition = operands[0];
  const bool whole = condition.shape == Shape{};
  if (!(IsNumber(shape) || IsBool(shape)) || !(IsVector(shape) || (whole && IsMatrix(shape))) ||
      !(whole || condition.shape == Shape{Kind::kBool, 1, shape.rows}) ||
      operands[1].shape != shape || operands[2].shape != shape) {
    return Outcome::kUnsupported;
  }
  for (int i = 0; i < shape.lanes(); ++i) {
    results[0].lanes[i] = LaneBits(operands[LaneBits(condition, whole ? 0 : i) != 0 ? 1 : 2], i);
  }
  return Outcome::kDone;
}

// OpenCL's select and bitselect take the bits of the second operand where `mask` has ones.
template <typename Mask>
Outcome Blend(Operands operands, Value& result, Mask mask) {
  const Shape shape = result.shape;
  if (!IsNumber(shape) || !IsVector(shape) || operands[0].shape != shape ||
      operands[1].shape != shape) {
    return Outcome::kUnsupported;
  }
  for (int i = 0; i < shape.rows; ++i) {
    const uint64_t ones = mask(LaneBits(operands[2], i));
    result.lanes[i] = (LaneBits(operands[0], i) & ~ones) | (LaneBits(operands[1], i) & ones);
  }
  return Outcome::kDone;
}

Outcome BitSelect(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != 3 || results.size() != 1 || operands[2].shape != results[0].shape) {
    return Outcome::kUnsupported;
  }
  return Blend(operands, results[0], [](uint64_t selector) { return selector; });
}

// A vector tests the top bit but a scalar tests for zero, so this is not lane-wise.
Outcome ClSelect(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != 3 || results.size() != 1) return Outcome::kUnsupported;
  const Shape shape = results[0].shape;
  if (operands[2].shape != Shape{Kind::kInt, shape.width, shape.rows}) return Outcome::kUnsupported;
  return Blend(operands, results[0], [&](uint64_t selector) {
    return (shape.rows == 1 ? selector : selector >> (shape.width - 1)) != 0 ? ~uint64_t{0} : 0;
  });
}

// Only as many bits of a selector count as it takes to number the source lanes.
template <size_t kSources>
Outcome Shuffle(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != kSources + 1 || results.size() != 1) return Outcome::kUnsupported;
  const Shape shape = results[0].shape;
  const Shape source = operands[0].shape;
  const Value& selectors = operands[kSources];
  if (!IsNumber(shape) || !IsVector(shape) || !IsVector(source) ||
      !std::has_single_bit(source.rows) || source.scalar() != shape.scalar() ||
      operands[kSources - 1].shape != source ||
      selectors.shape != Shape{Kind::kInt, shape.width, shape.rows}) {
    return Outcome::kUnsupported;
  }
  for (int i = 0; i < shape.rows; ++i) {
    const auto index = static_cast<int>(selectors.lanes[i] % (kSources * source.rows));
    results[0].lanes[i] = LaneBits(operands[index / source.rows], index % source.rows);
  }
  return Outcome::kDone;
}

constexpr Operation kLogicalOperations[] = {
    {"any", Op::OpAny, false, Reduce<1>},
    {"all", Op::OpAll, false, Reduce<0>},
    Lanewise<IsNan>("is-nan", Op::OpIsNan),
    Lanewise<IsInf>("is-inf", Op::OpIsInf),
    Lanewise<IsFinite>("is-finite", Op::OpIsFinite),
    Lanewise<IsNormal>("is-normal", Op::OpIsNormal),
    Lanewise<SignBitSet>("sign-bit-set", Op::OpSignBitSet),
    Lanewise<Ordered<NotEqual>>("less-or-greater", Op::OpLessOrGreater),
    Lanewise<AreOrdered>("ordered", Op::OpOrdered),
    Lanewise<AreUnordered>("unordered", Op::OpUnordered),
    Lanewise<Logical<Equal>>("logical-equal", Op::OpLogicalEqual),
    Lanewise<Logical<NotEqual>>("logical-not-equal", Op::OpLogicalNotEqual),
    Lanewise<Logical<std::logical_or<>>>("logical-or", Op::OpLogicalOr),
    Lanewise<Logical<std::logical_and<>>>("logical-and", Op::OpLogicalAnd),
    Lanewise<LogicalNot>("logical-not", Op::OpLogicalNot),
    {"select", Op::OpSelect, true, Select},
    Lanewise<Unsigned<Equal>>("iequal", Op::OpIEqual),
    Lanewise<Unsigned<NotEqual>>("inot-equal", Op::OpINotEqual),
    Lanewise<Unsigned<Greater>>("ugreater-than", Op::OpUGreaterThan),
    Lanewise<Signed<Greater>>("sgreater-than", Op::OpSGreaterThan),
    Lanewise<Unsigned<GreaterEqual>>("ugreater-than-equal", Op::OpUGreaterThanEqual),
    Lanewise<Signed<GreaterEqual>>("sgreater-than-equal", Op::OpSGreaterThanEqual),
    Lanewise<Unsigned<Less>>("uless-than", Op::OpULessThan),
    Lanewise<Signed<Less>>("sless-than", Op::OpSLessThan),
    Lanewise<Unsigned<LessEqual>>("uless-than-equal", Op::OpULessThanEqual),
    Lanewise<Signed<LessEqual>>("sless-than-equal", Op::OpSLessThanEqual),
    Lanewise<Ordered<Equal>>("ford-equal", Op::OpFOrdEqual),
    Lanewise<Unordered<Equal>>("funord-equal", Op::OpFUnordEqual),
    Lanewise<Ordered<NotEqual>>("ford-not-equal", Op::OpFOrdNotEqual),
    Lanewise<Unordered<NotEqual>>("funord-not-equal", Op::OpFUnordNotEqual),
    Lanewise<Ordered<Less>>("ford-less-than", Op::OpFOrdLessThan),
    Lanewise<Unordered<Less>>("funord-less-than", Op::OpFUnordLessThan),
    Lanewise<Ordered<Greater>>("ford-greater-than", Op::OpFOrdGreaterThan),
    Lanewise<Unordered<Greater>>("funord-greater-than", Op::OpFUnordGreaterThan),
    Lanewise<Ordered<LessEqual>>("ford-less-than-equal", Op::OpFOrdLessThanEqual),
    Lanewise<Unordered<LessEqual>>("funord-less-than-equal", Op::OpFUnordLessThanEqual),
    Lanewise<Ordered<GreaterEqual>>("ford-greater-than-equal", Op::OpFOrdGreaterThanEqual),
    Lanewise<Unordered<GreaterEqual>>("funord-greater-than-equal", Op::OpFUnordGreaterThanEqual),

    {"cl-bitselect", Op::ClBitselect, true, BitSelect},
    {"cl-select", Op::ClSelect, false, ClSelect},
    {"cl-shuffle", Op::ClShuffle, false, Shuffle<1>},
    {"cl-shuffle2", Op::ClShuffle2, false, Shuffle<2>},
};

}  // namespace

std::span<const Operation> LogicalOperations() { return kLogicalOperations; }

}  // namespace spvfold::eval
