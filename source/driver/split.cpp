#include "driver/split.h"

#include <utility>

#include "analysis/cost.h"
#include "binary/reader.h"
#include "binary/writer.h"
#include "driver/link.h"
#include "driver/recipe.h"
#include "passes/link.h"
#include "preshader/scalarize.h"
#include "preshader/sources.h"
#include "preshader/split.h"

namespace spvfold::driver {
namespace {

preshader::Summary Summarize(const Program& program, const Split& split) {
  preshader::Summary summary{split.placement, split.selection.size};
  for (const preshader::Moved& moved : split.selection.values) {
    const ir::Node& node = program.stages[moved.stage].module[moved.value];
    uint32_t bytes = 0;
    for (const preshader::Moved::Member& member : moved.members) bytes += 4 * member.lanes.size();
    summary.values.push_back({moved.stage, node.origin, node.op, bytes, moved.saving});
  }
  return summary;
}

bool MayReadStorage(const preshader::Shader& shader) {
  const ir::Module& module = shader.editor.module();
  return module.host_blocks &&
         std::ranges::any_of(analysis::ListResources(module), [&](const analysis::Resource& one) {
           return one.kind == analysis::Resource::Kind::kStorage &&
                  shader.uniformity.IsUniform(one.variable);
         });
}

Status WriteHostProgram(std::span<const preshader::Shader> shaders, Split& split) {
  const std::vector<uint32_t> empty = preshader::EmptyShader(
      preshader::FormatMark(split.placement, std::ranges::any_of(shaders, MayReadStorage)));
  Snapshot read;
  if (Status status = Read(empty, binary::Bodies::kRegions, read.module).status; !status.ok())
    return status;
  Program host;
  Stage& stage = host.stages.emplace_back(std::move(read), Role{}, preshader::OnlyEvaluation(),
                                          /*logs=*/false);
  host.Run(DeclaringRecipe());
  WriteFormulas(stage.builder, shaders, split.selection, split.placement.free);
  host.Run(ExpandingRecipe());
  std::optional<std::vector<uint32_t>> words = binary::Write(stage.module);
  if (!words) return Status::Error("the preshader would pass SPIR-V's limit on ids or nesting");
  split.words = std::move(*words);
  return {};
}

// Those of a stage's inputs that hold one value for the whole draw. Tells the stage before it so.
std::vector<passes::SteadyLane> UniformInputs(Program& program, size_t index,
                                              preshader::Shader& producer) {
  Stage& before = program.stages[index - 1];
  Stage& stage = program.stages[index];
  // Only a fragment shader pays for interpolation, and has no position that could depend on this.
  if (stage.model != ExecutionModel::Fragment || !CanSee(stage.module, program.split->placement))
    return {};
  std::vector<passes::SteadyLane> lanes =
      passes::FindSteadyLanes({before.builder, before.model}, {stage.builder, stage.model});
  std::erase_if(lanes, [&](const passes::SteadyLane& lane) {
    const ir::Node& node = before.module[lane.value];
    return !producer.uniformity.IsUniform(lane.value) || node.has(ir::Node::kGlobal);
  });
  for (const passes::SteadyLane& lane : lanes) producer.passed_on.push_back(lane.value);
  return lanes;
}

std::optional<uint32_t> OffsetOf(const preshader::Selection& selection, size_t stage,
                                 const passes::SteadyLane& input) {
  for (const preshader::Moved& moved : selection.values) {
    if (moved.stage != stage || moved.value != input.value) continue;
    for (const auto& [lanes, offset] : moved.members) {
      const auto found = std::ranges::find(lanes, input.lane);
      if (found != lanes.end()) return offset + 4 * static_cast<uint32_t>(found - lanes.begin());
    }
  }
  return std::nullopt;
}

Program Attempt(const Program& shaped, const Options& options, Split split) {
  Program program = shaped;
  std::vector<ir::Module*> modules;
  for (Stage& stage : program.stages) modules.push_back(&stage.module);
  program.status = preshader::Place(std::vector<const ir::Module*>(modules.begin(), modules.end()),
                                    options.preshader, /*baked=*/true, split.placement);
  if (program.status.ok()) {
    program.status = ChooseSources(modules, split.placement, options.preshader.from,
                                   options.ignore_unknown_names);
  }
  program.split = std::move(split);
  program.Run(ArithmeticRecipe());
  return program;
}

uint64_t EstimateRuns(const Program& program) {
  uint64_t sum = 0;
  for (const Stage& stage : program.stages) sum += analysis::EstimateRun(stage.module);
  return sum;
}

}  // namespace

void SplitPreshader(Program& program, Stage&, ir::Changes) {
  Split& split = *program.split;
  std::vector<preshader::Shader> shaders;
  for (Stage& stage : program.stages) {
    preshader::Shader& shader = shaders.emplace_back(preshader::Shader{stage.builder});
    for (const ir::Function& function : stage.module.functions) {
      if (!function.live) continue;
      stage.builder.BeginFunction(function.controls);
      shader.uniformity.Analyze(function);
    }
  }
  std::vector<std::vector<passes::SteadyLane>> inputs(shaders.size());
  for (size_t i = 1; i < shaders.size(); ++i) inputs[i] = UniformInputs(program, i, shaders[i - 1]);
  split.selection = Select(shaders, split.placement.room);
  split.summary = Summarize(program, split);
  program.status = WriteHostProgram(shaders, split);
  for (size_t i = 0; i < shaders.size(); ++i) {
    std::vector<preshader::Moved> own = split.selection.values;
    std::erase_if(own, [&](const preshader::Moved& moved) { return moved.stage != i; });
    std::map<uint32_t, uint32_t> offsets;  // By key.
    std::map<uint32_t, preshader::Scalar> scalars;
    for (const passes::SteadyLane& input : inputs[i]) {
      const std::optional<uint32_t> offset = OffsetOf(split.selection, i - 1, input);
      // Two inputs of one value may differ in signedness.
      if (offset && scalars.insert({*offset, {input.type}}).first->second.type == input.type)
        offsets[input.key] = *offset;
    }
    if (own.empty() && scalars.empty()) continue;
    Stage& stage = program.stages[i];
    if (const Status status = ReadFromBlock(shaders[i], own, scalars, split.placement);
        !status.ok())
      program.status = About(program, stage, status.message());
    std::map<uint32_t, std::vector<ir::Id>> chains;
    for (const auto& [key, offset] : offsets) chains[key] = scalars.at(offset).path;
    if (!chains.empty()) passes::ReadInstead({stage.builder, stage.model}, chains);
    stage.module.rewritten = true;
  }
}

Program FoldWithPreshader(const Program& shaped, const Options& options) {
  Program regrouped = Attempt(shaped, options, {});
  // How the position is grouped must not depend on the rest.
  const bool position = regrouped.split->selection.holds_position;
  if (!position) regrouped = Attempt(shaped, options, {.regroups_position = false});
  if (!regrouped.status.ok() || regrouped.split->selection.holds_rest) return regrouped;
  Program plain = Attempt(shaped, options, {.regroups_position = position, .regroups_rest = false});
  if (plain.status.ok() && EstimateRuns(plain) <= EstimateRuns(regrouped)) return plain;
  return regrouped;
}

}  // namespace spvfold::driver
