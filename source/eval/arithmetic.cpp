#include "eval/arithmetic.h"

namespace spvfold::eval {

double Float::DirectedAdd(double a, double b) const {
  // IEEE 754 clause 6.3: opposite values cancel to -0 when rounding down, and otherwise to +0.
  if (a + b == 0) return mode_.rounding == Rounding::kTowardNegative ? -(-a - b) : a + b;
  return ByHost(a, b) ? Round(a + b) : Round(Sum(Unpack(a), Unpack(b)));
}

double Float::Sqrt(double a) const {
  if (a < 0) return kNan;
  return ByHost(a, a) ? Round(std::sqrt(a)) : Round(SquareRoot(Unpack(a)));
}

double Float::Fma(double a, double b, double c) const {
  if (!Ordinary(a) || !Ordinary(b)) return Add(a * b, c);
  if (!std::isfinite(c)) return c;
  if (c == 0) return Mul(a, b);
  const Unrounded sum = Sum(Product(Unpack(a), Unpack(b)), Unpack(c));
  return sum.significand == 0 ? Sub(c, c) : Round(sum);
}

double Float::Hypot(double a, double b) const {
  if (std::isinf(a) || std::isinf(b)) return kInfinity;
  if (!Ordinary(a) || !Ordinary(b)) return Flush(std::fabs(a) + std::fabs(b));
  const Unrounded x = Unpack(a);
  const Unrounded y = Unpack(b);
  return Round(SquareRoot(Sum(Product(x, x), Product(y, y))));
}

double Float::Ldexp(double a, int64_t exponent) const {
  if (!Ordinary(a)) return a;
  constexpr int64_t kBeyondEveryRange = 4096;
  Unrounded scaled = Unpack(a);
  scaled.exponent += static_cast<int>(std::clamp(exponent, -kBeyondEveryRange, kBeyondEveryRange));
  return Round(scaled);
}

}  // namespace spvfold::eval
