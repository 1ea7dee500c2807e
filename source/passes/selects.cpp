#include "passes/selects.h"

#include "analysis/cost.h"

namespace spvfold::passes {
namespace {

using ir::Id;

// Cycles that a select may take from under a branch. A select is arithmetic and a phi is
// not, so each lane of one counts as several.
constexpr uint32_t kSelectBudget = 4;
constexpr uint32_t kSelectLaneCost = 3;

// A branch that is marked Flatten has no budget.
constexpr uint32_t kUnlimited = UINT32_MAX;

bool Spend(uint32_t& budget, uint32_t cost) {
  if (cost > budget) return false;
  if (budget != kUnlimited) budget -= cost;
  return true;
}

bool FitsBudget(const ir::Editor& editor, Id id, uint32_t& budget);

bool CanSpeculate(const ir::Editor& editor, Id id, uint32_t& budget) {
  const ir::Module& module = editor.module();
  const Op op = module[id].op;
  if (op == Op::If) return FitsBudget(editor, id, budget);
  if (budget == kUnlimited) return editor.IsHarmless(id);
  return editor.MaySpeculate(id) && Spend(budget, analysis::WorkOf(module, id).cycles());
}

bool FitsBudget(const ir::Editor& editor, Id id, uint32_t& budget) {
  const ir::Module& module = editor.module();
  const ir::Construct construct = module.construct(id);
  if (module[construct.merge].edges != 2 || module[construct.merge].phis.size == 0 ||
      (module.literal(id, ir::Construct::kLiterals) & SelectionControl::kDontFlatten) != 0) {
    return false;
  }
  for (const Id phi : module.ids(module[construct.merge].phis)) {
    const ir::Type& type = module.type_of(phi);
    const bool ordinary =
        type.numeric && type.shape.columns == 1 && type.shape.kind <= eval::Kind::kFloat;
    // What happens to an invariant value, or to the position, must not depend on what else the arms
    // hold.
    const bool may_be_position =
        module.has_position && !module.position_settled &&
        (!module.knows_feeds || (module[phi].attributes.feeds & ir::Feeds::kPosition) != 0);
    if (!ordinary || may_be_position ||
        module[phi].attributes.has(ir::Attributes::kFeedsInvariant) ||
        !Spend(budget, kSelectLaneCost * type.shape.lanes())) {
      return false;
    }
  }
  for (uint32_t arm = 0; arm < 2; ++arm) {
    const std::span<const Id> nodes = module.ids(module[construct.region(arm)].nodes);
    if (nodes.empty() || (nodes.size() > 16 && budget != kUnlimited) ||
        module.exit(nodes.back()).label != construct.merge)
      return false;
    for (const Id node : nodes.first(nodes.size() - 1)) {
      if (!CanSpeculate(editor, node, budget)) return false;
    }
  }
  return true;
}

}  // namespace

bool CanSelect(const ir::Editor& editor, Id id) {
  const uint32_t control = editor.module().literal(id, ir::Construct::kLiterals);
  uint32_t budget = (control & SelectionControl::kFlatten) != 0 ? kUnlimited : kSelectBudget;
  return FitsBudget(editor, id, budget);
}

}  // namespace spvfold::passes
