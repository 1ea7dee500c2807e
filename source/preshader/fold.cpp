#include "preshader/fold.h"

#include <algorithm>
#include <deque>
#include <set>

#include "analysis/cost.h"
#include "ir/annotations.h"
#include "preshader/scalarize.h"
#include "preshader/split.h"
#include "support/limits.h"

namespace spvfold::preshader {
namespace {

// Past the bindings in everyday use, with HLSL's usual shifts too. Each stage has one of its own.
constexpr uint32_t kFirstBinding = 240;
constexpr uint32_t kStageBindings = 14;

Stage Analyze(passes::Pipeline& pipeline) {
  Stage stage{pipeline.builder()};
  const ir::Module& module = stage.editor.module();
  for (size_t i = 0; i < pipeline.controls().size(); ++i) {
    if (!module.functions[i].live) continue;
    pipeline.builder().BeginFunction(pipeline.controls()[i]);
    stage.uniformity.Analyze(module.functions[i], pipeline.controls()[i]);
  }
  return stage;
}

Summary Summarize(std::span<const ir::Module> modules, const Selection& selection,
                  DescriptorBinding binding) {
  Summary summary{binding, selection.size};
  for (const Moved& moved : selection.values) {
    const ir::Node& node = modules[moved.stage][moved.value];
    Summary::Value& value = summary.values.emplace_back(
        Summary::Value{moved.stage, node.origin, node.op, 0, moved.saving});
    for (const Moved::Member& member : moved.members) value.bytes += 4 * member.lanes.size();
  }
  return summary;
}

Folded Attempt(std::span<const ir::Module> modules, const rules::Settings& settings,
               const bake::Baking& baking, DescriptorBinding binding, uint32_t max_size) {
  Folded folded{.modules = {modules.begin(), modules.end()}};
  std::deque<bake::Folder> folders;
  std::vector<Stage> stages;
  for (ir::Module& module : folded.modules) {
    if (Status status = folders.emplace_back(module, settings, baking).Optimize(); !status.ok())
      return {status};
    stages.push_back(Analyze(folders.back().pipeline()));
  }
  const Selection selection = Select(stages, max_size);
  folded.summary = Summarize(folded.modules, selection, binding);
  std::optional<std::vector<uint32_t>> words = WriteProgram(stages, selection, binding);
  if (!words) return {Status::Error("the preshader would pass SPIR-V's limit on ids or nesting")};
  folded.words = std::move(*words);
  if (!ReadProgram(folded.words, folded.program).ok())
    return {Status::Error("the module is invalid, so it has no preshader")};

  for (size_t i = 0; i < stages.size(); ++i) {
    std::vector<Moved> own = selection.values;
    std::erase_if(own, [&](const Moved& moved) { return moved.stage != i; });
    if (!own.empty()) {
      ReadFromBlock(stages[i], own, binding);
      folders[i].pipeline().Run({&passes::kSweep, &passes::kTidy, &passes::kSweep});
    }
    folded.estimate += analysis::EstimateRun(folded.modules[i]);
    folded.stages.push_back(folders[i].Finish());
    folded.stages.back().changed |= !own.empty();
    if (!folded.stages.back().words)
      return {Status::Error(
          "the result would pass SPIR-V's limit on ids, nesting or an instruction's length")};
  }
  return folded;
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

Folded Fold(std::span<const ir::Module> modules, const rules::Settings& settings,
            const bake::Baking& baking, const PreshaderOptions& options) {
  if (options.max_size > kMaxPreshaderBytes)
    return {Status::Error("a preshader's block can have at most " +
                          std::to_string(kMaxPreshaderBytes) + " bytes")};
  DescriptorBinding binding;
  std::vector<const ir::Module*> all;
  for (const ir::Module& module : modules) all.push_back(&module);
  if (Status status = ChooseBinding(all, options, binding); !status.ok()) return {status};

  // Regrouping makes more uniform arithmetic, which is a loss where the block has no room for it.
  Folded plain = Attempt(modules, settings, baking, binding, options.max_size);
  std::vector<rules::Event> log;
  rules::Settings regrouping = settings;
  regrouping.preshader_words = options.max_size / 4;
  regrouping.log = settings.log != nullptr ? &log : nullptr;
  if (!plain.status.ok() || regrouping.preshader_words == 0) return plain;
  Folded regrouped = Attempt(modules, regrouping, baking, binding, options.max_size);
  if (!regrouped.status.ok() || regrouped.estimate >= plain.estimate || regrouped.summary.size == 0)
    return plain;
  if (settings.log != nullptr) *settings.log = std::move(log);
  return regrouped;
}

}  // namespace spvfold::preshader
