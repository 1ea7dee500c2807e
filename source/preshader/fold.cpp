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

Status ChooseBinding(std::span<const ir::Module* const> modules, const PreshaderOptions& options,
                     DescriptorBinding& binding) {
  binding = options.binding.value_or(DescriptorBinding{});
  std::set<uint32_t> taken;
  for (const ir::Module* module : modules) {
    for (const ir::Id id : module->declarations) {
      const std::optional<uint32_t> own = FindDecoration(*module, id, Decoration::Binding);
      if (own && FindDecoration(*module, id, Decoration::DescriptorSet).value_or(0) == binding.set)
        taken.insert(*own);
    }
  }
  if (options.binding && taken.contains(binding.binding)) {
    return Status::Error("the preshader cannot have binding " + std::to_string(binding.set) + "." +
                         std::to_string(binding.binding) + ", which the shader uses");
  }
  while (taken.contains(binding.binding)) ++binding.binding;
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
