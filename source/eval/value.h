// Constant scalars, vectors and matrices, as raw bits.
#pragma once

#include <array>
#include <cstdint>

namespace spvfold::eval {

// Integers have no signedness here: every operation takes that from its opcode.
enum class Kind : uint8_t { kBool, kInt, kFloat, kBFloat16, kFloat8E4M3, kFloat8E5M2 };

inline constexpr int kMaxLanes = 16;

struct Shape {
  Kind kind = Kind::kBool;
  uint8_t width = 1;  // Bits in a lane; 1 for a bool.
  uint8_t rows = 1;   // A vector is one column.
  uint8_t columns = 1;

  constexpr int lanes() const { return rows * columns; }
  constexpr Shape scalar() const { return {kind, width, 1, 1}; }
  constexpr bool operator==(const Shape&) const = default;
};

// Lanes are column-major and zero-extended. Those past shape.lanes() are unspecified.
struct Value {
  Shape shape;
  std::array<uint64_t, kMaxLanes> lanes;
};

constexpr uint64_t LowBits(int width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}

constexpr int64_t SignExtend(uint64_t bits, int width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// The exact value of an IEEE float of 16, 32 or 64 bits.
double ToDouble(uint64_t bits, int width);

// The nearest IEEE float of 16, 32 or 64 bits, ties to even.
uint64_t FromDouble(double value, int width);

}  // namespace spvfold::eval
