#include "driver/link.h"

#include <algorithm>

#include "passes/link.h"

namespace spvfold::driver {
namespace {

using enum ExecutionModel;

struct StageKind {
  ExecutionModel model;
  const char* name;
  uint32_t rank;     // In a pipeline.
  uint32_t follows;  // A bit for the rank of each stage that may come right before it.
};

constexpr StageKind kKinds[] = {
    {Vertex, "vertex", 0, 0},
    {TessellationControl, "tessellation control", 1, 1 << 0},
    {TessellationEvaluation, "tessellation evaluation", 2, 1 << 1},
    {Geometry, "geometry", 3, 1 << 0 | 1 << 2},
    {TaskEXT, "task", 4, 0},
    {TaskNV, "task", 4, 0},
    {MeshEXT, "mesh", 5, 1 << 4},
    {MeshNV, "mesh", 5, 1 << 4},
    {Fragment, "fragment", 6, 1 << 0 | 1 << 2 | 1 << 3 | 1 << 5},
};

const StageKind& KindOf(ExecutionModel model) {
  return *std::ranges::find(kKinds, model, &StageKind::model);
}

std::string NameOf(const Stage& stage) {
  return stage.name.empty() ? "the " + std::string(KindOf(stage.model).name) + " stage"
                            : stage.name;
}

// A payload has no locations.
bool HasInputs(const Stage& stage) { return stage.model != MeshEXT && stage.model != MeshNV; }

}  // namespace

Status FindModel(const ir::Module& module, ExecutionModel& model) {
  const auto is_entry = [&](ir::Id id) { return module[id].op == Op::OpEntryPoint; };
  if (std::ranges::count_if(module.preamble, is_entry) != 1)
    return Status::Error("it must have one entry point");
  model = ExecutionModel{module.instruction(
      module.source(*std::ranges::find_if(module.preamble, is_entry)).offset)[1]};
  return std::ranges::count(kKinds, model, &StageKind::model) != 0
             ? Status()
             : Status::Error("it is no stage of a graphics pipeline");
}

uint32_t RankOf(ExecutionModel model) { return KindOf(model).rank; }

Status About(const Program& program, const Stage& stage, const std::string& message) {
  return Status::Error(program.linked ? NameOf(stage) + ": " + message : message);
}

Status CheckOrder(const Program& program) {
  for (size_t i = 1; i < program.stages.size(); ++i) {
    const StageKind& first = KindOf(program.stages[i - 1].model);
    const StageKind& second = KindOf(program.stages[i].model);
    if ((second.follows >> first.rank & 1) != 0) continue;
    const std::string both =
        NameOf(program.stages[i - 1]) + " and " + NameOf(program.stages[i]) + " do not fit: ";
    if (first.rank == second.rank)
      return Status::Error(both + "a pipeline has one " + first.name + " stage");
    return Status::Error(both + "a " + second.name + " stage cannot follow a " + first.name +
                         " stage");
  }
  return {};
}

void LinkStages(Program& program, Stage&, ir::Changes) {
  program.warnings.clear();
  for (size_t i = 1; i < program.stages.size() && program.status.ok(); ++i) {
    Stage& first = program.stages[i - 1];
    Stage& second = program.stages[i];
    if (!HasInputs(second)) continue;
    const passes::Linked linked =
        passes::Link({first.builder, first.model}, {second.builder, second.model});
    const std::string both = NameOf(first) + " and " + NameOf(second);
    if (!linked.status.ok())
      program.status = Status::Error(both + " do not fit at " + linked.status.message());
    if (!linked.understood)
      program.warnings.push_back(both +
                                 " are not linked: a variable between them has an unknown "
                                 "decoration, an unbaked length or no location of its own");
  }
}

void TakeFeeds(Program& program, Stage& stage) {
  for (size_t i = 1; i < program.stages.size(); ++i) {
    Stage& next = program.stages[i];
    if (&program.stages[i - 1] == &stage && HasInputs(next))
      passes::TakeFeeds({stage.builder, stage.model}, {next.builder, next.model});
  }
}

}  // namespace spvfold::driver
