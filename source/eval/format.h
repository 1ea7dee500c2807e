// The encodings of floats. A double holds every value of every format exactly.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "eval/value.h"

namespace spvfold::eval {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// 2^exponent, for an exponent from -1022 to 1023.
constexpr double PowerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

struct Format {
  int width;
  int fraction_bits;
  bool has_infinity = true;  // E4M3 spends its top exponent on numbers, but for one NaN.

  constexpr int bias() const { return (1 << (width - fraction_bits - 2)) - 1; }
  constexpr int min_exponent() const { return 1 - bias(); }
  constexpr uint64_t sign_bit() const { return uint64_t{1} << (width - 1); }
  constexpr uint64_t exponent_mask() const { return (sign_bit() - 1) & ~LowBits(fraction_bits); }
  constexpr double smallest_normal() const { return PowerOfTwo(min_exponent()); }
  constexpr double largest() const {
    return has_infinity ? (2 - PowerOfTwo(-fraction_bits)) * PowerOfTwo(bias())
                        : (2 - PowerOfTwo(1 - fraction_bits)) * PowerOfTwo(bias() + 1);
  }
  // The only NaN that arithmetic makes. CPUs disagree on the sign and payload of theirs.
  constexpr uint64_t canonical_nan() const {
    return has_infinity ? exponent_mask() | uint64_t{1} << (fraction_bits - 1) : sign_bit() - 1;
  }
};

inline constexpr Format kHalf{16, 10};
inline constexpr Format kSingle{32, 23};
inline constexpr Format kDouble{64, 52};

constexpr Format IeeeFormat(int width) {
  return width == 16 ? kHalf : width == 32 ? kSingle : kDouble;
}

constexpr Format FormatOf(Shape shape) {
  switch (shape.kind) {
    case Kind::kBFloat16:
      return {16, 7};
    case Kind::kFloat8E4M3:
      return {8, 3, false};
    case Kind::kFloat8E5M2:
      return {8, 2};
    default:
      return IeeeFormat(shape.width);
  }
}

double DecodeNarrow(uint64_t bits, Format format);
uint64_t EncodeNarrow(double value, Format format);

inline double Decode(uint64_t bits, Format format) {
  if (format.width == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return format.width == 64 ? std::bit_cast<double>(bits) : DecodeNarrow(bits, format);
}

// `value` is one that the format holds, an infinity or a NaN.
inline uint64_t Encode(double value, Format format) {
  if (std::isnan(value)) return format.canonical_nan();
  if (format.width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return format.width == 64 ? std::bit_cast<uint64_t>(value) : EncodeNarrow(value, format);
}

}  // namespace spvfold::eval
