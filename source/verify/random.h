// Random numbers as a pure function of what they are for, so both modules draw the same ones
// whatever the order in which they ask.
#pragma once

#include <cstdint>

namespace spvfold::verify {

// Two rounds of multiply and xor-shift, with the constants of SplitMix64.
constexpr uint64_t Mix(uint64_t seed, uint64_t value) {
  uint64_t x = seed + (value + 1) * 0x9E37'79B9'7F4A'7C15;
  x = (x ^ x >> 30) * 0xBF58'476D'1CE4'E5B9;
  x = (x ^ x >> 27) * 0x94D0'49BB'1331'11EB;
  return x ^ x >> 31;
}

// In [0, 1).
constexpr double Fraction(uint64_t random) { return static_cast<double>(random >> 11) * 0x1p-53; }

}  // namespace spvfold::verify
