// Elementary and special functions, correctly rounded at 16 and 32 bits.
#include <algorithm>
#include <cmath>

#include "eval/elementary.h"
#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

using namespace elementary;

// The result is certain if both ends of the estimate's interval round to it.
Folded<double> Settle(const Float& fp, Estimate estimate) {
  const double value = estimate.value;
  if (estimate.exact || std::isnan(value) || fp.format().width == 64) return fp.Round(value);
  // Narrow formats round everything beyond these limits alike.
  const double magnitude = std::clamp(std::fabs(value), 0x1p-500, 0x1p500);
  const double inside = std::copysign(magnitude, value);
  const double error = magnitude * kRelativeError + estimate.absolute_error;
  const double low = fp.Round(inside - error);
  if (low != fp.Round(inside + error)) return Outcome::kUncertain;
  return low;
}

template <Estimate (*kFunction)(double)>
Folded<double> Unary(const Float& fp, double x) {
  return Settle(fp, kFunction(x));
}

template <Estimate (*kFunction)(double, double)>
Folded<double> Binary(const Float& fp, double x, double y) {
  return Settle(fp, kFunction(x, y));
}

template <Estimate (*kFunction)(double)>
Folded<double> HalfTrigonometric(const Float& fp, double x) {
  if (std::fabs(x) > 0x1p16) return Outcome::kUndefined;
  return Unary<kFunction>(fp, x);
}

Folded<double> GlslAtan2(const Float& fp, double y, double x) {
  if (x == 0 && y == 0) return Outcome::kUndefined;
  return Settle(fp, Atan2(y, x));
}

Folded<double> GlslPow(const Float& fp, double x, double y) {
  if (x < 0 || (x == 0 && y <= 0)) return Outcome::kUndefined;
  // Devices compute exp2(y * log2(x)), which forgets the sign of a zero.
  return Settle(fp, Pow(std::fabs(x), y));
}

Folded<double> ClPown(const Float& fp, double x, AnyInt n) {
  if (n.width != 32) return Outcome::kUnsupported;
  return Settle(fp, Pow(x, static_cast<double>(n.s())));
}

Folded<double> ClRootn(const Float& fp, double x, AnyInt n) {
  if (n.width != 32) return Outcome::kUnsupported;
  return Settle(fp, Rootn(x, static_cast<int32_t>(n.s())));
}

Folded<std::pair<double, double>> SinCos(const Float& fp, double x) {
  const Folded<double> sine = Settle(fp, Sin(x));
  const Folded<double> cosine = Settle(fp, Cos(x));
  if (sine.outcome != Outcome::kDone) return sine.outcome;
  if (cosine.outcome != Outcome::kDone) return cosine.outcome;
  return std::pair(sine.value, cosine.value);
}

Folded<std::pair<double, Int128>> LogGammaAndSign(const Float& fp, double x) {
  const Folded<double> logarithm = Settle(fp, LogGamma(x));
  if (logarithm.outcome != Outcome::kDone) return logarithm.outcome;
  return std::pair<double, Int128>(logarithm.value, GammaSign(x));
}

