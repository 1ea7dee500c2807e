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
#include "passes/walk.h"

namespace spvfold::passes {
namespace {

// Walks after the first that lowering may ask for.
constexpr int kMaxExtraWalks = 4;

// Leaves functions that can be written, or says that it cannot.
std::optional<Walked> Round(rules::Builder& builder, Stage stage) {
  for (int extra = 0; extra <= kMaxExtraWalks; ++extra) {
    Walked walked = Walk(builder, extra == 0 ? stage : Stage::kTidy);
    Sweep(builder.module());
    const Lowered lowered = walked.made_scopes ? LowerExits(builder.module()) : Lowered::kDirectly;
    if (lowered == Lowered::kDirectly) return walked;
    if (lowered != Lowered::kWithVariables) break;
  }
  return std::nullopt;
}

bool HasRegions(const ir::Module& module) {
  return std::any_of(
      module.functions.begin(), module.functions.end(),
      [](const ir::Function& function) { return function.live && function.structured; });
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
  if ((rewritten || HasRegions(module)) && !Round(builder, Stage::kTidy)) return std::nullopt;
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
