#include "bake/fold.h"

#include "binary/capabilities.h"
#include "binary/writer.h"
#include "ir/annotations.h"
#include "passes/pipeline.h"

namespace spvfold::bake {
namespace {

ir::Module& WithConstants(ir::Module& module, const Baking& baking) {
  BakeConstants(module, baking);
  return module;
}

void DispenseWithResources(ir::Module& module) {
  using enum StorageClass;
  for (const ir::Id id : module.declarations) {
    const StorageClass storage = module.type_of(id).storage;
    if (module[id].op != Op::OpVariable || module.is_kernel ||
        module[id].attributes.has(ir::Attributes::kSealed) ||
        FindDecoration(module, id, Decoration::LinkageAttributes))
      continue;
    if (storage == Uniform || storage == UniformConstant || storage == StorageBuffer ||
        storage == PushConstant)
      module[id].flags |= ir::Node::kDispensable;
  }
}

Folded Write(ir::Module& module, const Baking& baking, bool changed) {
  Folded folded{binary::Write(module), changed || !baking.empty()};
  if (folded.words) folded.status = CheckBakedSizes(module, baking, *folded.words);
  return folded;
}

}  // namespace

Folder::Folder(ir::Module& module, const rules::Settings& settings, const Baking& baking)
    : module_(module), baking_(baking), pipeline_(WithConstants(module, baking), settings) {}

Status Folder::Optimize() {
  // Inlining and promotion bring a pointer that is passed around to the loads that use it.
  if (BakedPointerEscapes(module_, baking_)) pipeline_.Expand();
  Status status = BakeMembers(module_, baking_);
  if (status.ok()) pipeline_.Optimize();
  return status;
}

Folded Folder::Finish() {
  if (pipeline_.builder().settings().removes_resources) DispenseWithResources(module_);
  Folded folded = Write(module_, baking_, pipeline_.changed());
  if (folded.words && pipeline_.builder().Enabled(rules::PassRule::kUnusedCapability) &&
      binary::DropUnusedCapabilities(module_, *folded.words)) {
    pipeline_.builder().Note(rules::PassRule::kUnusedCapability, {});
  }
  return folded;
}

Folded Fold(ir::Module& module, const rules::Settings& settings, const Baking& baking) {
  Folder folder(module, settings, baking);
  const Status status = folder.Optimize();
  return status.ok() ? folder.Finish() : Folded{.status = status};
}

Folded BakeOnly(ir::Module& module, const Baking& baking) {
  const rules::Settings settings;
  const passes::Pipeline pipeline(WithConstants(module, baking), settings);
  const Status status = BakeMembers(module, baking);
  return status.ok() ? Write(module, baking, pipeline.changed()) : Folded{.status = status};
}

}  // namespace spvfold::bake