constexpr Operation kElementaryOperations[] = {
    Lanewise<Unary<Radians>>("glsl-radians", Op::GlslRadians),
    Lanewise<Unary<Degrees>>("glsl-degrees", Op::GlslDegrees),
    Lanewise<Unary<Sin>>("glsl-sin", Op::GlslSin),
    Lanewise<Unary<Cos>>("glsl-cos", Op::GlslCos),
    Lanewise<Unary<Tan>>("glsl-tan", Op::GlslTan),
    Lanewise<Unary<Asin>>("glsl-asin", Op::GlslAsin),
    Lanewise<Unary<Acos>>("glsl-acos", Op::GlslAcos),
    Lanewise<Unary<Atan>>("glsl-atan", Op::GlslAtan),
    Lanewise<Unary<Sinh>>("glsl-sinh", Op::GlslSinh),
    Lanewise<Unary<Cosh>>("glsl-cosh", Op::GlslCosh),
    Lanewise<Unary<Tanh>>("glsl-tanh", Op::GlslTanh),
    Lanewise<Unary<Asinh>>("glsl-asinh", Op::GlslAsinh),
    Lanewise<Unary<Acosh>>("glsl-acosh", Op::GlslAcosh),
    Lanewise<Unary<Atanh>>("glsl-atanh", Op::GlslAtanh),
    Lanewise<GlslAtan2>("glsl-atan2", Op::GlslAtan2),
    Lanewise<GlslPow>("glsl-pow", Op::GlslPow),
    Lanewise<Unary<Exp>>("glsl-exp", Op::GlslExp),
    Lanewise<Unary<Log>>("glsl-log", Op::GlslLog),
    Lanewise<Unary<Exp2>>("glsl-exp2", Op::GlslExp2),
    Lanewise<Unary<Log2>>("glsl-log2", Op::GlslLog2),
    Lanewise<Unary<InverseSqrt>>("glsl-inverse-sqrt", Op::GlslInverseSqrt),

    Lanewise<Unary<Acos>>("cl-acos", Op::ClAcos),
    Lanewise<Unary<Acosh>>("cl-acosh", Op::ClAcosh),
    Lanewise<Unary<AcosPi>>("cl-acospi", Op::ClAcospi),
    Lanewise<Unary<Asin>>("cl-asin", Op::ClAsin),
    Lanewise<Unary<Asinh>>("cl-asinh", Op::ClAsinh),
    Lanewise<Unary<AsinPi>>("cl-asinpi", Op::ClAsinpi),
    Lanewise<Unary<Atan>>("cl-atan", Op::ClAtan),
    Lanewise<Binary<Atan2>>("cl-atan2", Op::ClAtan2),
    Lanewise<Unary<Atanh>>("cl-atanh", Op::ClAtanh),
    Lanewise<Unary<AtanPi>>("cl-atanpi", Op::ClAtanpi),
    Lanewise<Binary<Atan2Pi>>("cl-atan2pi", Op::ClAtan2pi),
    Lanewise<Unary<Cbrt>>("cl-cbrt", Op::ClCbrt),
    Lanewise<Unary<Cos>>("cl-cos", Op::ClCos),
    Lanewise<Unary<Cosh>>("cl-cosh", Op::ClCosh),
    Lanewise<Unary<CosPi>>("cl-cospi", Op::ClCospi),
    Lanewise<Unary<Degrees>>("cl-degrees", Op::ClDegrees),
    Lanewise<Unary<Erfc>>("cl-erfc", Op::ClErfc),
    Lanewise<Unary<Erf>>("cl-erf", Op::ClErf),
    Lanewise<Unary<Exp>>("cl-exp", Op::ClExp),
    Lanewise<Unary<Exp2>>("cl-exp2", Op::ClExp2),
    Lanewise<Unary<Exp10>>("cl-exp10", Op::ClExp10),
    Lanewise<Unary<Expm1>>("cl-expm1", Op::ClExpm1),
    Lanewise<Unary<LogGamma>>("cl-lgamma", Op::ClLgamma),
    Lanewise<LogGammaAndSign>("cl-lgamma-r", Op::ClLgammaR),
    Lanewise<Unary<Log>>("cl-log", Op::ClLog),
    Lanewise<Unary<Log2>>("cl-log2", Op::ClLog2),
    Lanewise<Unary<Log10>>("cl-log10", Op::ClLog10),
    Lanewise<Unary<Log1p>>("cl-log1p", Op::ClLog1p),
    Lanewise<Binary<Pow>>("cl-pow", Op::ClPow),
    Lanewise<ClPown>("cl-pown", Op::ClPown),
    Lanewise<Binary<Powr>>("cl-powr", Op::ClPowr),
    Lanewise<Unary<Radians>>("cl-radians", Op::ClRadians),
    Lanewise<ClRootn>("cl-rootn", Op::ClRootn),
    Lanewise<Unary<InverseSqrt>>("cl-rsqrt", Op::ClRsqrt),
    Lanewise<Unary<Sin>>("cl-sin", Op::ClSin),
    Lanewise<SinCos>("cl-sincos", Op::ClSincos),
    Lanewise<Unary<Sinh>>("cl-sinh", Op::ClSinh),
    Lanewise<Unary<SinPi>>("cl-sinpi", Op::ClSinpi),
    Lanewise<Unary<Tan>>("cl-tan", Op::ClTan),
    Lanewise<Unary<Tanh>>("cl-tanh", Op::ClTanh),
    Lanewise<Unary<TanPi>>("cl-tanpi", Op::ClTanpi),
    Lanewise<Unary<Gamma>>("cl-tgamma", Op::ClTgamma),
    Lanewise<HalfTrigonometric<Cos>>("cl-half-cos", Op::ClHalfCos),
    Lanewise<Unary<Exp>>("cl-half-exp", Op::ClHalfExp),
    Lanewise<Unary<Exp2>>("cl-half-exp2", Op::ClHalfExp2),
    Lanewise<Unary<Exp10>>("cl-half-exp10", Op::ClHalfExp10),
    Lanewise<Unary<Log>>("cl-half-log", Op::ClHalfLog),
    Lanewise<Unary<Log2>>("cl-half-log2", Op::ClHalfLog2),
    Lanewise<Unary<Log10>>("cl-half-log10", Op::ClHalfLog10),
    Lanewise<Binary<Powr>>("cl-half-powr", Op::ClHalfPowr),
    Lanewise<Unary<InverseSqrt>>("cl-half-rsqrt", Op::ClHalfRsqrt),
    Lanewise<HalfTrigonometric<Sin>>("cl-half-sin", Op::ClHalfSin),
    Lanewise<HalfTrigonometric<Tan>>("cl-half-tan", Op::ClHalfTan),
    Lanewise<Unary<Cos>>("cl-native-cos", Op::ClNativeCos),
    Lanewise<Unary<Exp>>("cl-native-exp", Op::ClNativeExp),
    Lanewise<Unary<Exp2>>("cl-native-exp2", Op::ClNativeExp2),
    Lanewise<Unary<Exp10>>("cl-native-exp10", Op::ClNativeExp10),
    Lanewise<Unary<Log>>("cl-native-log", Op::ClNativeLog),
    Lanewise<Unary<Log2>>("cl-native-log2", Op::ClNativeLog2),
    Lanewise<Unary<Log10>>("cl-native-log10", Op::ClNativeLog10),
    Lanewise<Binary<Powr>>("cl-native-powr", Op::ClNativePowr),
    Lanewise<Unary<InverseSqrt>>("cl-native-rsqrt", Op::ClNativeRsqrt),
    Lanewise<Unary<Sin>>("cl-native-sin", Op::ClNativeSin),
    Lanewise<Unary<Tan>>("cl-native-tan", Op::ClNativeTan),
};

}  // namespace

std::span<const Operation> ElementaryOperations() { return kElementaryOperations; }

}  // namespace spvfold::eval
