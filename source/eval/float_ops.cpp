// Lane-wise float operations that are exact, round once, or follow a short formula.
#include <cmath>

#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

double Add(const Float& fp, double a, double b) { return fp.Add(a, b); }
double Subtract(const Float& fp, double a, double b) { return fp.Sub(a, b); }
double Multiply(const Float& fp, double a, double b) { return fp.Mul(a, b); }
double Divide(const Float& fp, double a, double b) { return fp.Div(a, b); }
double Reciprocal(const Float& fp, double a) { return fp.Div(1, a); }
double Sqrt(const Float& fp, double a) { return fp.Sqrt(a); }
double Hypot(const Float& fp, double a, double b) { return fp.Hypot(a, b); }
double Fma(const Float& fp, double a, double b, double c) { return fp.Fma(a, b, c); }
double Fdim(const Float& fp, double a, double b) { return a <= b ? 0 : fp.Sub(a, b); }

FloatBits Negate(FloatBits a) { return {a.bits ^ a.format.sign_bit(), a.format}; }
FloatBits Abs(FloatBits a) { return {a.bits & ~a.format.sign_bit(), a.format}; }
FloatBits CopySign(FloatBits a, FloatBits sign) {
  return {Abs(a).bits | (sign.bits & a.format.sign_bit()), a.format};
}
double Sign(double a) { return std::isnan(a) ? 0 : a == 0 ? a : std::copysign(1.0, a); }

double Floor(double a) { return std::floor(a); }
double Ceil(double a) { return std::ceil(a); }
double Trunc(double a) { return std::trunc(a); }
double RoundEven(double a) { return std::nearbyint(a); }
double RoundAway(double a) { return std::round(a); }
double Fract(const Float& fp, double a) { return fp.Sub(a, std::floor(a)); }

// The fraction and the whole part, both with the sign of `a`.
std::pair<double, double> Modf(double a) {
  return {std::copysign(std::isinf(a) ? 0 : a - std::trunc(a), a), std::trunc(a)};
}

// OpenCL keeps the fraction below 1.
std::pair<double, double> ClFract(const Float& fp, double a) {
  if (a == 0 || !std::isfinite(a)) return Modf(a);
  const double below_one = 1 - PowerOfTwo(-fp.format().fraction_bits - 1);
  return {std::min(std::fabs(Fract(fp, a)), below_one), std::floor(a)};
}

// A device computes x - y * whole(x / y), and its rounding can move the result by as much as y:
// mod(1, 0.1) is 0 by that formula and nearly 0.1 exactly. Such a case is left to the device.
Folded<double> AsOnDevice(const Float& fp, double x, double y, double (*whole)(double),
                          double exact) {
  if (y == 0) return Outcome::kUndefined;
  if (fp.opencl() || std::isnan(exact)) return exact;
  const double formula = fp.Sub(x, fp.Mul(y, whole(fp.Div(x, y))));
  if (formula == exact) return formula;  // It decides the sign of a zero.
  if (std::fabs(formula - exact) * 8 <= std::fabs(y)) return exact;
  return Outcome::kUncertain;
}

double Fmod(double x, double y) { return std::fmod(x, y); }

Folded<double> FRem(const Float& fp, double x, double y) {
  return AsOnDevice(fp, x, y, Trunc, Fmod(x, y));
}

// Takes the sign of the divisor.
Folded<double> FMod(const Float& fp, double x, double y) {
  const double remainder = Fmod(x, y);
  const bool wraps = remainder != 0 && std::signbit(remainder) != std::signbit(y);
  return AsOnDevice(fp, x, y, Floor, wraps ? fp.Add(remainder, y) : std::copysign(remainder, y));
}

// OpenCL wants seven bits of the quotient and C promises three, so this is long division. Every
// subtraction is exact.
std::pair<double, Exponent> Remquo(double x, double y) {
  if (!std::isfinite(x) || std::isnan(y) || y == 0) return {kNan, {0}};
  const double divisor = std::fabs(y);
  double rest = std::fmod(std::fabs(x), divisor * 128);
  int quotient = 0;
  for (int bit = 64; bit != 0; bit /= 2) {
    if (rest < divisor * bit) continue;
    rest -= divisor * bit;
    quotient += bit;
  }
  if (2 * rest > divisor || (2 * rest == divisor && quotient % 2 != 0)) {
    rest -= divisor;
    quotient = (quotient + 1) % 128;
  }
  return {std::signbit(x) ? -rest : rest,
          {std::signbit(x) == std::signbit(y) ? quotient : -quotient}};
}

double Remainder(double x, double y) { return Remquo(x, y).first; }

// A NaN yields to the other operand, and -0 is below +0.
double Min(double a, double b) {
  return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a;
}
double Max(double a, double b) { return -Min(-a, -b); }

