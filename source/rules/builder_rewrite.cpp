// The part of the builder that applies the rule table.

#include <algorithm>

#include "ir/traits.h"
#include "rules/builder.h"
#include "support/limits.h"

namespace spvfold::rules {

using ir::Attributes;
using ir::Id;
using ir::Node;

namespace {

// Rules make instructions that rules see again; this ends a chain of them.
constexpr uint32_t kMaxRuleDepth = 8;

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
      // Analyses and the algebra look for a constant on the right.
      const Id constant = module_.operand(id, 0);
      const Id other = module_.operand(id, 1);
      if (!module_[other].has(Node::kConstant)) {
        module_.set_operand(id, 0, other);
        module_.set_operand(id, 1, constant);
      }
    }
  }
  const Hints triggers = table_.Triggers(op);
  if (triggers == 0) return {};
  const Hints hints = CoarseHints((*this)(id));
  return (hints & triggers) != 0 ? Rewrite(id, hints) : Id{};
}

Id Builder::Rewrite(Id id, Hints hints) {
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
  Match match(module_, id);
  const Hints asked = table_.Asked(op);
  const Hints absent =
      ~((asked & kFineHints) != 0 ? hints | FineHints(*this, match, asked) : hints);
  for (const Form& form : table_.Forms(op)) {
    if ((form.hints & absent) != 0 || (!all_enabled_ && !Admits(form, id))) continue;
    if (const Statement::Function function = form.statement->function) {
      // Most calls are of these, which have nothing to match or absorb.
      Replacing(id);
      replacement = function(*this, match);
      if (replacement) replacement = WithType(*this, (*this)(replacement), match.type_id());
    } else if (Matches(*this, form, match)) {
      replacement = Substitute(*this, form, match, form.needs);
      if (!replacement && form.needs != 0) NoteRefusal(form, match);
    }
    if (replacement) {
      Note(Event::Kind::kFired, form.rule, id);
      break;
    }
  }
  --depth_;
  inherited_ = outer;
  return replacement;
}

bool Builder::Admits(const Form& form, Id id) {
  if (!Enabled(form.rule)) return false;
  if (module_.file_rules_settled || form.statement->file != nullptr || !table_.Waits((*this)(id)))
    return true;
  module_[id].flags |= Node::kDeferred;
  module_.changes |= ir::Changed::kPermissions;
  return false;
}

bool Builder::file_rules_spent() const {
  return module_.file_rule_uses >=
         kBaseFileRuleUses + kFileRuleUsesPerInstruction * uint64_t{module_.code_size};
}

bool Builder::SpendOnFileRule() {
  if (file_rules_spent()) return false;
  ++module_.file_rule_uses;
  return true;
}

void Builder::NoteRefusal(const Form& form, const Match& match) {
  if ((form.needs & ~PermissionsOf(match)) == 0) return;
  const bool permitted = (form.needs & ~PermissionsByModule(match)) == 0;
  if (permitted && !module_.knows_feeds) {
    module_[match].flags |= Node::kDeferred;
    module_.changes |= ir::Changed::kPermissions;
    return;
  }
  // Only the report wants to know whether the rule would have applied, given the permissions.
  if (settings_.log == nullptr) return;
  const Checkpoint checkpoint = Save();
  const bool applies = static_cast<bool>(Substitute(*this, form, match, 0));
  Restore(checkpoint);
  if (applies)
    Note(permitted ? Event::Kind::kSensitive : Event::Kind::kForbidden, form.rule, match);
}

}  // namespace spvfold::rules
