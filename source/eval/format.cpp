#include "eval/format.h"

#include <algorithm>

#include "eval/arithmetic.h"

namespace spvfold::eval {
namespace {

double DecodeMagnitude(uint64_t bits, Format format) {
  if (format.has_infinity && bits == format.exponent_mask()) return kInfinity;
  if (bits > format.exponent_mask() && (format.has_infinity || bits == format.canonical_nan())) {
    return kNan;
  }
  // The denormals have the spacing of the first binade.
  const uint64_t binade = std::max<uint64_t>(bits >> format.fraction_bits, 1) - 1;
  const uint64_t significand = bits - (binade << format.fraction_bits);
  return static_cast<double>(significand) *
         PowerOfTwo(format.min_exponent() + static_cast<int>(binade) - format.fraction_bits);
}

}  // namespace

double DecodeNarrow(uint64_t bits, Format format) {
  const double magnitude = DecodeMagnitude(bits & (format.sign_bit() - 1), format);
  return (bits & format.sign_bit()) != 0 ? -magnitude : magnitude;
}

uint64_t EncodeNarrow(double value, Format format) {
  const uint64_t sign = std::signbit(value) ? format.sign_bit() : 0;
  if (std::isinf(value)) {
    return format.has_infinity ? sign | format.exponent_mask() : format.canonical_nan();
  }
  const double magnitude = std::fabs(value);
  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1023,
                                format.min_exponent());
  const auto significand =
      static_cast<uint64_t>(magnitude * PowerOfTwo(format.fraction_bits - exponent));
  const auto binade = static_cast<uint64_t>(exponent - format.min_exponent());
  return sign | ((binade << format.fraction_bits) + significand);
}

double ToDouble(uint64_t bits, int width) { return Decode(bits, IeeeFormat(width)); }

uint64_t FromDouble(double value, int width) {
  const Float fp(IeeeFormat(width));
  return fp.Encode(fp.Round(value));
}

}  // namespace spvfold::eval
