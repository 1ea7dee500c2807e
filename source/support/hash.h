// Names that follow from contents, and are the same on every host.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spvfold {

// FNV-1a, in 16 digits.
inline std::string HexHash(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

}  // namespace spvfold
