// Matches the pattern of a statement, and builds its replacement.
#pragma once

#include <array>
#include <vector>

#include "rules/pattern.h"

namespace spvfold::rules {

// What is quick to see of an instruction's operands. A form has the hints that it cannot match
// without, which spares most instructions most rules.
using Hints = uint64_t;
// Of the first three operands, found only for an opcode that has a form which asks.
inline constexpr Hints kFineHints = 0xfff;
// Of the first two. Rarer hints have higher bits.
inline constexpr Hints kAlways = kFineHints + 1;
inline constexpr Hints kSameOperands = Hints{1} << 63;
constexpr Hints ConstantAt(uint32_t operand) { return kAlways << 1 << operand; }

// A Bloom filter with one hash for the opcode of each of the two. Opcodes that share a bit cost
// only a match that fails.
struct OpcodeFilter {
  static constexpr uint32_t kBits = 23;  // A prime, so that opcodes which come in pairs spread.
  static constexpr Hints kFirstBit = ConstantAt(2);
};

constexpr Hints OpcodeAt(uint32_t operand, Op op) {
  const uint32_t bit = static_cast<uint32_t>(op) % OpcodeFilter::kBits;
  return OpcodeFilter::kFirstBit << (OpcodeFilter::kBits * operand + bit);
}

inline Hints CoarseHints(ir::Value inst) {
  const auto of = [&](uint32_t i) {
    return OpcodeAt(i, inst[i].op()) | ConstantAt(i) * inst[i].constant();
  };
  return kAlways | of(0) | of(1) | kSameOperands * (inst[0] == inst[1]);
}
Hints FineHints(const Builder& builder, ir::Value inst, Hints asked);

constexpr uint32_t SwapBit(int term) { return 1U << (kMaxPatternTerms - 1 - term); }

// A statement with one opcode for its AnyOf, and one order for each commutative instruction.
struct Form {
  // Finds the value of one term and tests it.
  struct Step {
    Term::Kind kind;
    uint8_t term;
    uint8_t parent;
    uint8_t operand;
    uint16_t wanted;  // The opcode, or the term that it repeats.
  };

  Op op(const Term& term) const { return term.kind == Term::Kind::kChosen ? chosen : term.op; }
  Op root() const { return op(statement->pattern.terms[0]); }

  const Statement* statement;
  uint16_t rule;
  ir::Permissions needs;
  Op chosen;
  uint32_t swapped = 0;  // The SwapBit of each term whose first two operands are.
  Hints hints = kAlways;
  uint8_t size = 0;
  std::array<Step, kMaxPatternTerms> steps{};
  std::array<uint8_t, Variable::kCount> places{};
};

// Appends every form of a statement, the written order of operands first.
void AddForms(const Statement& statement, uint16_t rule, ir::Permissions needs,
              std::vector<Form>& forms);

size_t CountForms(const Pattern& pattern);

// Whether the instruction, which has the form's opcode, fits the pattern and passes the guard.
bool Matches(const Builder& builder, const Form& form, Match& match);

// The value that replaces a match. None if a matched instruction lacks one of `needs`, or the
// replacement declines or has another type.
ir::Id Substitute(Builder& builder, const Form& form, const Match& match, ir::Permissions needs);

// Integer operands need not have the result's signedness. Any other mismatch gives none.
ir::Id WithType(Builder& builder, ir::Value value, ir::Id type);

}  // namespace spvfold::rules
