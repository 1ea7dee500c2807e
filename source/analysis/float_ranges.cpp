// Bounds hold in every rounding mode, with denormals kept or flushed, and within the errors that
// Vulkan allows. An instruction that makes NaN from ordinary numbers has none, because shaders rely
// on the clamp after it.

#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/ranges.h"
#include "eval/format.h"
#include "ir/constants.h"
#include "ir/traits.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using eval::kInfinity;
using ir::Value;

// The share of its operands' size by which a regrouped sum or product may be off.
constexpr double kSlack = 0x1p-8;

eval::Format PrecisionOf(Value value) {
  return value.attributes().has(ir::Attributes::kRelaxed) ? eval::kHalf
                                                          : eval::IeeeFormat(value.shape().width);
}

// The greatest number of the format, other than a denormal, that is at most `bound`. Bounds have
// the precision of floats at most, so that products of them are exact in a double.
double Below(double bound, eval::Format format) {
  if (format.width == 64) format = eval::kSingle;
  if (std::abs(bound) < format.smallest_normal()) return bound < 0 ? -format.smallest_normal() : 0;
  if (std::abs(bound) > format.largest()) return bound < 0 ? -kInfinity : format.largest();
  const uint64_t dropped = eval::LowBits(eval::kDouble.fraction_bits - format.fraction_bits);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(bound) + (bound < 0 ? dropped : 0)) &
                               ~dropped);
}

FloatRange Outward(FloatRange r, eval::Format format) {
  if (r.low == -kInfinity && r.high == kInfinity) return r;
  return {Below(r.low, format), -Below(-r.high, format), r.may_be_nan, r.rounded};
}

double Magnitude(const FloatRange& r) { return std::max(-r.low, r.high); }

bool IsFinite(const FloatRange& r) { return !r.may_be_nan && Magnitude(r) < kInfinity; }

FloatRange Negated(const FloatRange& r) { return {-r.high, -r.low, r.may_be_nan, r.rounded}; }

FloatRange Join(const FloatRange& a, const FloatRange& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan,
          a.rounded || b.rounded};
}

// Given a NaN, a device may choose the other operand.
FloatRange Maximum(const FloatRange& a, const FloatRange& b) {
  FloatRange r = Join(a, b);
  if (!b.may_be_nan) r.low = std::max(r.low, b.low);
  if (!a.may_be_nan) r.low = std::max(r.low, a.low);
  return r;
}

FloatRange Minimum(const FloatRange& a, const FloatRange& b) {
  return Negated(Maximum(Negated(a), Negated(b)));
}

FloatRange Absolute(const FloatRange& r) {
  return {std::max({r.low, -r.high, 0.0}), Magnitude(r), r.may_be_nan, r.rounded};
}

// The least sum, which keeps the sign that both operands have. Bounds that cancel are trusted only
// as powers of two, since a driver may turn (x - c) * k into x * k - c * k.
double LowSum(const FloatRange& a, const FloatRange& b) {
  const double sum = a.low + b.low;
  int exponent = 0;
  const bool robust =
      a.low * b.low >= 0 || std::abs(std::frexp(std::min(a.low, b.low), &exponent)) == 0.5;
  const bool exact = sum - a.low == b.low && sum - b.low == a.low && !a.rounded && !b.rounded;
  const double low = exact && robust ? sum : sum - kSlack * (std::abs(a.low) + std::abs(b.low));
  return a.low >= 0 && b.low >= 0 ? std::max(low, 0.0) : low;
}

FloatRange Sum(const FloatRange& a, const FloatRange& b) {
  return {LowSum(a, b), -LowSum(Negated(a), Negated(b)), !IsFinite(a) || !IsFinite(b), true};
}

FloatRange Product(const FloatRange& a, const FloatRange& b) {
  const double slack = a.rounded || b.rounded ? kSlack : 0;
  FloatRange r{kInfinity, -kInfinity, !IsFinite(a) || !IsFinite(b), true};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      const double product = x == 0 || y == 0 ? 0 : x * y;
      r.low = std::min(r.low, product * (product < 0 ? 1 + slack : 1 - slack));
      r.high = std::max(r.high, product * (product < 0 ? 1 - slack : 1 + slack));
    }
  }
  return r;
}

}  // namespace

bool Ranges::IsTight(Value sum, int lane) const {
  const FloatRange a = Float(sum[0], lane);
  if (a.low == -kInfinity && a.high == kInfinity) return false;
  const FloatRange b = sum.is(OpFSub) ? Negated(Float(sum[1], lane)) : Float(sum[1], lane);
  const auto cancel = [](double x, double y) {
    return x != 0 && std::isfinite(x) && std::abs(x + y) <= kFuel * kSlack * std::abs(x);
  };
  return (a.rounded || b.rounded) && (cancel(a.low, b.low) || cancel(a.high, b.high));
}

FloatRange Ranges::FindFloat(Value value, int lane) const {
  Lane source{value, value.shape().lanes() > 1 ? lane : 0};
  if (!value.type().is(eval::Kind::kFloat) || !Trace(source)) return {};
  if (source.value.constant()) {
    const double number = eval::ToDouble(ScalarBits(module_, source.value), value.shape().width);
    if (std::isnan(number)) return {};
    return Outward({number, number, false}, PrecisionOf(source.value));
  }
  FloatRange range = Outward(ComputeFloat(source.value, source.index), PrecisionOf(source.value));
  if (latest_.Get(source.value) != 0) Narrow(source.value, range);
  return range;
}

