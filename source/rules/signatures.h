// The shapes for which each pure instruction is valid, and the shapes that a pattern can have.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "rules/pattern.h"

namespace spvfold::rules {

// In place of a shape's columns, for the structs that some instructions give: two values of that
// shape, or one and its 32-bit exponents.
inline constexpr uint8_t kEqualPair = 0;
inline constexpr uint8_t kExponentPair = UINT8_MAX;
constexpr bool IsPair(eval::Shape shape) {
  return shape.columns == kEqualPair || shape.columns == kExponentPair;
}
eval::Shape PartOfPair(eval::Shape pair, uint32_t index);

// The type of a shape. `is_signed` is for integers.
ir::Id TypeOfShape(ir::Module& module, eval::Shape shape, bool is_signed);

struct Signature {
  enum class Sign : uint8_t { kAny, kUnsigned, kSigned };

  std::vector<eval::Shape> shapes;  // The result's, and then the operands'.
  Sign sign = Sign::kAny;           // Of an integer result.
  uint8_t tied = 0;                 // Bit i: shape i must have the result's signedness.
};

// The instructions that have signatures, from the core and GLSL.std.450.
std::vector<Op> PureInstructions();
// Up to four lanes a column. Those of 32 bits and few lanes come first.
std::span<const Signature> SignaturesOf(Op op);
// Every scalar, vector and matrix among them.
std::span<const eval::Shape> PlainShapes();

// Whether the term's operands and indices fit.
bool Fits(const Term& term, Op op, const Signature& signature);

// A bit for a shape's kind and width.
uint32_t ScalarBit(eval::Shape shape);

// Finds shapes for the terms of a pattern, from those that its variables are known to have.
class Typer {
 public:
  // `scalars` has the ScalarBit of each shape that may occur.
  Typer(const Pattern& pattern, Op chosen, uint32_t scalars = UINT32_MAX)
      : pattern_(pattern), chosen_(chosen), scalars_(scalars) {}

  void Bind(uint8_t variable, eval::Shape shape) {
    variables_[variable] = shape;
    known_.clear();
  }

  Op OpOf(int term) const;
  std::vector<int> OperandsOf(int term) const;
  bool CanBe(int term, eval::Shape shape);
  // For an instruction.
  bool CanHave(int term, const Signature& signature);

 private:
  bool Decide(int index, eval::Shape shape);

  const Pattern& pattern_;
  Op chosen_;
  uint32_t scalars_;
  std::array<std::optional<eval::Shape>, Variable::kCount> variables_;
  std::map<std::pair<int, uint32_t>, bool> known_;
};

}  // namespace spvfold::rules
