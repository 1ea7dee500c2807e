// The part of the builder that applies the rule table.

#include <algorithm>
#include <array>

#include "ir/traits.h"
#include "rules/builder.h"

namespace spvfold::rules {

using ir::Attributes;
using ir::Id;
using ir::Node;

namespace {

// Rules make instructions that rules see again; this ends a chain of them.
constexpr uint32_t kMaxRuleDepth = 8;

// The bits of Rule::When that an operand gives by its opcode. The last entry is for all the rest.
constexpr auto kOperandTraits = [] {
  std::array<uint8_t, 256> traits{};
  const auto set = [&](Op a, Op b, Rule::When when) {
    traits[static_cast<size_t>(a)] = traits[static_cast<size_t>(b)] = when;
  };
  set(Op::OpIAdd, Op::OpISub, Rule::kOfSum);
  set(Op::OpSNegate, Op::OpFNegate, Rule::kOfNegation);
  set(Op::OpAccessChain, Op::OpInBoundsAccessChain, Rule::kOfChain);
  return traits;
}();

// The bits of Rule::When that the instruction meets.
uint8_t OperandTraits(const ir::Module& module, Id id) {
  const Id first = module.operand(id, 0);
  const Id second = module.operand(id, 1);
  const auto of = [&](const Node& operand) {
    return kOperandTraits[std::min(static_cast<size_t>(operand.op), kOperandTraits.size() - 1)] |
           Rule::kConstant * operand.has(Node::kConstant) |
           Rule::kNested * (operand.op == module[id].op);
  };
  return Rule::kAlways | of(module[first]) | of(module[second]) | Rule::kSame * (first == second) |
         Rule::kUnary * !second;
}

}  // namespace

Id Builder::Add(Id id) {
  const Id replacement = Simplify(id);
  if (!replacement) return Reuse(id);
  const Id value = KeepNonUniform(id, replacement);
  Drop(id);
  return value;
}

inline Id Builder::Simplify(Id id) {
  const Op op = module_[id].op;
  if (module_[module_.operand(id, 0)].has(Node::kConstant)) {
    if (const Id constant = FoldConstants(id)) return constant;
    if (ir::HasTrait(op, ir::kCommutative) && module_[id].id_count == 2) {
      // Rules look for a constant on the right.
      const Id constant = module_.operand(id, 0);
      const Id other = module_.operand(id, 1);
      if (!module_[other].has(Node::kConstant)) {
        module_.set_operand(id, 0, other);
        module_.set_operand(id, 1, constant);
      }
    }
  }
  const uint8_t traits = OperandTraits(module_, id);
  return (traits & table_.When(op)) != 0 ? Rewrite(id, traits) : Id{};
}

Id Builder::Rewrite(Id id, uint8_t traits) {
  const Op op = module_[id].op;
  if (depth_ == kMaxRuleDepth) {
    module_[id].flags |= Node::kChanged;
    return {};
  }
  if (!ir::HasTrait(op, ir::kMove) && !module_.type_of(id).numeric) return {};
  const auto sealed = [&](uint32_t word) {
    return module_[Id{word}].attributes.has(Attributes::kSealed);
  };
  if (module_[id].attributes.has(Attributes::kPinned) ||
      (module_.has_sealed && std::ranges::any_of(module_.operand_words(id), sealed))) {
    return {};
  }
  const Inheritance outer = inherited_;
  ++depth_;
  Id replacement;
  std::optional<ir::Permissions> permissions;
  for (const Table::Rewrite& rule : table_.Rewrites(op)) {
    if ((rule.when & traits) == 0 || !Enabled(rule.id)) continue;
    Replacing(id, rule.needs);
    if (rule.needs != 0 && !permissions) permissions = PermissionsOf(id);
    if (rule.needs != 0 && (rule.needs & ~*permissions) != 0) {
      if (settings_.log != nullptr) NoteIfMatching(rule.id, id);
      continue;
    }
    const Id found = rule.apply(*this, (*this)(id));
    replacement = found ? WithType(found, module_[id].type) : Id{};
    if (replacement) {
      Note(Event::Kind::kFired, rule.id, id);
      break;
    }
  }
  --depth_;
  inherited_ = outer;
  return replacement;
}

// Only the report wants to know whether a forbidden rule would have matched.
void Builder::NoteIfMatching(RuleId rule, Id id) {
  inherited_.needs = 0;
  const Checkpoint checkpoint = Save();
  const bool matched = static_cast<bool>(table_[rule].apply(*this, (*this)(id)));
  Restore(checkpoint);
  if (matched) Note(Event::Kind::kForbidden, rule, id);
}

// Integer operands need not have the result's signedness. Any other mismatch gives none.
Id Builder::WithType(Id value, Id type) {
  if (module_[value].type == type) return value;
  const ir::Type& found = module_.type_of(value);
  const bool fits = found.is(eval::Kind::kInt) && module_.type(type).numeric &&
                    found.shape == module_.type(type).shape;
  return fits ? Make(Op::OpBitcast, type, {value}) : Id{};
}

}  // namespace spvfold::rules
