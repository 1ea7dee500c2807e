#include "verify/difference.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace spvfold::verify {
namespace {

// An unsigned number that grows with the value.
uint64_t Ordinal(Scalar scalar, uint64_t bits) {
  const uint64_t sign = uint64_t{1} << (scalar.width - 1);
  if (scalar.is_float()) return bits & sign ? sign - (bits & (sign - 1)) : sign + bits;
  return scalar.is_signed ? bits ^ sign : bits;
}

double ToNumber(Scalar scalar, uint64_t bits) {
  if (scalar.is_float()) return eval::ToDouble(bits, scalar.width);
  return scalar.is_signed ? static_cast<double>(eval::SignExtend(bits, scalar.width))
                          : static_cast<double>(bits);
}

}  // namespace

Difference Measure(Scalar scalar, uint64_t a, uint64_t b) {
  if (a == b) return {};
  const double x = ToNumber(scalar, a);
  const double y = ToNumber(scalar, b);
  if (std::isnan(x) && std::isnan(y)) return {};
  const uint64_t ulp = std::max(Ordinal(scalar, a), Ordinal(scalar, b)) -
                       std::min(Ordinal(scalar, a), Ordinal(scalar, b));
  if (!std::isfinite(x) || !std::isfinite(y)) return {INFINITY, INFINITY, ulp};
  const double absolute = scalar.is_float() ? std::fabs(x - y) : static_cast<double>(ulp);
  return {absolute, absolute == 0 ? 0 : absolute / std::max(std::fabs(x), std::fabs(y)), ulp};
}

bool Agree(Scalar scalar, uint64_t a, uint64_t b, const Options& options, double factor) {
  if (a == b) return true;
  if (!scalar.is_float()) return false;
  const double x = ToNumber(scalar, a);
  const double y = ToNumber(scalar, b);
  if (std::isnan(x) && std::isnan(y)) return true;
  if (options.exact() || !std::isfinite(x) || !std::isfinite(y)) return false;
  // No tolerance can ask more of a half than two units in its last place.
  const double relative = std::max(options.relative_tolerance, scalar.width == 16 ? 0x1p-9 : 0);
  const double bound = options.absolute_tolerance + relative * std::max(std::fabs(x), std::fabs(y));
  return std::fabs(x - y) <= factor * bound;
}

bool IsFinite(Scalar scalar, Bits value) {
  return value && std::isfinite(ToNumber(scalar, *value));
}

bool IsNaN(Scalar scalar, uint64_t bits) { return std::isnan(ToNumber(scalar, bits)); }

bool NearlyOverflows(Scalar scalar, uint64_t bits) {
  const double large = scalar.width == 16 ? 0x1p14 : scalar.width == 32 ? 0x1p100 : 0x1p996;
  return scalar.is_float() && std::fabs(ToNumber(scalar, bits)) >= large;
}

std::string Format(Scalar scalar, Bits value) {
  if (!value) return "undefined";
  if (scalar.kind == eval::Kind::kBool) return *value != 0 ? "true" : "false";
  char text[32];
  if (scalar.is_address) {
    std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(*value));
    return text;
  }
  if (!scalar.is_float()) {
    return scalar.is_signed ? std::to_string(eval::SignExtend(*value, scalar.width))
                            : std::to_string(*value);
  }
  const int digits = scalar.width == 16 ? 5 : scalar.width == 32 ? 9 : 17;
  std::snprintf(text, sizeof text, "%.*g", digits, ToNumber(scalar, *value));
  return text;
}

}  // namespace spvfold::verify
