#include "passes/pipeline.h"

#include <algorithm>
#include <utility>

#include "binary/writer.h"
#include "passes/globals.h"
#include "passes/lower_exits.h"
#include "passes/strict.h"
#include "passes/sweep.h"
#include "passes/walk.h"

namespace spvfold::passes {
namespace {

// Walks after the first that lowering may ask for.
constexpr int kMaxExtraWalks = 4;

// Leaves functions that can be written, or says that it cannot.
bool Round(rules::Builder& builder, Stage stage) {
  for (int extra = 0; extra <= kMaxExtraWalks; ++extra) {
    const Walked walked = Walk(builder, extra == 0 ? stage : Stage::kTidy);
    Sweep(builder.module());
    const Lowered lowered = walked.made_scopes ? LowerExits(builder.module()) : Lowered::kDirectly;
    if (lowered != Lowered::kWithVariables) return lowered == Lowered::kDirectly;
  }
  return false;
}

bool HasRegions(const ir::Module& module) {
  return std::any_of(
      module.functions.begin(), module.functions.end(),
      [](const ir::Function& function) { return function.live && function.structured; });
}

}  // namespace

std::optional<Folded> Fold(ir::Module& module, const rules::Settings& settings) {
  rules::Builder builder(module, settings);
  DeclareGlobals(builder);
  MarkStrictSlices(module);
  if (!Round(builder, Stage::kExpand)) return std::nullopt;
  if (HasRegions(module) && !Round(builder, Stage::kTidy)) return std::nullopt;
  std::optional<std::vector<uint32_t>> words = binary::Write(module);
  if (!words) return std::nullopt;
  return Folded{std::move(*words), builder.changed()};
}

}  // namespace spvfold::passes