double MinMagnitude(double a, double b) {
  return std::fabs(a) < std::fabs(b) ? a : std::fabs(b) < std::fabs(a) ? b : Min(a, b);
}
double MaxMagnitude(double a, double b) {
  return std::fabs(a) > std::fabs(b) ? a : std::fabs(b) > std::fabs(a) ? b : Max(a, b);
}

template <double (*kFunction)(double, double)>
Folded<double> OfFinite(double a, double b) {
  if (!std::isfinite(a) || !std::isfinite(b)) return Outcome::kUndefined;
  return kFunction(a, b);
}

Folded<double> Clamp(double x, double low, double high) {
  if (low > high) return Outcome::kUndefined;
  return Min(Max(x, low), high);
}

double Step(double edge, double x) { return x < edge ? 0 : 1; }

double Mix(const Float& fp, double x, double y, double a) {
  return fp.Add(fp.Mul(x, fp.Sub(1, a)), fp.Mul(y, a));
}
double ClMix(const Float& fp, double x, double y, double a) {
  return fp.Add(x, fp.Mul(fp.Sub(y, x), a));
}

Folded<double> SmoothStep(const Float& fp, double low, double high, double x) {
  if (!(low < high) || std::isnan(x)) return Outcome::kUndefined;
  if (std::isinf(high - low)) return Outcome::kUncertain;
  const double t = Min(Max((x - low) / (high - low), 0), 1);
  return fp.Nearest().Round(t * t * (3 - 2 * t));
}

double ClLdexp(const Float& fp, double x, AnyInt exponent) {
  return fp.Ldexp(x, static_cast<int64_t>(exponent.s()));
}

// GLSL.std.450 leaves overflow undefined in every rounding mode.
Folded<double> Ldexp(const Float& fp, double x, AnyInt exponent) {
  const bool overflows = std::isfinite(x) && std::isinf(ClLdexp(fp.Nearest(), x, exponent));
  if (overflows || exponent.s() > fp.format().bias() + 1) return Outcome::kUndefined;
  return ClLdexp(fp, x, exponent);
}

std::pair<double, Exponent> ClFrexp(double x) {
  int exponent = 0;
  const double significand = std::isfinite(x) ? std::frexp(x, &exponent) : x;
  return {significand, {exponent}};
}

Folded<std::pair<double, Exponent>> Frexp(double x) {
  if (!std::isfinite(x)) return Outcome::kUndefined;
  return ClFrexp(x);
}

double Logb(double x) { return std::logb(x); }

// FP_ILOGB0 and FP_ILOGBNAN belong to the device.
Folded<Int128> Ilogb(const Integer& type, double x) {
  if (type.width() != 32) return Outcome::kUnsupported;
  if (x == 0 || std::isnan(x)) return Outcome::kUndefined;
  return std::isinf(x) ? type.signed_max() : std::ilogb(x);
}

FloatBits Nan(const Float& fp, AnyInt code) {
  const Format format = fp.format();
  return {format.canonical_nan() | (code.bits & LowBits(format.fraction_bits)), format};
}

Folded<double> NextAfter(const Float& fp, double from, double to) {
  if (std::isunordered(from, to)) return kNan;
  if (from == to) return to;
  const Format format = fp.format();
  const uint64_t bits = Encode(from == 0 ? std::copysign(0.0, to) : from, format);
  const double next = Decode(from == 0 || (to > from) == (from > 0) ? bits + 1 : bits - 1, format);
  // A device that flushes steps over the denormals.
  if (fp.Flush(from) != from || fp.Flush(next) != next) return Outcome::kUndefined;
  return next;
}

