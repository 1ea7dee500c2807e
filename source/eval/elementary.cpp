// SLEEF's "cinz" functions use no fused multiply-add and give the same bits on every CPU. Of the C
// library, only functions that IEEE 754 defines exactly are called.
#include "eval/elementary.h"

#include <sleef.h>

#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

#include "eval/format.h"
#include "eval/unrounded.h"

namespace spvfold::eval::elementary {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

// Not spelled out, because SLEEF 3.5 declares its results const.
using SleefFunction = decltype(&Sleef_cinz_sind1_u10purec);

// Limits of the domains on which SLEEF keeps its bounds.
constexpr double kLargestForSinh = 709;
constexpr double kLargestForAsinh = 0x1p500;

// Below this, an odd function with slope 1 is within a rounding of its argument. SLEEF's extra
// precision underflows on the smallest of such arguments.
constexpr double kTiny = 0x1p-500;

// A function's value here is exact, or else a multiple of pi, far from any rounding boundary.
bool IsSpecial(double x) { return x == 0 || !std::isfinite(x); }

bool IsWhole(double x) { return std::trunc(x) == x; }

// For a function whose only rational values are at the special arguments, and perhaps at one more.
Estimate Transcendental(SleefFunction function, double x, double rational_at = 0) {
  return {function(x), IsSpecial(x) || x == rational_at};
}

Estimate NearIdentity(SleefFunction function, double x, double rational_at = 0) {
  return std::fabs(x) < kTiny ? Estimate{x, x == 0} : Transcendental(function, x, rational_at);
}

// |x| = odd * 2^exponent, for a finite x other than zero.
struct Dyadic {
  uint64_t odd;
  int exponent;
};

Dyadic Factor(double x) {
  const Unrounded parts = Unpack(x);
  const auto significand = static_cast<uint64_t>(parts.significand);
  const int zeros = std::countr_zero(significand);
  return {significand >> zeros, parts.exponent + zeros};
}

// |x|^y where that is a normal double. Neither operand is special.
std::optional<double> ExactPower(double x, double y) {
  Dyadic base = Factor(x);
  if (base.odd == 1 && base.exponent == 0) return 1;
  for (; !IsWhole(y); y *= 2) {
    const auto root = static_cast<uint64_t>(std::sqrt(static_cast<double>(base.odd)));
    if (root * root != base.odd || base.exponent % 2 != 0) return std::nullopt;
    base = {root, base.exponent / 2};
  }
  if (std::fabs(y) > 1100 || (y < 0 && base.odd != 1)) return std::nullopt;
  const int n = static_cast<int>(y);
  Uint128 power = 1;
  for (int i = 0; i < n && base.odd != 1; ++i) {
    power *= base.odd;
    if ((power >> 53) != 0) return std::nullopt;
  }
  const double result =
      std::ldexp(static_cast<double>(static_cast<uint64_t>(power)), base.exponent * n);
  return std::isnormal(result) ? std::optional(result) : std::nullopt;
}

// `root` estimates the nth root of x. If that is a double, it has at most 27 bits.
Estimate WithExactRoot(double root, double x, int32_t n) {
  const double candidate = RoundTo(Unpack(root), {38, 26}, Rounding::kNearestEven);
  if (!IsSpecial(candidate) && ExactPower(candidate, n) == std::fabs(x)) return {candidate, true};
  return {root, false};
}

// SLEEF's exp and pow overflow a little early, so an infinity is checked by squaring the root.
double Square(double root) { return root * root; }

// e^|x| / 2, for arguments so large that e^-|x| does not count.
double HalfExp(double x) {
  const double root = Exp(std::fabs(x) / 2).value;
  return root / 2 * root;
}

Estimate OverPi(Estimate angle, bool exact) { return {angle.value / pi, exact}; }

bool IsPoleOfGamma(double x) { return x <= 0 && IsWhole(x); }

}  // namespace

Estimate Radians(double x) { return {x * (pi / 180), IsSpecial(x)}; }
Estimate Degrees(double x) { return {x * (180 / pi), IsSpecial(x)}; }

Estimate Sin(double x) { return NearIdentity(Sleef_cinz_sind1_u10purec, x); }
Estimate Cos(double x) { return Transcendental(Sleef_cinz_cosd1_u10purec, x); }
Estimate Tan(double x) { return NearIdentity(Sleef_cinz_tand1_u10purec, x); }
Estimate Asin(double x) { return NearIdentity(Sleef_cinz_asind1_u10purec, x); }
Estimate Acos(double x) { return Transcendental(Sleef_cinz_acosd1_u10purec, x, 1); }
Estimate Atan(double x) { return NearIdentity(Sleef_cinz_atand1_u10purec, x); }

