#include "passes/pipeline.h"

#include <algorithm>
#include <utility>

#include "algebra/algebra.h"
#include "analysis/strict.h"
#include "passes/globals.h"
#include "passes/hoist.h"
#include "passes/lower_exits.h"
#include "passes/sweep.h"
#include "passes/tidy.h"
#include "simplify/walk.h"

namespace spvfold::passes {
namespace {

using simplify::Stage;
using simplify::Walked;

// Walks that lowering, or tidying, may ask for.
constexpr int kMaxExtraWalks = 4;

// Leaves functions that can be written, or says that it cannot.
std::optional<Walked> Round(rules::Builder& builder, Stage stage) {
  for (int extra = 0; extra <= kMaxExtraWalks; ++extra) {
    Walked walked = Walk(builder, extra == 0 ? stage : Stage::kFollowUp);
    Sweep(builder.module());
    const Lowered lowered = walked.made_scopes ? LowerExits(builder.module()) : Lowered::kDirectly;
    if (lowered == Lowered::kDirectly) return walked;
    if (lowered != Lowered::kWithVariables) break;
  }
  return std::nullopt;
}

bool HasBlocks(const ir::Module& module) {
  return std::ranges::any_of(module.functions, [](const ir::Function& function) {
    return function.live && function.body && !function.structured;
  });
}

// Follows up on the passes after the first walk. Another walk seldom has anything to do.
bool Settle(rules::Builder& builder, const Walked& walked, bool rewritten) {
  ir::Module& module = builder.module();
  Tidied tidied = Tidy(builder, walked.controls);
  // How far an invariant value folds must not depend on what else asks for a walk.
  bool walks = tidied.made_constants || tidied.left_variables || module.has_strict ||
               (rewritten && HasBlocks(module));
  tidied.left_dead_code |= rewritten;
  for (int extra = 0; walks; ++extra) {
    const std::optional<Walked> again = Round(builder, Stage::kFollowUp);
    if (!again || extra == kMaxExtraWalks) return again.has_value();
    tidied = Tidy(builder, again->controls);
    walks = tidied.made_constants;
  }
  if (tidied.left_dead_code) Sweep(module);
  return true;
}

}  // namespace

void Prepare(rules::Builder& builder) {
  DeclareGlobals(builder);
  analysis::MarkStrictSlices(builder.module());
}

bool Expand(rules::Builder& builder) { return Round(builder, Stage::kExpand).has_value(); }

bool Optimize(rules::Builder& builder) {
  const std::optional<Walked> walked = Round(builder, Stage::kExpand);
  if (!walked) return false;
  const bool rewritten = algebra::Simplify(builder, walked->controls);
  HoistRepeats(builder);
  return Settle(builder, *walked, rewritten);
}

}  // namespace spvfold::passes
