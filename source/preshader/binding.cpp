#include "preshader/binding.h"

#include <algorithm>
#include <set>

#include "ir/annotations.h"

namespace spvfold::preshader {
namespace {

// Past the bindings in everyday use, with HLSL's usual shifts too. Each stage has one of its own.
constexpr uint32_t kFirstBinding = 240;
constexpr uint32_t kStageBindings = 14;

}  // namespace

uint32_t DefaultBinding(const ir::Module& module) {
  using enum ExecutionModel;
  constexpr ExecutionModel kStages[kStageBindings] = {Vertex,
                                                      TessellationControl,
                                                      TessellationEvaluation,
                                                      Geometry,
                                                      Fragment,
                                                      GLCompute,
                                                      TaskEXT,
                                                      MeshEXT,
                                                      RayGenerationKHR,
                                                      IntersectionKHR,
                                                      AnyHitKHR,
                                                      ClosestHitKHR,
                                                      MissKHR,
                                                      CallableKHR};
  const auto entry = std::ranges::find(module.preamble, Op::OpEntryPoint,
                                       [&](ir::Id id) { return module[id].op; });
  if (entry == module.preamble.end()) return kFirstBinding;
  const ExecutionModel own{module.instruction(module.source(*entry).offset)[1]};
  const ExecutionModel model = own == TaskNV ? TaskEXT : own == MeshNV ? MeshEXT : own;
  return kFirstBinding + (std::ranges::find(kStages, model) - kStages) % kStageBindings;
}

bool HasBlock(const ir::Module& module, const PreshaderOptions& options) {
  return std::ranges::any_of(module.declarations, [&](ir::Id id) {
    const std::optional<uint32_t> own = FindDecoration(module, id, Decoration::Binding);
    if (!own || StorageClass{module.literal(id, 0)} != StorageClass::Uniform) return false;
    const uint32_t set = FindDecoration(module, id, Decoration::DescriptorSet).value_or(0);
    return FindName(module, id) == "preshader" || *own - kFirstBinding < kStageBindings ||
           (options.binding && options.binding->set == set && options.binding->binding == *own);
  });
}

Status ChooseBinding(std::span<const ir::Module* const> modules, const PreshaderOptions& options,
                     DescriptorBinding& binding) {
  std::set<std::pair<uint32_t, uint32_t>> taken;
  // An array of variable length must have the last binding of its set.
  std::set<uint32_t> closed;
  uint32_t first = UINT32_MAX;
  for (const ir::Module* module : modules) {
    first = std::min(first, DefaultBinding(*module));
    for (const ir::Id id : module->declarations) {
      const std::optional<uint32_t> own = FindDecoration(*module, id, Decoration::Binding);
      if (!own) continue;
      const uint32_t set = FindDecoration(*module, id, Decoration::DescriptorSet).value_or(0);
      taken.emplace(set, *own);
      const ir::Id pointee = module->operand((*module)[id].type, 0);
      if ((*module)[pointee].op == Op::OpTypeRuntimeArray) closed.insert(set);
    }
  }
  binding = options.binding.value_or(DescriptorBinding{0, first});
  if (options.binding && taken.contains({binding.set, binding.binding})) {
    return Status::Error("the preshader cannot have binding " + std::to_string(binding.set) + "." +
                         std::to_string(binding.binding) + ", which the shader uses");
  }
  while (!options.binding && closed.contains(binding.set)) ++binding.set;
  while (taken.contains({binding.set, binding.binding})) binding.binding += kStageBindings;
  return {};
}

}  // namespace spvfold::preshader
