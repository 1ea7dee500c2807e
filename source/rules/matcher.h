// Matches the pattern of a statement, and builds its replacement.
#pragma once

#include <array>
#include <vector>

#include "rules/pattern.h"

namespace spvfold::rules {

// What is quick to see of an instruction's operands. A form has the facts that it cannot match
// without, which spares most instructions most rules.
using Facts = uint64_t;
// Of the first three operands, found only for an opcode that has a form which asks.
inline constexpr Facts kFineFacts = 0xfff;
// Of the first two. Rarer facts have higher bits.
inline constexpr Facts kAlways = kFineFacts + 1;
inline constexpr Facts kSameOperands = Facts{1} << 63;
constexpr Facts ConstantAt(uint32_t operand) { return kAlways << 1 << operand; }
constexpr Facts OpcodeAt(uint32_t operand, Op op) {
  return kAlways << 3 << (23 * operand) << static_cast<uint32_t>(op) % 23;
}

inline Facts CoarseFacts(ir::Value inst) {
  const auto of = [&](uint32_t i) {
    return OpcodeAt(i, inst[i].op()) | ConstantAt(i) * inst[i].constant();
  };
  return kAlways | of(0) | of(1) | kSameOperands * (inst[0] == inst[1]);
}
Facts FineFacts(const Builder& builder, ir::Value inst, Facts asked);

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
  uint16_t swapped = 0;  // Term i has bit kMaxTerms - i.
  Facts facts = kAlways;
  uint8_t size = 0;
  std::array<Step, kMaxTerms> steps{};
  std::array<uint8_t, Variable::kCount> places{};
};

// Appends every form of a statement, the written order of operands first.
void AddForms(const Statement& statement, uint16_t rule, ir::Permissions needs,
              std::vector<Form>& forms);

// Whether the instruction, which has the form's opcode, fits the pattern and passes the guard.
bool Matches(const Builder& builder, const Form& form, Match& match);

// The value that replaces a match. None if a matched instruction lacks one of `needs`, or the
// replacement declines or has another type.
ir::Id Substitute(Builder& builder, const Form& form, const Match& match, ir::Permissions needs);

// Integer operands need not have the result's signedness. Any other mismatch gives none.
ir::Id WithType(Builder& builder, ir::Value value, ir::Id type);

}  // namespace spvfold::rules
