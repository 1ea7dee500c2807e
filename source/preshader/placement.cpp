#include "preshader/placement.h"

#include <algorithm>
#include <set>

#include "ir/annotations.h"
#include "support/limits.h"

namespace spvfold::preshader {
namespace {

// Past the bindings in everyday use, with HLSL's usual shifts too. Each stage has one of its own.
constexpr uint32_t kFirstBinding = 240;
constexpr uint32_t kStageBindings = 14;
// The range of a uniform buffer that every device allows, and that most do.
constexpr uint32_t kLeastUniformRange = 1 << 14;
constexpr uint32_t kUsualUniformRange = 1 << 16;

using analysis::Resource;

analysis::Slot SlotOf(DescriptorBinding binding) { return {true, binding.set, binding.binding}; }

bool IsAt(const Resource& resource, analysis::Slot slot) {
  return resource.slot == slot && resource.kind == Resource::Kind::kParameters;
}

// The one that is given, or else the default of the earliest stage.
Status ChooseBinding(Modules modules, std::optional<DescriptorBinding> given,
                     DescriptorBinding& binding) {
  std::set<analysis::Slot> taken;
  // An array of variable length must have the last binding of its set.
  std::set<uint32_t> closed;
  uint32_t first = UINT32_MAX;
  for (const ir::Module* module : modules) {
    first = std::min(first, DefaultBinding(*module));
    for (const Resource& resource : analysis::ListResources(*module)) {
      taken.insert(resource.slot);
      if ((*module)[resource.type].op == Op::OpTypeRuntimeArray) closed.insert(resource.slot.set);
    }
  }
  binding = given.value_or(DescriptorBinding{0, first});
  if (given && taken.contains(SlotOf(binding))) {
    return Status::Error("the preshader cannot have binding " + SlotOf(binding).text() +
                         ", which the shader uses");
  }
  while (!given && closed.contains(binding.set)) ++binding.set;
  while (taken.contains(SlotOf(binding))) binding.binding += kStageBindings;
  return {};
}

// After all that any stage declares.
Status FindOffset(Modules modules, bool baked, Placement& placement) {
  const std::string lead = "the preshader cannot go into " +
                           (placement.slot.bound ? placement.slot.text() : "the push constants");
  bool declared = !placement.slot.bound || placement.offset != 0;
  for (const ir::Module* module : modules) {
    int count = 0;
    for (const Resource& resource : analysis::ListResources(*module)) {
      if (resource.slot != placement.slot) continue;
      if (resource.kind != Resource::Kind::kParameters)
        return Status::Error(lead + ", which is not one uniform block");
      if (++count > 1) {
        return Status::Error(lead +
                             ", where the module has several blocks; name one entry point in a "
                             "pipelines file");
      }
      const std::optional<uint32_t> end = analysis::EndOf(*module, resource.type);
      if (!end && baked)
        return Status::Error(lead + ", whose last array has no known length; bake that length");
      placement.offset = std::max(placement.offset, end.value_or(0));
      declared = true;
    }
  }
  return declared ? Status() : Status::Error(lead + ": there is no uniform block at that binding");
}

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

bool HasResults(const ir::Module& module, const PreshaderOptions& options) {
  return std::ranges::any_of(analysis::ListResources(module), [&](const Resource& resource) {
    if (resource.kind != Resource::Kind::kParameters) return false;
    const std::string last = FindName(module, resource.type, module[resource.type].id_count - 1);
    return last.starts_with(kResultsName) || FindName(module, resource.variable) == kResultsName ||
           (resource.slot.bound && resource.slot.binding - kFirstBinding < kStageBindings) ||
           (options.into == PreshaderTarget::kOwnBlock && options.binding &&
            resource.slot == SlotOf(*options.binding));
  });
}

Status Place(Modules modules, const PreshaderOptions& options, bool baked, Placement& placement) {
  const bool pushed = options.into == PreshaderTarget::kPushConstants;
  const uint32_t size = pushed ? options.max_push_size : options.max_size;
  if (size > kMaxPreshaderBytes) {
    return Status::Error("a preshader's block can have at most " +
                         std::to_string(kMaxPreshaderBytes) + " bytes");
  }
  placement = {.shared = options.into != PreshaderTarget::kOwnBlock, .room = size};
  if (Status status =
          ChooseBinding(modules, placement.shared ? std::nullopt : options.binding, placement.free);
      !status.ok())
    return status;
  if (!placement.shared) {
    placement.slot = SlotOf(placement.free);
    return {};
  }
  if (!pushed && !options.binding)
    return Status::Error("a preshader that goes into a uniform block needs that block's binding");
  if (options.offset > kMaxPreshaderOffset) {
    return Status::Error("a preshader's offset can be at most " +
                         std::to_string(kMaxPreshaderOffset));
  }
  if (!pushed) placement.slot = SlotOf(*options.binding);
  placement.offset = (options.offset + 15) / 16 * 16;
  if (Status status = FindOffset(modules, baked, placement); !status.ok()) return status;
  const uint32_t limit = pushed                                   ? size
                         : placement.offset <= kLeastUniformRange ? kLeastUniformRange
                                                                  : kUsualUniformRange;
  placement.room = std::min(size, limit - std::min(limit, placement.offset));
  return {};
}

ir::Id SharedBlock(const ir::Module& module, const Placement& placement) {
  for (const Resource& resource : analysis::ListResources(module)) {
    if (IsAt(resource, placement.slot)) return resource.variable;
  }
  return {};
}

bool CanSee(const ir::Module& module, const Placement& placement) {
  return !placement.shared || !placement.slot.bound || SharedBlock(module, placement);
}

}  // namespace spvfold::preshader
