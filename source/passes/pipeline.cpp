#include "passes/pipeline.h"

#include <algorithm>
#include <utility>

#include "algebra/algebra.h"
#include "binary/writer.h"
#include "passes/globals.h"
#include "passes/hoist.h"
#include "passes/lower_exits.h"
#include "passes/strict.h"
#include "passes/sweep.h"
#include "passes/tidy.h"
#include "passes/walk.h"

namespace spvfold::passes {
namespace {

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

std::optional<Folded> Finish(rules::Builder& builder, const Baking& baking) {
  std::optional<std::vector<uint32_t>> words = binary::Write(builder.module());
  if (!words) return std::nullopt;
  Status status = CheckBakedSizes(builder.module(), baking, *words);
  return Folded{std::move(*words), builder.changed() || !baking.empty(), std::move(status)};
}

}  // namespace

std::optional<Folded> Fold(ir::Module& module, const rules::Settings& settings,
                           const Baking& baking) {
  rules::Builder builder(module, settings);
  BakeConstants(module, baking);
  DeclareGlobals(builder);
  MarkStrictSlices(module);
  // Inlining and promotion bring a pointer that is passed around to the loads that use it.
  if (BakedPointerEscapes(module, baking) && !Round(builder, Stage::kExpand)) return std::nullopt;
  if (Status status = BakeMembers(module, baking); !status.ok()) return Folded{.status = status};
  const std::optional<Walked> walked = Round(builder, Stage::kExpand);
  if (!walked) return std::nullopt;
  const bool rewritten = algebra::Simplify(builder, walked->controls);
  HoistRepeats(builder);
  if (!Settle(builder, *walked, rewritten)) return std::nullopt;
  return Finish(builder, baking);
}

std::optional<Folded> BakeOnly(ir::Module& module, const Baking& baking) {
  const rules::Settings settings;
  rules::Builder builder(module, settings);
  BakeConstants(module, baking);
  DeclareGlobals(builder);
  if (Status status = BakeMembers(module, baking); !status.ok()) return Folded{.status = status};
  return Finish(builder, baking);
}

}  // namespace spvfold::passes
