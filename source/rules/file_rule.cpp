#include "rules/file_rule.h"

#include <algorithm>

#include "grammar/families.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "rules/builder.h"

namespace spvfold::rules {
namespace {

bool IsInstructionTerm(const Term& term) {
  return term.kind == Term::Kind::kInstruction || term.kind == Term::Kind::kChosen;
}

bool IsPlain(const ir::Type& type) {
  return type.numeric && !type.storage_only && type.shape.kind <= eval::Kind::kFloat &&
         type.shape.rows <= 4;
}

// Of an instruction, it takes the indices that the term has and no other operand.
bool IsAsWritten(const Term& term, ir::Value value) {
  constexpr unsigned kChangeMeaning =
      ir::Attributes::kHasRounding | ir::Attributes::kSaturated | ir::Attributes::kSaturatedFloat8;
  if (!IsInstructionTerm(term)) return IsPlain(value.type());
  const std::span<const Signature> signatures = SignaturesOf(value.op());
  const bool pair = IsPair(signatures[0].shapes[0]);
  return (pair || IsPlain(value.type())) && value.size() == term.arity &&
         !value.attributes().has(kChangeMeaning) &&
         std::ranges::equal(value.module().literals(value), term.Indices()) &&
         (value.is(Op::OpBitcast)
              ? std::ranges::any_of(signatures,
                                    [&](const Signature& known) {
                                      return known.shapes[0] == value.shape() &&
                                             known.shapes[1] == value[0].shape();
                                    })
              : true);
}

bool HasInstructions(const ir::Module& module, const Form& form) {
  const Pattern& replacement = form.statement->replacement;
  return std::ranges::all_of(
      std::span(replacement.terms).first(replacement.size), [&](const Term& term) {
        const Op op = form.op(term);
        if (grammar::IsExtended(op)) return static_cast<bool>(module.glsl_import);
        const bool for_shaders = grammar::kBitFieldOperations.Has(op) ||
                                 op == Op::OpQuantizeToF16 || grammar::kLinearAlgebra.Has(op);
        return !module.is_kernel || !for_shaders || op == Op::OpDot;
      });
}

bool MayApproximate(const Builder& b, const FileRule& rule, const Match& match) {
  // Once ours have relied on the pattern's range, it is too late.
  const ir::Attributes attributes = match.attributes();
  if (b.module().file_rules_settled || attributes.has(ir::Attributes::kApart) ||
      (attributes.feeds & ir::Feeds::kPosition) != 0)
    return false;
  for (uint8_t i = 1; i < Variable::kCount; ++i) {
    if (!rule.ranges[i]) continue;
    const ir::Value value = match[Variable{i}];
    if (!value.type().is(eval::Kind::kFloat)) return false;
    const auto nearest = [width = value.shape().width](double bound) {
      return eval::ToDouble(eval::FromDouble(bound, width), width);
    };
    for (int lane = 0; lane < value.shape().lanes(); ++lane) {
      const analysis::FloatRange range = b.ranges().Float(value, lane);
      if (range.low < nearest(rule.ranges[i]->low) || range.high > nearest(rule.ranges[i]->high))
        return false;
    }
  }
  return true;
}

// What is known never to be negative, positive or zero stays so.
bool KeepsSigns(const Builder& b, FileRule::Turns turns, ir::Value old, ir::Id replacement) {
  if (!turns.negative && !turns.positive && !turns.zero) return true;
  for (int lane = 0; lane < old.shape().lanes(); ++lane) {
    const analysis::FloatRange was = b.ranges().Float(old, lane);
    const analysis::FloatRange is = b.ranges().Float(replacement, lane);
    if ((turns.negative && was.low >= 0 && is.low < 0) ||
        (turns.positive && was.high <= 0 && is.high > 0) ||
        (turns.zero && (was.low > 0 || was.high < 0) && is.low <= 0 && is.high >= 0))
      return false;
  }
  return true;
}

class Replacement {
 public:
  Replacement(Builder& builder, const Form& form, const Match& match, Typer& typer)
      : b_(builder), terms_(form.statement->replacement.terms), match_(match), typer_(typer) {}

