#include "eval/unrounded.h"

#include <algorithm>
#include <utility>

namespace spvfold::eval {
namespace {

int BitWidth(Uint128 x) {
  const auto high = static_cast<uint64_t>(x >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<uint64_t>(x));
}

Uint128 ShiftRightToOdd(Uint128 x, int count) {
  if (count >= 128) return x != 0 ? 1 : 0;
  return x >> count | (((x >> count) << count) != x ? 1 : 0);
}

// The same value with `exponent`, rounded to odd if bits are lost.
Unrounded WithExponent(Unrounded a, int exponent) {
  const int shift = exponent - a.exponent;
  return {a.negative, shift > 0 ? ShiftRightToOdd(a.significand, shift) : a.significand << -shift,
          exponent};
}

Unrounded WithBits(Unrounded a, int bits) {
  return WithExponent(a, a.exponent + BitWidth(a.significand) - bits);
}

bool RoundsAwayFromZero(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::kTowardNegative : Rounding::kTowardPositive);
}

}  // namespace

Unrounded Unpack(double value) {
  const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
  const uint64_t binade = std::max<uint64_t>(bits >> 52, 1) - 1;
  return {std::signbit(value), bits - (binade << 52), static_cast<int>(binade) - 1074};
}

// Operands have at most 106 bits, so aligning loses some only where cancellation takes at most one.
Unrounded Sum(Unrounded a, Unrounded b) {
  a = WithBits(a, 126);
  b = WithBits(b, 126);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Uint128 aligned = WithExponent(b, a.exponent).significand;
  a.significand = a.negative == b.negative ? a.significand + aligned : a.significand - aligned;
  return a;
}

Unrounded Product(Unrounded a, Unrounded b) {
  return {a.negative != b.negative, a.significand * b.significand, a.exponent + b.exponent};
}

Unrounded Quotient(Unrounded a, Unrounded b) {
  a = WithBits(a, 127);
  // Long division, in digits so short that the divisor's 53 bits and one of them fit a word.
  const auto divisor = static_cast<uint64_t>(b.significand);
  Uint128 quotient = 0;
  uint64_t remainder = 0;
  for (int shift = 120; shift >= 0; shift -= 10) {
    remainder = remainder << 10 | (static_cast<uint64_t>(a.significand >> shift) & 1023);
    quotient = quotient << 10 | remainder / divisor;
    remainder %= divisor;
  }
  const bool inexact = remainder != 0;
  return {a.negative != b.negative, quotient | (inexact ? 1 : 0), a.exponent - b.exponent};
}

Unrounded SquareRoot(Unrounded a) {
  a = WithBits(a, 127);
  if (a.exponent % 2 != 0) a = WithBits(a, 128);
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 63; bit != 0; bit >>= 1) {
    if (Uint128{root | bit} * (root | bit) <= a.significand) root |= bit;
  }
  const bool inexact = Uint128{root} * root != a.significand;
  return {false, root | (inexact ? 1 : 0), a.exponent / 2};
}

double RoundTo(Unrounded value, Format format, Rounding rounding) {
  const double sign = value.negative ? -1 : 1;
  if (value.significand == 0) return sign * 0;
  const int leading = value.exponent + BitWidth(value.significand) - 1;
  const int last_place = std::max(leading, format.min_exponent()) - format.fraction_bits;

  // Two more bits tell exact, below half, half and above half apart.
  const auto quarters = static_cast<uint64_t>(WithExponent(value, last_place - 2).significand);
  const bool nearest = rounding == Rounding::kNearestEven;
  const bool away = RoundsAwayFromZero(rounding, value.negative);
  const uint64_t bias = nearest ? 1 + (quarters >> 2 & 1) : away ? 3 : 0;
  const double magnitude = std::ldexp(static_cast<double>((quarters + bias) >> 2), last_place);
  if (magnitude <= format.largest()) return sign * magnitude;
  return sign * (nearest || away ? kInfinity : format.largest());
}

}  // namespace spvfold::eval