FloatRange Ranges::ComputeFloat(Value value, int lane) const {
  const auto of = [&](uint32_t i) {
    return Outward(FindFloat(value[i], lane), PrecisionOf(value));
  };
  // Fuel is spent in the order of the operands, whatever the compiler's order of arguments.
  const auto both = [&](uint32_t i) { return std::array{of(i), of(i + 1)}; };
  switch (const Op op = value.op()) {
    case OpFNegate:
      return Negated(of(0));
    case GlslFAbs:
      return Absolute(of(0));
    case OpFConvert:
      return of(0);
    case GlslFMin:
    case GlslNMin:
    case GlslFMax:
    case GlslNMax: {
      const auto [x, y] = both(0);
      return op == GlslFMin || op == GlslNMin ? Minimum(x, y) : Maximum(x, y);
    }
    case GlslFClamp:
    case GlslNClamp: {
      const auto [lower, upper] = both(1);
      if (lower.may_be_nan || upper.may_be_nan) return {};
      return Minimum(Maximum(of(0), lower), upper);
    }
    case GlslFloor:
    case GlslCeil:
    case GlslTrunc:
    case GlslRound:
    case GlslRoundEven: {
      const FloatRange x = of(0);
      const double slack = x.rounded ? 1 : 0;
      return {x.low >= 0 ? std::max(std::floor(x.low) - slack, 0.0) : std::floor(x.low) - slack,
              std::ceil(x.high) + slack, x.may_be_nan};
    }
    case GlslFract:
      return {0, 1, !IsFinite(of(0))};
    case GlslStep:
      return {0, 1, false};
    case GlslFSign:
      return {-1, 1};
    case GlslUnpackUnorm2x16:
    case GlslUnpackUnorm4x8:
      return {0, 1 + kSlack, false, true};
    case OpConvertUToF:
    case OpConvertSToF: {
      const IntRange x = FindInt(value[0], lane);
      const bool exact = x.low >= INT32_MIN && x.high <= INT32_MAX;
      if (op == OpConvertUToF && (!exact || x.low < 0)) return {0, kInfinity, false};
      if (!exact) return {-kInfinity, kInfinity, false};
      return {static_cast<double>(x.low), static_cast<double>(x.high), false};
    }
    case OpSelect: {
      const auto [x, y] = both(1);
      return Join(x, y);
    }
    case OpPhi: {
      if (value.literal_count() == 0 || std::cmp_greater(value.size(), fuel_)) return {};
      FloatRange r = of(0);
      for (uint32_t i = 1; i < value.size(); ++i) r = Join(r, of(i));
      return r;
    }
    default:
      return OfArithmetic(value, lane);
  }
}

FloatRange Ranges::OfArithmetic(Value value, int lane) const {
  const auto of = [&](uint32_t i) {
    return Outward(FindFloat(value[i], lane), PrecisionOf(value));
  };
  constexpr FloatRange kNotNegative{0, kInfinity, true, true};
  switch (const Op op = value.op()) {
    case OpFAdd:
    case OpFSub: {
      const FloatRange x = of(0);
      // Nothing bounds a sum of which one side is unbounded both ways.
      if (x.low == -kInfinity && x.high == kInfinity) return {};
      return Sum(x, op == OpFAdd ? of(1) : Negated(of(1)));
    }
    case OpFMul:
    case OpVectorTimesScalar: {
      const FloatRange x = of(0);
      if (value[0] == value[1]) return Product(Absolute(x), Absolute(x));
      return x.low == -kInfinity && x.high == kInfinity ? FloatRange{} : Product(x, of(1));
    }
    case OpFDiv: {
      const FloatRange x = of(0);
      const FloatRange y = x.low == -kInfinity && x.high == kInfinity ? x : of(1);
      if (y.low <= 0 && y.high >= 0) return {};
      return Product(x, Outward({1 / y.high, 1 / y.low, y.may_be_nan, true}, PrecisionOf(value)));
    }
    case OpDot:
      return value[0] == value[1] ? kNotNegative : FloatRange{};
    case GlslLength:
    case GlslDistance:
    case GlslExp:
    case GlslExp2:
      return kNotNegative;
    case GlslSqrt:
      return of(0).low >= 0 ? kNotNegative : FloatRange{};
    case GlslSmoothStep: {
      const double first = of(0).high;
      return first < of(1).low ? FloatRange{0, 1 + kSlack, true, true} : FloatRange{};
    }
    default:
      return {};
  }
}

void Ranges::Narrow(Value value, FloatRange& range) const {
  for (uint32_t i = latest_.Get(value); i != 0 && fuel_-- > 0; i = assumed_[i].earlier) {
    const Relation& relation = assumed_[i].relation;
    const bool left = relation.left == value.id();
    const FloatRange other = FindFloat({module_, left ? relation.right : relation.left}, 0);
    if (!relation.unordered) range.may_be_nan = false;
    if (relation.kind == Relation::Kind::kUnequal || (relation.unordered && other.may_be_nan))
      continue;
    const bool equal = relation.kind == Relation::Kind::kEqual;
    // A device may take a denormal for zero when it compares.
    const double tiny = PrecisionOf(value).smallest_normal();
    const double high = std::min(range.high, other.high == 0 ? tiny : other.high);
    const double low = std::max(range.low, other.low == 0 ? -tiny : other.low);
    const bool strict = relation.kind == Relation::Kind::kLess;
    if ((left || equal) && high >= range.low)
      range.high = strict ? std::max(std::min(high, other.high), range.low) : high;
    if ((!left || equal) && low <= range.high)
      range.low = strict ? std::min(std::max(low, other.low), range.high) : low;
    // A device that fuses a product into a sum adds another value than it compared.
    range.rounded |= other.rounded || ir::HasTrait(value.op(), ir::kProduct);
  }
}

}  // namespace spvfold::analysis
