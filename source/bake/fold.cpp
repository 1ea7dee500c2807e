#include "bake/fold.h"

#include "binary/capabilities.h"
#include "binary/writer.h"
#include "passes/pipeline.h"

namespace spvfold::bake {
namespace {

Folded Run(ir::Module& module, const rules::Settings& settings, const Baking& baking, bool folds) {
  BakeConstants(module, baking);
  passes::Pipeline pipeline(module, settings);
  // Inlining and promotion bring a pointer that is passed around to the loads that use it.
  if (folds && BakedPointerEscapes(module, baking)) pipeline.Expand();
  if (Status status = BakeMembers(module, baking); !status.ok()) return {.status = status};
  if (folds) pipeline.Optimize();
  Folded folded{binary::Write(module), pipeline.changed() || !baking.empty()};
  if (!folded.words) return folded;
  folded.status = CheckBakedSizes(module, baking, *folded.words);
  if (folds && pipeline.builder().Enabled(rules::PassRule::kUnusedCapability) &&
      binary::DropUnusedCapabilities(module, *folded.words)) {
    pipeline.builder().Note(rules::PassRule::kUnusedCapability, {});
  }
  return folded;
}

}  // namespace

Folded Fold(ir::Module& module, const rules::Settings& settings, const Baking& baking) {
  return Run(module, settings, baking, /*folds=*/true);
}

Folded BakeOnly(ir::Module& module, const Baking& baking) {
  return Run(module, {}, baking, /*folds=*/false);
}

}  // namespace spvfold::bake
