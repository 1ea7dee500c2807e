// Names that follow from contents, and are the same on every host.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>

namespace spvfold {

// In 16 digits.
inline std::string HexHash(std::string_view bytes) {
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, XXH3_64bits(bytes.data(), bytes.size()));
  return digits;
}

}  // namespace spvfold
