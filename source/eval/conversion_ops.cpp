// Conversions between numeric types.
#include <algorithm>
#include <cmath>

#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

double RoundToWhole(double x, Rounding rounding) {
  switch (rounding) {
    case Rounding::kNearestEven:
      return std::nearbyint(x);
    case Rounding::kTowardPositive:
      return std::ceil(x);
    case Rounding::kTowardNegative:
      return std::floor(x);
    case Rounding::kTowardZero:
      break;
  }
  return std::trunc(x);
}

// The execution mode does not bind a conversion to an integer; only the decoration does.
Folded<Int128> ToInteger(const Context& context, double x, Int128 low, Int128 high) {
  if (std::isnan(x)) return context.saturated ? Folded<Int128>(0) : Outcome::kUndefined;
  const double whole = RoundToWhole(x, context.rounding.value_or(Rounding::kTowardZero));
  const Int128 magnitude =
      std::fabs(whole) < 0x1p64 ? Int128{static_cast<uint64_t>(std::fabs(whole))} : Int128{1} << 64;
  const Int128 value = whole < 0 ? -magnitude : magnitude;
  if (!context.saturated && (value < low || value > high)) return Outcome::kUndefined;
  return std::clamp(value, low, high);
}

Folded<Int128> FloatToUnsigned(const Integer& type, AnyFloat x) {
  return ToInteger(type.context(), x.value, 0, type.unsigned_max());
}

Folded<Int128> FloatToSigned(const Integer& type, AnyFloat x) {
  return ToInteger(type.context(), x.value, type.signed_min(), type.signed_max());
}

// `Number` is Unrounded or double.
template <typename Number>
AnyFloat ToFloat(const Target& target, const Float& fp, Number x) {
  const Kind kind = target.shape.kind;
  // SPV_KHR_bfloat16 converts by way of binary32.
  const double rounded =
      kind == Kind::kBFloat16 ? fp.Round(Float(kSingle, fp.mode()).Round(x)) : fp.Round(x);
  const bool saturates = IsFloat8(kind) && target.context.saturated && std::isinf(rounded);
  return {saturates ? std::copysign(fp.format().largest(), rounded) : rounded, kind};
}

AnyFloat IntegerToFloat(const Target& target, Int128 x) {
  return ToFloat(target, Float(target.context, target.shape),
                 Unrounded{x < 0, static_cast<Uint128>(x < 0 ? -x : x), 0});
}

AnyFloat SignedToFloat(const Target& target, AnyInt x) { return IntegerToFloat(target, x.s()); }
AnyFloat UnsignedToFloat(const Target& target, AnyInt x) { return IntegerToFloat(target, x.u()); }

AnyFloat FloatToFloat(const Target& target, AnyFloat x) {
  const Float fp(target.context, target.shape);
  // The denormals of fp8 survive conversion to half, whatever the mode.
  return ToFloat(target, IsFloat8(x.kind) ? Float(fp.format(), {fp.mode().rounding}) : fp, x.value);
}

Int128 UnsignedToUnsigned(const Integer& type, AnyInt x) {
  return type.context().saturated ? type.SaturateUnsigned(x.u()) : x.u();
}
Int128 SignedToSigned(const Integer& type, AnyInt x) {
  return type.context().saturated ? type.SaturateSigned(x.s()) : x.s();
}
Int128 SignedToUnsigned(const Integer& type, AnyInt x) { return type.SaturateUnsigned(x.s()); }
Int128 UnsignedToSigned(const Integer& type, AnyInt x) { return type.SaturateSigned(x.u()); }

// The result is raw bits because its overflow to infinity is defined.
Folded<FloatBits> QuantizeToF16(FloatBits operand) {
  if (operand.format.width != 32) return Outcome::kUnsupported;
  const double x = Decode(operand.bits, kSingle);
  const double half =
      std::fabs(x) < kHalf.smallest_normal() ? std::copysign(0.0, x) : Float(kHalf).Round(x);
  return FloatBits{Encode(half, kSingle), kSingle};
}

constexpr Operation kConversionOperations[] = {
    Lanewise<FloatToUnsigned>("convert-f-to-u", Op::OpConvertFToU),
    Lanewise<FloatToSigned>("convert-f-to-s", Op::OpConvertFToS),
    Lanewise<SignedToFloat>("convert-s-to-f", Op::OpConvertSToF),
    Lanewise<UnsignedToFloat>("convert-u-to-f", Op::OpConvertUToF),
    Lanewise<UnsignedToUnsigned>("uconvert", Op::OpUConvert),
    Lanewise<SignedToSigned>("sconvert", Op::OpSConvert),
    Lanewise<FloatToFloat>("fconvert", Op::OpFConvert),
    Lanewise<QuantizeToF16>("quantize-to-f16", Op::OpQuantizeToF16),
    Lanewise<SignedToUnsigned>("sat-convert-s-to-u", Op::OpSatConvertSToU),
    Lanewise<UnsignedToSigned>("sat-convert-u-to-s", Op::OpSatConvertUToS),
};

}  // namespace

std::span<const Operation> ConversionOperations() { return kConversionOperations; }

}  // namespace spvfold::eval
