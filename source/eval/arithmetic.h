// Arithmetic at one width and in one mode, so that operations hold mathematics only.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "eval/evaluate.h"
#include "eval/format.h"
#include "eval/unrounded.h"

namespace spvfold::eval {

// A result, or the reason why there is none.
template <typename T>
struct Folded {
  Folded(T result) : value(result) {}
  Folded(Outcome refusal) : outcome(refusal) {}

  T value{};
  Outcome outcome = Outcome::kDone;
};

// Values are doubles that the format holds exactly. Each function rounds once, and flushes a
// denormal result if the mode says so. Denormal operands count in full, which every mode allows.
class Float {
 public:
  explicit Float(Format format, FloatMode mode = {}) : format_(format), mode_(mode) {}

  // The execution modes do not bind bfloat16 and fp8.
  Float(const Context& context, Shape shape) : format_(FormatOf(shape)), opencl_(context.opencl) {
    if (shape.kind == Kind::kFloat) mode_ = context.modes[WidthIndex(shape.width)];
    if (context.rounding) mode_.rounding = *context.rounding;
  }

  Format format() const { return format_; }
  FloatMode mode() const { return mode_; }
  bool opencl() const { return opencl_; }

  // For results that the rounding mode does not bind.
  Float Nearest() const { return Float(format_, {Rounding::kNearestEven, mode_.flush_denormals}); }

  double Flush(double x) const {
    const bool flush = mode_.flush_denormals && std::fabs(x) < format_.smallest_normal();
    return flush ? std::copysign(0.0, x) : x;
  }
  uint64_t Encode(double x) const { return eval::Encode(Flush(x), format_); }

  double Round(Unrounded x) const { return Flush(RoundTo(x, format_, mode_.rounding)); }
  double Round(double x) const {
    if (format_.width == 32 && nearest()) return Flush(static_cast<float>(x));
    return format_.width == 64 || !std::isfinite(x) ? Flush(x) : Round(Unpack(x));
  }

  // A double has more than twice the digits of the narrower formats, so rounding these five to
  // nearest twice gives the same as rounding once.
  double Add(double a, double b) const { return nearest() ? Round(a + b) : DirectedAdd(a, b); }
  double Sub(double a, double b) const { return Add(a, -b); }
  double Mul(double a, double b) const {
    return ByHost(a, b) ? Round(a * b) : Round(Product(Unpack(a), Unpack(b)));
  }
  double Div(double a, double b) const {
    return ByHost(a, b) ? Round(a / b) : Round(Quotient(Unpack(a), Unpack(b)));
  }
  double Sqrt(double a) const;

  double Fma(double a, double b, double c) const;
  double Hypot(double a, double b) const;
  double Ldexp(double a, int64_t exponent) const;

  // Unfused and from left to right.
  double Dot(std::span<const double> a, std::span<const double> b) const {
    double sum = Mul(a[0], b[0]);
    for (size_t i = 1; i < a.size(); ++i) sum = Add(sum, Mul(a[i], b[i]));
    return sum;
  }

 private:
  static bool Ordinary(double x) { return x != 0 && std::isfinite(x); }
  bool nearest() const { return mode_.rounding == Rounding::kNearestEven; }
  bool ByHost(double a, double b) const { return nearest() || !Ordinary(a) || !Ordinary(b); }
  double DirectedAdd(double a, double b) const;

  Format format_;
  FloatMode mode_;
  bool opencl_ = false;
};

// An integer lane. The operation chooses how to read it.
struct Int {
  uint64_t bits;
  int width;

  Int128 s() const { return SignExtend(bits, width); }
  Int128 u() const { return bits; }
};

// The integer type of a result. Operations compute in Int128, and the low bits are kept.
class Integer {
 public:
  Integer(const Context& context, Shape shape) : context_(context), width_(shape.width) {}

  const Context& context() const { return context_; }
  int width() const { return width_; }
  Int128 signed_min() const { return -signed_max() - 1; }
  Int128 signed_max() const { return LowBits(width_ - 1); }
  Int128 unsigned_max() const { return LowBits(width_); }

  Int128 SaturateSigned(Int128 x) const { return std::clamp(x, signed_min(), signed_max()); }
  Int128 SaturateUnsigned(Int128 x) const { return std::clamp<Int128>(x, 0, unsigned_max()); }

  // Takes the exact result under both readings of the operands, and obeys NoSignedWrap and
  // NoUnsignedWrap.
  Folded<Int128> Wrap(Int128 as_signed, Uint128 as_unsigned) const {
    if (context_.no_signed_wrap && SaturateSigned(as_signed) != as_signed) {
      return Outcome::kUndefined;
    }
    if (context_.no_unsigned_wrap && as_unsigned > LowBits(width_)) return Outcome::kUndefined;
    return as_signed;
  }

 private:
  const Context& context_;
  int width_;
};

// The product of two unsigned lanes can exceed Int128.
inline Uint128 UnsignedProduct(Int a, Int b) { return Uint128{a.bits} * b.bits; }

}  // namespace spvfold::eval
