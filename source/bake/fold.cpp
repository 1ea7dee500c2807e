#include "bake/fold.h"

#include <utility>

#include "binary/writer.h"
#include "passes/globals.h"
#include "passes/pipeline.h"

namespace spvfold::bake {
namespace {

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
  passes::Prepare(builder);
  // Inlining and promotion bring a pointer that is passed around to the loads that use it.
  if (BakedPointerEscapes(module, baking) && !passes::Expand(builder)) return std::nullopt;
  if (Status status = BakeMembers(module, baking); !status.ok()) return Folded{.status = status};
  return passes::Optimize(builder) ? Finish(builder, baking) : std::nullopt;
}

std::optional<Folded> BakeOnly(ir::Module& module, const Baking& baking) {
  const rules::Settings settings;
  rules::Builder builder(module, settings);
  BakeConstants(module, baking);
  passes::DeclareGlobals(builder);
  if (Status status = BakeMembers(module, baking); !status.ok()) return Folded{.status = status};
  return Finish(builder, baking);
}

}  // namespace spvfold::bake
