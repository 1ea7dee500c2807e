// A rewrite as constant data: a pattern, its replacement and a guard. notation.h has the words to
// write one with, and matcher.h applies it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/value.h"

namespace spvfold::rules {

class Builder;
struct FileRule;

inline constexpr int kMaxPatternTerms = 32;
using Opcodes = std::array<Op, 16>;  // Up to the first OpNop.

// Names a value. Where it stands twice in a pattern, the two values must be the same.
struct Variable {
  static constexpr int kCount = 17;

  uint8_t index = 0;  // From 1.
  bool constant = false;
};

struct Term {
  enum class Kind : uint8_t {
    kAny,
    kConstant,
    kNumber,       // In every lane. A 0 of floats has either sign.
    kExactNumber,  // A 0 has the sign of `number`.
    kTruth,        // A boolean that is constant, or known from the branches that lead here.
    kInstruction,
    kChosen,  // An instruction with the opcode that was chosen from Pattern::choices.
    kSplat,   // A vector with its operand in every lane.
    kEach,    // That, or the operand itself.
    kRepeat,  // Only in a Form: a variable that has its value already.
  };

  // The literal operands of an instruction that moves parts. Only a file's rules have them.
  void AddIndex(uint32_t index) { number = number * 16 + index + 1; }
  std::vector<uint32_t> Indices() const {
    std::vector<uint32_t> indices;
    for (auto packed = static_cast<uint32_t>(number); packed != 0; packed /= 16)
      indices.insert(indices.begin(), packed % 16 - 1);
    return indices;
  }

  Kind kind = Kind::kAny;
  uint8_t variable = 0;
  uint8_t arity = 0;
  uint8_t parent = 0;
  uint8_t operand = 0;  // Which of its parent's it is.
  Op op = Op::OpNop;
  double number = 0;  // It stands for the nearest float of any width.
};

// Whether an integer of the width, signed or not, can be that.
constexpr bool FitsInteger(double number, int width) {
  const auto half = static_cast<double>(uint64_t{1} << (width == 64 ? 62 : width - 1));
  return number >= -half && number < 2 * half &&
         number == static_cast<double>(static_cast<int64_t>(number));
}

// A tree in prefix order. One that is too large does not compile.
struct Pattern {
  constexpr Pattern() = default;
  constexpr explicit Pattern(Term term) : terms{term}, size(1) {}
  constexpr Pattern(double number) : Pattern(Term{.kind = Term::Kind::kNumber, .number = number}) {}
  constexpr Pattern(Variable v)
      : Pattern(Term{v.constant ? Term::Kind::kConstant : Term::Kind::kAny, v.index}) {}

  // Adds operands to the root. Any further ones that an instruction has may be anything.
  template <typename... Rest>
  constexpr Pattern operator()(const Pattern& next, const Rest&... rest) const {
    Pattern whole = *this;
    for (int i = 0; i < next.size; ++i) {
      Term& term = whole.terms[whole.size++] = next.terms[i];
      if (i == 0) term.operand = whole.terms[0].arity++;
      if (i != 0) term.parent += size;
    }
    if (choices[0] == Op::OpNop) whole.choices = next.choices;
    return whole(rest...);
  }
  constexpr Pattern operator()() const { return *this; }

  std::array<Term, kMaxPatternTerms> terms{};
  uint8_t size = 0;
  Opcodes choices{};
};

// The instruction that a pattern matched, and the values of its variables.
struct Match : ir::Value {
  Match(const ir::Module& module, ir::Id id) : Value(module, id) {}
  ir::Value operator[](Variable v) const { return {module(), terms[places[v.index]]}; }

  // So that it is not cleared: most instructions get a Match, and few a term.
  union {
    std::array<ir::Id, kMaxPatternTerms> terms;
  };
  const uint8_t* places = nullptr;  // The term of each variable.
};

struct Statement {
  // These two give the instruction's replacement, or none to decline.
  using Compute = ir::Id (*)(Builder&, const Match&);
  using Function = ir::Id (*)(Builder&, ir::Value instruction);

  constexpr Statement When(bool (*condition)(const Match&)) const {
    Statement guarded = *this;
    guarded.guard = condition;
    return guarded;
  }

  // Without a name, it belongs to the rule of the statement before it.
  std::string_view name;
  std::string_view summary;
  ir::Permissions needs = 0;
  Pattern pattern;
  bool (*guard)(const Match&) = nullptr;
  // One of these three.
  Pattern replacement;
  Compute compute = nullptr;
  Function function = nullptr;

  const FileRule* file = nullptr;  // Whose statement it is, unless it is one of ours.
};

}  // namespace spvfold::rules