constexpr Operation kFloatOperations[] = {
    Lanewise<Negate>("fnegate", Op::OpFNegate),
    Lanewise<Add>("fadd", Op::OpFAdd),
    Lanewise<Subtract>("fsub", Op::OpFSub),
    Lanewise<Multiply>("fmul", Op::OpFMul),
    Lanewise<Divide>("fdiv", Op::OpFDiv),
    Lanewise<FRem>("frem", Op::OpFRem),
    Lanewise<FMod>("fmod", Op::OpFMod),
    Lanewise<Fma>("fma", Op::OpFmaKHR),

    Lanewise<RoundEven>("glsl-round", Op::GlslRound),
    Lanewise<RoundEven>("glsl-round-even", Op::GlslRoundEven),
    Lanewise<Trunc>("glsl-trunc", Op::GlslTrunc),
    Lanewise<Abs>("glsl-fabs", Op::GlslFAbs),
    Lanewise<Sign>("glsl-fsign", Op::GlslFSign),
    Lanewise<Floor>("glsl-floor", Op::GlslFloor),
    Lanewise<Ceil>("glsl-ceil", Op::GlslCeil),
    Lanewise<Fract>("glsl-fract", Op::GlslFract),
    Lanewise<Sqrt>("glsl-sqrt", Op::GlslSqrt),
    Lanewise<Modf>("glsl-modf", Op::GlslModf),
    Lanewise<Modf>("glsl-modf-struct", Op::GlslModfStruct),
    Lanewise<Min>("glsl-fmin", Op::GlslFMin),
    Lanewise<Max>("glsl-fmax", Op::GlslFMax),
    Lanewise<Clamp>("glsl-fclamp", Op::GlslFClamp),
    Lanewise<Min>("glsl-nmin", Op::GlslNMin),
    Lanewise<Max>("glsl-nmax", Op::GlslNMax),
    Lanewise<Clamp>("glsl-nclamp", Op::GlslNClamp),
    Lanewise<Mix>("glsl-fmix", Op::GlslFMix),
    Lanewise<Step>("glsl-step", Op::GlslStep),
    Lanewise<SmoothStep>("glsl-smooth-step", Op::GlslSmoothStep),
    Lanewise<Fma>("glsl-fma", Op::GlslFma),
    Lanewise<Frexp>("glsl-frexp", Op::GlslFrexp),
    Lanewise<Frexp>("glsl-frexp-struct", Op::GlslFrexpStruct),
    Lanewise<Ldexp>("glsl-ldexp", Op::GlslLdexp),

    Lanewise<Ceil>("cl-ceil", Op::ClCeil),
    Lanewise<CopySign>("cl-copysign", Op::ClCopysign),
    Lanewise<Abs>("cl-fabs", Op::ClFabs),
    Lanewise<Fdim>("cl-fdim", Op::ClFdim),
    Lanewise<Floor>("cl-floor", Op::ClFloor),
    Lanewise<Fma>("cl-fma", Op::ClFma),
    Lanewise<Max>("cl-fmax", Op::ClFmax),
    Lanewise<Min>("cl-fmin", Op::ClFmin),
    Lanewise<Fmod>("cl-fmod", Op::ClFmod),
    Lanewise<ClFract>("cl-fract", Op::ClFract),
    Lanewise<ClFrexp>("cl-frexp", Op::ClFrexp),
    Lanewise<Hypot>("cl-hypot", Op::ClHypot),
    Lanewise<Ilogb>("cl-ilogb", Op::ClIlogb),
    Lanewise<ClLdexp>("cl-ldexp", Op::ClLdexp),
    Lanewise<Logb>("cl-logb", Op::ClLogb),
    Lanewise<Fma>("cl-mad", Op::ClMad),
    Lanewise<MaxMagnitude>("cl-maxmag", Op::ClMaxmag),
    Lanewise<MinMagnitude>("cl-minmag", Op::ClMinmag),
    Lanewise<Modf>("cl-modf", Op::ClModf),
    Lanewise<Nan>("cl-nan", Op::ClNan),
    Lanewise<NextAfter>("cl-nextafter", Op::ClNextafter),
    Lanewise<Remainder>("cl-remainder", Op::ClRemainder),
    Lanewise<Remquo>("cl-remquo", Op::ClRemquo),
    Lanewise<RoundEven>("cl-rint", Op::ClRint),
    Lanewise<RoundAway>("cl-round", Op::ClRound),
    Lanewise<Sqrt>("cl-sqrt", Op::ClSqrt),
    Lanewise<Trunc>("cl-trunc", Op::ClTrunc),
    Lanewise<Divide>("cl-half-divide", Op::ClHalfDivide),
    Lanewise<Reciprocal>("cl-half-recip", Op::ClHalfRecip),
    Lanewise<Sqrt>("cl-half-sqrt", Op::ClHalfSqrt),
    Lanewise<Divide>("cl-native-divide", Op::ClNativeDivide),
    Lanewise<Reciprocal>("cl-native-recip", Op::ClNativeRecip),
    Lanewise<Sqrt>("cl-native-sqrt", Op::ClNativeSqrt),
    Lanewise<Clamp>("cl-fclamp", Op::ClFclamp),
    Lanewise<OfFinite<Max>>("cl-fmax-common", Op::ClFmaxCommon),
    Lanewise<OfFinite<Min>>("cl-fmin-common", Op::ClFminCommon),
    Lanewise<ClMix>("cl-mix", Op::ClMix),
    Lanewise<Step>("cl-step", Op::ClStep),
    Lanewise<SmoothStep>("cl-smoothstep", Op::ClSmoothstep),
    Lanewise<Sign>("cl-sign", Op::ClSign),
};

}  // namespace

std::span<const Operation> FloatOperations() { return kFloatOperations; }

}  // namespace spvfold::eval