Estimate Atan2(double y, double x) {
  if (IsSpecial(x) || IsSpecial(y)) return {Sleef_cinz_atan2d1_u10purec(y, x), true};
  if (x > 0 && std::fabs(y / x) < kTiny) return {y / x, false};
  // Only the ratio counts, and SLEEF's extra precision needs room at both ends of the range.
  const int exponent = std::ilogb(std::fmax(std::fabs(x), std::fabs(y)));
  return {Sleef_cinz_atan2d1_u10purec(std::ldexp(y, -exponent), std::ldexp(x, -exponent)), false};
}

// SLEEF wants small arguments here, and the reduction by 2 is exact.
Estimate SinPi(double x) {
  if (!std::isfinite(x)) return {kNan, true};
  if (IsWhole(x)) return {std::copysign(0.0, x), true};
  if (std::fabs(x) < kTiny) return {x * pi, false};
  return {Sleef_cinz_sinpid1_u05purec(std::fmod(x, 2)), IsWhole(2 * x)};
}

Estimate CosPi(double x) {
  if (!std::isfinite(x)) return {kNan, true};
  if (!IsWhole(x) && IsWhole(2 * x)) return {0, true};
  return {Sleef_cinz_cospid1_u05purec(std::fmod(x, 2)), IsWhole(x)};
}

Estimate TanPi(double x) { return {SinPi(x).value / CosPi(x).value, IsWhole(4 * x)}; }

Estimate AsinPi(double x) { return OverPi(Asin(x), x == 0 || std::fabs(x) == 1); }
Estimate AcosPi(double x) { return OverPi(Acos(x), x == 0 || std::fabs(x) == 1); }
Estimate AtanPi(double x) { return OverPi(Atan(x), IsSpecial(x) || std::fabs(x) == 1); }
Estimate Atan2Pi(double y, double x) {
  const Estimate angle = Atan2(y, x);
  return OverPi(angle, angle.exact || std::fabs(x) == std::fabs(y));
}

Estimate Sinh(double x) {
  if (std::fabs(x) > kLargestForSinh) return {std::copysign(HalfExp(x), x), IsSpecial(x)};
  return NearIdentity(Sleef_cinz_sinhd1_u10purec, x);
}

Estimate Cosh(double x) {
  if (std::fabs(x) > kLargestForSinh) return {HalfExp(x), IsSpecial(x)};
  return Transcendental(Sleef_cinz_coshd1_u10purec, x);
}

Estimate Tanh(double x) { return NearIdentity(Sleef_cinz_tanhd1_u10purec, x); }

Estimate Asinh(double x) {
  if (std::fabs(x) > kLargestForAsinh) {
    return {std::copysign(Log(std::fabs(x)).value + ln2, x), IsSpecial(x)};
  }
  return NearIdentity(Sleef_cinz_asinhd1_u10purec, x);
}

Estimate Acosh(double x) {
  return x > kLargestForAsinh ? Asinh(x) : Transcendental(Sleef_cinz_acoshd1_u10purec, x, 1);
}

Estimate Atanh(double x) {
  return NearIdentity(Sleef_cinz_atanhd1_u10purec, x, std::copysign(1.0, x));
}

Estimate Exp(double x) {
  const Estimate estimate = Transcendental(Sleef_cinz_expd1_u10purec, x);
  if (!std::isinf(estimate.value)) return estimate;
  return {Square(Sleef_cinz_expd1_u10purec(x / 2)), estimate.exact};
}

Estimate Expm1(double x) { return NearIdentity(Sleef_cinz_expm1d1_u10purec, x); }

Estimate Exp2(double x) {
  return IsWhole(x) ? Pow(2, x) : Transcendental(Sleef_cinz_exp2d1_u10purec, x);
}

Estimate Exp10(double x) { return Pow(10, x); }

Estimate Log(double x) { return Transcendental(Sleef_cinz_logd1_u10purec, x, 1); }

Estimate Log2(double x) {
  if (x > 0 && !IsSpecial(x) && Factor(x).odd == 1) return {std::logb(x), true};
  return Transcendental(Sleef_cinz_log2d1_u10purec, x);
}

Estimate Log10(double x) {
  const Estimate estimate = Transcendental(Sleef_cinz_log10d1_u10purec, x, 1);
  const double whole = std::round(estimate.value);
  return !IsSpecial(whole) && ExactPower(10, whole) == x ? Estimate{whole, true} : estimate;
}

