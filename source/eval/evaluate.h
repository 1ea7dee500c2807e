// The evaluator: constant operands in, a constant out, with the same bits on every host.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "eval/value.h"
#include "grammar/grammar.h"

namespace spvfold::eval {

// In the order of SPIR-V's FPRoundingMode.
enum class Rounding : uint8_t { kNearestEven, kTowardZero, kTowardPositive, kTowardNegative };

// The execution modes for floats of one width.
struct FloatMode {
  Rounding rounding = Rounding::kNearestEven;
  bool flush_denormals = false;

  constexpr bool operator==(const FloatMode&) const = default;
};

// Index of a float width in per-width arrays.
constexpr int WidthIndex(int width) { return width == 16 ? 0 : width == 32 ? 1 : 2; }

// Everything beside the operands that decides a result.
struct Context {
  std::array<FloatMode, 3> modes{};  // By WidthIndex.
  bool opencl = false;               // A Kernel module.
  bool assume_not_nan = false;       // A NaN made from operands that are not NaN is undefined.
  bool assume_not_inf = false;       // An infinity made from finite operands is undefined.

  // The instruction's decorations.
  std::optional<Rounding> rounding;  // FPRoundingMode.
  bool saturated = false;            // SaturatedConversion, or its counterpart for fp8.
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
};

enum class Outcome : uint8_t {
  kDone,
  kUndefined,    // An undefined result, undefined behaviour, or the device's choice.
  kUncertain,    // The correctly rounded result could not be told.
  kUnsupported,  // The shapes do not fit the opcode, as in an invalid module.
};

// One instruction that the evaluator knows.
struct Operation {
  std::string_view name;  // Its rule's name: unique, in lower case with hyphens.
  Op op;
  // Lane i of the one result depends only on lane i of each vector operand and on the scalar
  // operands, so the operation can be evaluated for one lane, with every shape a scalar.
  bool lanewise;
  // The caller sets the shape of each result. There are two results where the instruction returns a
  // pair, or writes through a pointer: that operand is left out, and what it receives comes second.
  // Literal operands are left out too. A scalar operand of an integer dot product is packed 4x8.
  Outcome (*evaluate)(const Context&, std::span<const Value> operands, std::span<Value> results);
};

// All operations, in a fixed order. Instructions that only move parts of composites (construct,
// extract, insert, shuffle, copy) are not among them.
std::span<const Operation* const> Operations();

// Null for an opcode that the evaluator does not know.
const Operation* FindOperation(Op op);

}  // namespace spvfold::eval