  // The term must be able to have the shape. An integer is signed as asked, where that is free.
  ir::Id Build(int index, eval::Shape shape, bool is_signed) {
    const Term& term = terms_[index];
    if (term.variable != 0) return match_[Variable{term.variable}];
    if (IsInstructionTerm(term)) return Instruction(index, shape, is_signed);
    if (term.arity == 0) {
      const ir::Id type = Type(shape, is_signed);
      return shape.kind == eval::Kind::kFloat
                 ? b_.Float(type, term.number)
                 : b_.Splat(type, static_cast<int64_t>(term.number) & eval::LowBits(shape.width));
    }
    if (term.kind == Term::Kind::kEach && typer_.CanBe(index + 1, shape))
      return Build(index + 1, shape, is_signed);
    const ir::Id lane = Build(index + 1, shape.scalar(), is_signed);
    if (!lane) return {};
    return b_.Make(Op::OpCompositeConstruct,
                   VectorType(b_.module(), b_(lane).type_id(), shape.rows),
                   std::vector(shape.rows, lane));
  }

 private:
  ir::Id Type(eval::Shape shape, bool is_signed) {
    return TypeOfShape(b_.module(), shape, is_signed && !b_.module().is_kernel);
  }

  ir::Id Instruction(int index, eval::Shape shape, bool is_signed) {
    const Op op = typer_.OpOf(index);
    const Signature& signature = *std::ranges::find_if(SignaturesOf(op), [&](const Signature& one) {
      return one.shapes[0] == shape && typer_.CanHave(index, one);
    });
    if (signature.sign != Signature::Sign::kAny)
      is_signed = signature.sign == Signature::Sign::kSigned;
    std::vector<ir::Id> operands;
    for (const int operand : typer_.OperandsOf(index)) {
      const size_t slot = operands.size() + 1;
      const eval::Shape own = signature.shapes[slot];
      ir::Id value = Build(operand, own, is_signed);
      if (value && IsPair(own)) {
        is_signed =
            b_.module()
                .type(PartType(b_.module(), b_(value).type_id(), terms_[index].Indices()[0]))
                .is_signed;
      } else if (value && (signature.tied >> slot & 1) != 0) {
        value = WithType(b_, b_(value), Type(own, is_signed));
      }
      if (!value) return {};
      operands.push_back(value);
    }
    const ir::Id type = Type(shape, is_signed);
    if (op == Op::OpBitcast && b_(operands[0]).type_id() == type) return operands[0];
    if (op == Op::OpSelect) return b_.Select(operands[0], operands[1], operands[2]);
    return b_.Make(op, type, operands, terms_[index].Indices());
  }

  Builder& b_;
  std::span<const Term> terms_;
  const Match& match_;
  Typer& typer_;
};

}  // namespace

std::optional<Typer> TypeReplacement(const Form& form, const Match& match) {
  const Statement& statement = *form.statement;
  uint32_t scalars = 0;
  for (int i = 0; i < statement.pattern.size; ++i) {
    const ir::Value value(match.module(), match.terms[i]);
    if (!IsAsWritten(statement.pattern.terms[i], value)) return std::nullopt;
    if (value.type().numeric) scalars |= ScalarBit(value.shape());
  }
  if ((scalars & ~statement.file->scalars) != 0) return std::nullopt;
  // Any other width might need a capability.
  scalars |= ScalarBit({eval::Kind::kInt, 32}) | ScalarBit({eval::Kind::kFloat, 32});
  std::optional<Typer> typer(std::in_place, statement.replacement, form.chosen, scalars);
  const auto count = static_cast<uint8_t>(statement.file->variables.size());
  for (uint8_t i = 1; i < count; ++i) {
    if (!match[Variable{i}].type().numeric) return std::nullopt;
    typer->Bind(i, match[Variable{i}].shape());
  }
  return typer;
}

ir::Id BuildFileRule(Builder& b, const Form& form, const Match& match) {
  const FileRule& rule = *form.statement->file;
  std::optional<Typer> typer = TypeReplacement(form, match);
  if (!typer || !typer->CanBe(0, match.shape()) || !HasInstructions(b.module(), form) ||
      (rule.within && !MayApproximate(b, rule, match)) || !b.SpendOnFileRule())
    return {};
  const ir::Id value =
      Replacement(b, form, match, *typer).Build(0, match.shape(), match.type().is_signed);
  b.module().changes |= ir::Changed::kUses;
  return value && KeepsSigns(b, rule.turns, match, value) ? value : ir::Id();
}

}  // namespace spvfold::rules
