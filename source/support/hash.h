// Names that follow from contents, and are the same on every host.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spvfold {

// In 16 digits. It takes eight bytes at a time, in a fixed order.
inline std::string HexHash(std::string_view bytes) {
  uint64_t hash = bytes.size();
  const auto take = [&](size_t first, size_t count) {
    uint64_t word = 0;
    for (size_t i = 0; i < count; ++i)
      word |= uint64_t{static_cast<unsigned char>(bytes[first + i])} << 8 * i;
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  };
  for (size_t i = 0; i < bytes.size() / 8; ++i) take(8 * i, 8);
  take(bytes.size() / 8 * 8, bytes.size() % 8);
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

}  // namespace spvfold
