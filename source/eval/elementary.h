// Elementary and special functions in double precision, each with a bound on its error.
// Edge cases follow C's Annex F and OpenCL's "Edge Case Behavior".
#pragma once

#include <cstdint>

namespace spvfold::eval::elementary {

// The true result has the sign of `value`. Where `value` is zero or infinite but not exact, the
// true result is beyond the range of a double.
struct Estimate {
  double value;
  bool exact;
  double absolute_error = 0;  // On top of kRelativeError.
};

// Eight units in the last place, at least. SLEEF's functions are good to 1.5, and no estimate adds
// more than three roundings to them.
inline constexpr double kRelativeError = 0x1p-49;

Estimate Radians(double x);
Estimate Degrees(double x);

Estimate Sin(double x);
Estimate Cos(double x);
Estimate Tan(double x);
Estimate Asin(double x);
Estimate Acos(double x);
Estimate Atan(double x);
Estimate Atan2(double y, double x);

Estimate SinPi(double x);
Estimate CosPi(double x);
Estimate TanPi(double x);
Estimate AsinPi(double x);
Estimate AcosPi(double x);
Estimate AtanPi(double x);
Estimate Atan2Pi(double y, double x);

Estimate Sinh(double x);
Estimate Cosh(double x);
Estimate Tanh(double x);
Estimate Asinh(double x);
Estimate Acosh(double x);
Estimate Atanh(double x);

Estimate Exp(double x);
Estimate Exp2(double x);
Estimate Exp10(double x);
Estimate Expm1(double x);
Estimate Log(double x);
Estimate Log2(double x);
Estimate Log10(double x);
Estimate Log1p(double x);

Estimate Pow(double x, double y);
Estimate Powr(double x, double y);
Estimate Rootn(double x, int32_t n);
Estimate Cbrt(double x);
Estimate InverseSqrt(double x);

Estimate Erf(double x);
Estimate Erfc(double x);
Estimate Gamma(double x);
Estimate LogGamma(double x);

// The sign of Gamma(x), and 0 where it has none.
int GammaSign(double x);

}  // namespace spvfold::eval::elementary
