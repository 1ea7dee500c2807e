// Operations that regroup bits between lanes. The first lane always takes the lowest bits.
#include <algorithm>
#include <cmath>

#include "eval/arithmetic.h"
#include "eval/operation.h"

namespace spvfold::eval {
namespace {

constexpr Shape kWord{Kind::kInt, 32};
constexpr Shape kTwoWords{Kind::kInt, 32, 2};
constexpr Shape kOneDouble{Kind::kFloat, 64};

bool Converts(Operands operands, Results results, Shape from, Shape to) {
  return operands.size() == 1 && results.size() == 1 && operands[0].shape == from &&
         results[0].shape == to;
}

Outcome Bitcast(const Context& /*context*/, Operands operands, Results results) {
  if (operands.size() != 1 || results.size() != 1) return Outcome::kUnsupported;
  const Shape from = operands[0].shape;
  const Shape to = results[0].shape;
  if (!IsNumber(from) || !IsNumber(to) || !IsVector(from) || !IsVector(to) ||
      from.rows * from.width != to.rows * to.width) {
    return Outcome::kUnsupported;
  }
  for (int i = 0; i < to.rows; ++i) {
    uint64_t bits = 0;
    for (int done = 0; done < to.width; done += from.width) {
      const int position = i * to.width + done;
      bits |= LaneBits(operands[0], position / from.width) >> (position % from.width) << done;
    }
    results[0].lanes[i] = bits & LowBits(to.width);
  }
  return Outcome::kDone;
}

Outcome PackDouble(const Context& context, Operands operands, Results results) {
  if (!Converts(operands, results, kTwoWords, kOneDouble)) return Outcome::kUnsupported;
  Bitcast(context, operands, results);
  return std::isfinite(Decode(results[0].lanes[0], kDouble)) ? Outcome::kDone : Outcome::kUndefined;
}

Outcome UnpackDouble(const Context& context, Operands operands, Results results) {
  if (!Converts(operands, results, kOneDouble, kTwoWords)) return Outcome::kUnsupported;
  return Bitcast(context, operands, results);
}

// round(clamp(x, low, 1) * scale), with ties to even and NaN as 0.
int64_t ToFixedPoint(double x, double low, uint64_t scale) {
  if (std::isnan(x)) return 0;
  const double scaled = Float(kSingle).Mul(std::clamp(x, low, 1.0), static_cast<double>(scale));
  return static_cast<int64_t>(std::nearbyint(scaled));
}

uint64_t ToUnorm(double x, int width) { return ToFixedPoint(x, 0, LowBits(width)); }
uint64_t ToSnorm(double x, int width) { return ToFixedPoint(x, -1, LowBits(width - 1)); }
uint64_t ToHalf(double x, int width) { return FromDouble(x, width); }

Folded<double> FromUnorm(const Context& /*context*/, Int field) {
  return static_cast<double>(field.bits) / static_cast<double>(LowBits(field.width));
}

Folded<double> FromSnorm(const Context& /*context*/, Int field) {
  const auto scale = static_cast<double>(LowBits(field.width - 1));
  return std::max(static_cast<double>(field.s()) / scale, -1.0);
}

// Vulkan has this flush under DenormFlushToZero without saying of which width. The mode for 16 bits
// certainly does; what the mode for 32 bits does alone is left to the device.
Folded<double> FromHalf(const Context& context, Int field) {
  const double x = Decode(field.bits, kHalf);
  const double flushed = Float(context, {Kind::kFloat, 16}).Flush(x);
  const bool denormal = flushed != 0 && std::fabs(flushed) < kHalf.smallest_normal();
  if (denormal && context.modes[WidthIndex(32)].flush_denormals) return Outcome::kUndefined;
  return flushed;
}

template <uint8_t kFields, uint64_t (*kToField)(double, int)>
Outcome Pack(const Context& /*context*/, Operands operands, Results results) {
  if (!Converts(operands, results, {Kind::kFloat, 32, kFields}, kWord)) {
    return Outcome::kUnsupported;
  }
  constexpr int kWidth = 32 / kFields;
  uint64_t word = 0;
  for (int i = 0; i < kFields; ++i) {
    const uint64_t field = kToField(Decode(operands[0].lanes[i], kSingle), kWidth);
    word |= (field & LowBits(kWidth)) << (i * kWidth);
  }
  results[0].lanes[0] = word;
  return Outcome::kDone;
}

template <uint8_t kFields, Folded<double> (*kFromField)(const Context&, Int)>
Outcome Unpack(const Context& context, Operands operands, Results results) {
  if (!Converts(operands, results, kWord, {Kind::kFloat, 32, kFields})) {
    return Outcome::kUnsupported;
  }
  constexpr int kWidth = 32 / kFields;
  for (int i = 0; i < kFields; ++i) {
    const Int field{operands[0].lanes[0] >> (i * kWidth) & LowBits(kWidth), kWidth};
    const Folded<double> x = kFromField(context, field);
    if (x.outcome != Outcome::kDone) return x.outcome;
    results[0].lanes[i] = FromDouble(x.value, 32);
  }
  return Outcome::kDone;
}

constexpr Operation kPackingOperations[] = {
    {"bitcast", Op::OpBitcast, false, Bitcast},
    {"glsl-pack-snorm4x8", Op::GlslPackSnorm4x8, false, Pack<4, ToSnorm>},
    {"glsl-pack-unorm4x8", Op::GlslPackUnorm4x8, false, Pack<4, ToUnorm>},
    {"glsl-pack-snorm2x16", Op::GlslPackSnorm2x16, false, Pack<2, ToSnorm>},
    {"glsl-pack-unorm2x16", Op::GlslPackUnorm2x16, false, Pack<2, ToUnorm>},
    {"glsl-pack-half2x16", Op::GlslPackHalf2x16, false, Pack<2, ToHalf>},
    {"glsl-pack-double2x32", Op::GlslPackDouble2x32, false, PackDouble},
    {"glsl-unpack-snorm4x8", Op::GlslUnpackSnorm4x8, false, Unpack<4, FromSnorm>},
    {"glsl-unpack-unorm4x8", Op::GlslUnpackUnorm4x8, false, Unpack<4, FromUnorm>},
    {"glsl-unpack-snorm2x16", Op::GlslUnpackSnorm2x16, false, Unpack<2, FromSnorm>},
    {"glsl-unpack-unorm2x16", Op::GlslUnpackUnorm2x16, false, Unpack<2, FromUnorm>},
    {"glsl-unpack-half2x16", Op::GlslUnpackHalf2x16, false, Unpack<2, FromHalf>},
    {"glsl-unpack-double2x32", Op::GlslUnpackDouble2x32, false, UnpackDouble},
};

}  // namespace

std::span<const Operation> PackingOperations() { return kPackingOperations; }

}  // namespace spvfold::eval
