#include "bake/fold.h"

#include <algorithm>

#include "binary/capabilities.h"
#include "binary/writer.h"
#include "ir/annotations.h"
#include "ir/constants.h"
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

Folded WriteFolded(passes::Pipeline& pipeline, const Baking& baking) {
  rules::Builder& builder = pipeline.builder();
  if (builder.settings().removes_resources) DispenseWithResources(builder.module());
  Folded folded = Write(builder.module(), baking, pipeline.changed());
  if (folded.words && builder.Enabled(rules::PassRule::kUnusedCapability) &&
      binary::DropUnusedCapabilities(builder.module(), *folded.words)) {
    builder.Note(rules::PassRule::kUnusedCapability, {});
  }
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

Folded Folder::Finish() { return WriteFolded(pipeline_, baking_); }

Folded Fold(ir::Module& module, const rules::Settings& settings, const Baking& baking) {
  if (Specializes(module, baking, settings.quick))
    return Specialize(module, Prepare(module, settings), settings, baking);
  Folder folder(module, settings, baking);
  const Status status = folder.Optimize();
  return status.ok() ? folder.Finish() : Folded{.status = status};
}

// An invariant value must fold as far as it does in a module that has it written out.
bool CanPrepare(const ir::Module& module) {
  return !module.has_strict && !module.has_sealed &&
         std::ranges::all_of(module.functions, &ir::Function::structured);
}

// Baked members are mostly matrices and factors, for which the algebra should wait.
bool Specializes(const ir::Module& module, const Baking& baking, bool quick) {
  return !baking.empty() && !baking.reshapes && baking.frozen_data.empty() &&
         (quick || baking.variables.empty()) && CanPrepare(module);
}

std::vector<ir::FloatControls> Prepare(ir::Module& module, rules::Settings settings) {
  settings.quick = false;
  passes::Pipeline pipeline(module, settings);
  pipeline.Optimize();
  for (uint32_t i = 0; i < module.size(); ++i) module[ir::Id{i}].flags &= ~ir::Node::kChanged;
  return {pipeline.controls().begin(), pipeline.controls().end()};
}

Folded Specialize(ir::Module& module, std::span<const ir::FloatControls> controls,
                  const rules::Settings& settings, const Baking& baking) {
  BakeConstants(module, baking);
  for (const auto& [node, bits] : baking.constants)
    module.canonical.Bind(node, SplatConstant(module, module[node].type, bits));
  passes::Pipeline pipeline(module, settings, controls);
  if (Status status = BakeMembers(module, baking); !status.ok()) return {.status = status};
  pipeline.Specialize();
  return WriteFolded(pipeline, baking);
}

Folded BakeOnly(ir::Module& module, const Baking& baking) {
  const rules::Settings settings;
  const passes::Pipeline pipeline(WithConstants(module, baking), settings);
  const Status status = BakeMembers(module, baking);
  return status.ok() ? Write(module, baking, pipeline.changed()) : Folded{.status = status};
}

}  // namespace spvfold::bake