Estimate Log1p(double x) {
  return x > kLargestForAsinh ? Log(x) : NearIdentity(Sleef_cinz_log1pd1_u10purec, x, -1);
}

Estimate Pow(double x, double y) {
  if (IsSpecial(x) || IsSpecial(y)) return {Sleef_cinz_powd1_u10purec(x, y), true};
  if (x < 0 && !IsWhole(y)) return {kNan, true};
  const double sign = x < 0 && !IsWhole(y / 2) ? -1 : 1;
  if (const std::optional<double> power = ExactPower(x, y)) return {sign * *power, true};
  // Every base but 1 is out of range long before this, and SLEEF's product could overflow.
  const double exponent = std::fmin(std::fmax(y, -0x1p70), 0x1p70);
  const double power = Sleef_cinz_powd1_u10purec(std::fabs(x), exponent);
  if (!std::isinf(power)) return {sign * power, false};
  return {sign * Square(Sleef_cinz_powd1_u10purec(std::fabs(x), exponent / 2)), false};
}

// exp(y * log(x)), with that formula's NaNs.
Estimate Powr(double x, double y) {
  const bool indeterminate = (y == 0 && IsSpecial(x)) || (x == 1 && std::isinf(y));
  if (x < 0 || std::isunordered(x, y) || indeterminate) return {kNan, true};
  return Pow(std::fabs(x), y);
}

Estimate Rootn(double x, int32_t n) {
  const bool odd = n % 2 != 0;
  if (n == 0 || (x < 0 && !odd)) return {kNan, true};
  if (n == 1 || n == -1) return Pow(x, n);
  const double sign = odd && std::signbit(x) ? -1 : 1;
  if (IsSpecial(x)) return {sign * Pow(std::fabs(x), n).value, true};
  // The rounding of 1 / n would grow with the logarithm of the root, so that is brought near 0.
  const int scale = std::ilogb(x) / n;
  const double reduced = Pow(std::ldexp(std::fabs(x), -scale * n), 1.0 / n).value;
  return WithExactRoot(sign * std::ldexp(reduced, scale), x, n);
}

Estimate Cbrt(double x) {
  return IsSpecial(x) ? Estimate{x, true} : WithExactRoot(Sleef_cinz_cbrtd1_u10purec(x), x, 3);
}

Estimate InverseSqrt(double x) {
  if (x < 0) return {kNan, true};
  return {1 / std::sqrt(x), IsSpecial(x) || ExactPower(x, -0.5).has_value()};
}

Estimate Erf(double x) {
  if (std::fabs(x) < kTiny) return {x * (2 * std::numbers::inv_sqrtpi), x == 0};
  return Transcendental(Sleef_cinz_erfd1_u10purec, x);
}

Estimate Erfc(double x) { return Transcendental(Sleef_cinz_erfcd1_u15purec, x); }

Estimate Gamma(double x) {
  if (IsPoleOfGamma(x)) return {x == 0 ? 1 / x : kNan, true};
  if (std::fabs(x) < kTiny) return {1 / x, false};
  // 22! is the last factorial that a double holds.
  if (IsWhole(x) && x <= 23) {
    double factorial = 1;
    for (int i = 2; i < x; ++i) factorial *= i;
    return {factorial, true};
  }
  if (std::fabs(x) > 200) return {x > 0 ? kInfinity : GammaSign(x) * 0.0, IsSpecial(x)};
  // SLEEF loses the sign of a result that underflows.
  return {std::copysign(Sleef_cinz_tgammad1_u10purec(x), GammaSign(x)), false};
}

Estimate LogGamma(double x) {
  if (IsPoleOfGamma(x) || std::isinf(x)) return {kInfinity, true};
  if (x == 1 || x == 2) return {0, true};
  if (std::fabs(x) < kTiny) return {-Log(std::fabs(x)).value, false};
  if (x > 0x1p500) return {x * (Log(x).value - 1), false};
  // Around the zeros on the negative axis, SLEEF bounds only the absolute error.
  return {Sleef_cinz_lgammad1_u10purec(x), false, x < 0 ? 1e-15 : 0};
}

int GammaSign(double x) {
  if (std::isnan(x) || IsPoleOfGamma(x)) return 0;
  return x > 0 || IsWhole(std::floor(x) / 2) ? 1 : -1;
}

}  // namespace spvfold::eval::elementary
