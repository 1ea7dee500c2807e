#include "rules/matcher.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "grammar/families.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "rules/file_rule.h"
#include "rules/lanes.h"

namespace spvfold::rules {
namespace {

using enum Op;
using ir::Id;
using ir::Value;
using Kind = Term::Kind;

// The fine hints of one operand. The first two hold of a constant's first lane.
enum Fine : uint8_t { kZero = 1, kUnit = 2, kDecided = 4, kConstructed = 8 };
constexpr int kFineBits = 4;

bool IsInstruction(const Term& t) {
  return t.kind == Kind::kInstruction || t.kind == Kind::kChosen;
}
bool IsLiteral(const Term& term) { return term.kind >= Kind::kNumber && term.kind <= Kind::kTruth; }

Hints FineHintsNeeded(const Term* term) {
  if (term->kind == Kind::kSplat) return kConstructed;
  if (term[term->kind == Kind::kEach ? 1 : 0].kind == Kind::kTruth) return kDecided;
  if (!IsLiteral(*term)) return 0;
  return term->number == 0 ? kZero : std::abs(term->number) == 1 ? kUnit : 0;
}

uint32_t CommutativeTerms(const Pattern& pattern, Op chosen) {
  uint32_t commutative = 0;
  for (int i = 0; i < pattern.size; ++i) {
    if (pattern.terms[i].arity < 2) continue;
    const Op op = pattern.terms[i].kind == Kind::kChosen ? chosen : pattern.terms[i].op;
    if (ir::HasTrait(op, ir::kCommutative) || op == GlslFma || op == OpFmaKHR)
      commutative |= SwapBit(i);
  }
  return commutative;
}

// Fills in the steps, the places of the variables and the hints.
Form Compile(Form form) {
  const Pattern& pattern = form.statement->pattern;
  uint32_t repeated = 0;
  for (uint8_t i = 1; i < pattern.size; ++i) {
    const Term& term = pattern.terms[i];
    const bool swap = term.operand < 2 && (form.swapped & SwapBit(term.parent)) != 0;
    const auto at = static_cast<uint8_t>(term.operand ^ (swap ? 1 : 0));
    Form::Step& step = form.steps[form.size++];
    step = {term.kind, i, term.parent, at, static_cast<uint16_t>(form.op(term))};
    if (pattern.terms[term.parent].kind == Kind::kEach) step.operand = UINT8_MAX;
    if (const uint8_t first = form.places[term.variable]) {
      step.kind = Kind::kRepeat;
      step.wanted = first;
      repeated |= 1U << first;
      const Form::Step& other = form.steps[first - 1];
      if (term.parent == 0 && other.parent == 0 && at + other.operand == 1)
        form.hints |= kSameOperands;
    } else if (term.variable != 0) {
      form.places[term.variable] = i;
    }
    if (term.parent == 0 && at < 3) form.hints |= FineHintsNeeded(&term) << (kFineBits * at);
    if (term.parent != 0 || at >= 2) continue;
    if (IsInstruction(term)) form.hints |= OpcodeAt(at, form.op(term));
    if (term.kind >= Kind::kConstant && term.kind <= Kind::kExactNumber)
      form.hints |= ConstantAt(at);
  }
  // The steps that can fail come first.
  std::stable_partition(form.steps.begin(), form.steps.begin() + form.size, [&](Form::Step step) {
    return step.kind != Kind::kAny || (repeated >> step.term & 1) != 0;
  });
  return form;
}

bool IsNumber(Value value, const Term& term) {
  if (value.size() != 0) {
    for (uint32_t i = 0; i < value.size(); ++i) {
      if (!IsNumber(value[i], term)) return false;
    }
    return true;
  }
  const uint64_t bits = ScalarBits(value.module(), value);
  const int width = value.shape().width;
  if (value.type().is(eval::Kind::kInt)) {
    return FitsInteger(term.number, width) &&
           bits == (static_cast<int64_t>(term.number) & eval::LowBits(width));
  }
  if (!value.type().is(eval::Kind::kFloat)) return false;
  if (term.kind == Kind::kNumber && term.number == 0) return (bits & eval::LowBits(width - 1)) == 0;
  return bits == eval::FromDouble(term.number, width);
}

bool IsPinned(Value value) { return value.attributes().has(ir::Attributes::kPinned); }

[[gnu::noinline]] bool FitsLiteral(const Builder& b, const Term& term, Value value) {
  if (term.kind != Kind::kTruth) return value.constant() && IsNumber(value, term);
  if (!value.type().is(eval::Kind::kBool)) return false;
  return value.constant() ? SplatBits(value.module(), value) == uint64_t{term.number != 0}
                          : b.Truth(value) == (term.number != 0);
}

Id Literal(Builder& b, const Term& term, Id type) {
  const bool is_float = b.module().type(type).shape.kind >= eval::Kind::kFloat;
  if (is_float && (term.number != 0 || term.kind == Kind::kExactNumber)) {
    return b.Float(type, term.number);
  }
  return b.Splat(type, static_cast<int64_t>(term.number));
}

// Builds the term at `next`, and moves past it. The root has the matched instruction's type. Any
// other instruction takes its type from its last operand that is no literal, as its literals do.
Id Build(Builder& b, const Form& form, const Match& match, int& next) {
  const auto& terms = form.statement->replacement.terms;
  const bool root = next == 0;
  const Term& term = terms[next++];
  if (IsLiteral(term)) return root ? Literal(b, term, match.type_id()) : Id{};
  if (!IsInstruction(term)) return match[Variable{term.variable}];

  std::array<Id, 4> operands{};
  std::array<const Term*, 4> literals{};
  Id type = match.type_id();
  for (int i = 0; i < term.arity; ++i) {
    if (IsLiteral(terms[next])) literals[i] = &terms[next];
    operands[i] = Build(b, form, match, next);
    if (!literals[i] && !operands[i]) return {};
    // Integers of one shape may differ in signedness, and then the result's is used.
    if (!literals[i] && !b(operands[i]).type().is(eval::Kind::kBool)) {
      type = b(operands[i]).shape() == match.shape() ? match.type_id() : b(operands[i]).type_id();
    }
  }
  bool constant = true;
  for (int i = 0; i < term.arity; ++i) {
    if (literals[i]) operands[i] = Literal(b, *literals[i], type);
    if (!operands[i]) return {};
    constant &= b(operands[i]).constant();
  }

  const Op op = form.op(term);
  if (op == OpSelect) return b.Select(operands[0], operands[1], operands[2]);
  if (root) return b.Make(op, match.type_id(), std::span(operands).first(term.arity));
  if (grammar::kTests.Has(op)) {
    type = VectorType(b.module(), BoolType(b.module()), b(operands[0]).shape().rows);
  }
  // Arithmetic on constants that does not fold would be one more instruction, not one less.
  const Id value = b.Make(op, type, std::span(operands).first(term.arity));
  return constant && !b(value).constant() ? Id{} : value;
}

}  // namespace

Id WithType(Builder& b, Value value, Id type) {
  if (value.type_id() == type) return value;
  const ir::Type& wanted = b.module().type(type);
  const bool fits =
      value.type().is(eval::Kind::kInt) && wanted.numeric && value.shape() == wanted.shape;
  return fits ? b.Make(OpBitcast, type, {value}) : Id{};
}

Hints FineHints(const Builder& b, Value inst, Hints asked) {
  Hints hints = 0;
  asked &= kFineHints;
  for (uint32_t i = 0; asked != 0; ++i, asked >>= kFineBits) {
    Value value = inst[i];
    Hints found = 0;
    if (value.constant()) {
      while (value.size() != 0) value = value[0];
      const int width = value.shape().width;
      const uint64_t magnitude = eval::LowBits(width) >> 1;
      const uint64_t bits = ScalarBits(value.module(), value) & magnitude;
      const uint64_t one = width == 32 ? 0x3f800000 : width == 16 ? 0x3c00 : uint64_t{0x3ff} << 52;
      found = kDecided | (bits == 0                                       ? kZero
                          : bits == 1 || bits == magnitude || bits == one ? kUnit
                                                                          : 0);
    } else if (value.is(OpCompositeConstruct) || value.is(OpCompositeConstructReplicateEXT)) {
      found = kDecided | kConstructed;
    }
    if ((asked & ~found & kDecided) != 0 && b.Truth(value)) found = kDecided;
    hints |= found << (kFineBits * i);
  }
  return hints;
}

void AddForms(const Statement& statement, uint16_t rule, ir::Permissions needs,
              std::vector<Form>& forms) {
  const Pattern& pattern = statement.pattern;
  for (size_t choice = 0; choice < pattern.choices.size(); ++choice) {
    if (choice != 0 && pattern.choices[choice] == OpNop) break;
    Form form{&statement, rule, needs, pattern.choices[choice]};
    const uint32_t commutative = CommutativeTerms(pattern, form.chosen);
    do {  // Every subset of those bits.
      forms.push_back(Compile(form));
      form.swapped = (form.swapped - commutative) & commutative;
    } while (form.swapped != 0);
  }
}

size_t CountForms(const Pattern& pattern) {
  size_t count = 0;
  for (const Op chosen : pattern.choices) {
    if (count == 0 || chosen != OpNop)
      count += size_t{1} << std::popcount(CommutativeTerms(pattern, chosen));
  }
  return count;
}

bool Matches(const Builder& b, const Form& form, Match& match) {
  const ir::Module& module = match.module();
  match.terms[0] = match;
  for (const Form::Step& step : std::span(form.steps.data(), form.size)) {
    Value value(module, module.operand(match.terms[step.parent], step.operand));
    if (step.operand == UINT8_MAX) [[unlikely]] {  // Under Each.
      value = b(match.terms[step.parent]);
      if (!IsPinned(value) && SplatScalar(value)) value = value[0];
    }
    match.terms[step.term] = value;
    const Kind kind = step.kind;
    if (kind == Kind::kAny || kind == Kind::kEach) {
      if (!value.id()) return false;
    } else if (kind == Kind::kInstruction || kind == Kind::kChosen) {
      if (!value.is(static_cast<Op>(step.wanted)) || IsPinned(value)) return false;
    } else if (kind == Kind::kConstant) {
      if (!value.constant()) return false;
    } else if (kind == Kind::kRepeat) {
      if (value.id() != match.terms[step.wanted]) return false;
    } else if (kind == Kind::kSplat) {
      if (IsPinned(value) || !SplatScalar(value)) return false;
    } else if (!FitsLiteral(b, form.statement->pattern.terms[step.term], value)) {
      return false;
    }
  }
  match.places = form.places.data();
  return form.statement->guard == nullptr || form.statement->guard(match);
}

Id Substitute(Builder& b, const Form& form, const Match& match, ir::Permissions needs) {
  const Statement& statement = *form.statement;
  if (needs != 0 && (needs & ~b.PermissionsOf(match)) != 0) return {};
  b.Replacing(match, needs);
  for (int i = 1; i < statement.pattern.size; ++i) {
    const Term& term = statement.pattern.terms[i];
    if (!IsInstruction(term) || term.arity == 0) continue;
    // These have no precision to pass on, and absorbing one would only lose RelaxedPrecision.
    const Op op = form.op(term);
    const bool moves = op == OpLogicalNot || (ir::HasTrait(op, ir::kMove) && op != OpBitcast);
    if ((needs != 0 || !moves) && !b.Absorb(match.terms[i])) return {};
  }
  int next = 0;
  const Id value = statement.function != nullptr  ? statement.function(b, match)
                   : statement.compute != nullptr ? statement.compute(b, match)
                   : statement.file != nullptr    ? BuildFileRule(b, form, match)
                                                  : Build(b, form, match, next);
  return value ? WithType(b, b(value), match.type_id()) : Id{};
}

}  // namespace spvfold::rules
