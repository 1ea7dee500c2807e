#include "bake/link.h"

#include <algorithm>
#include <deque>

#include "bake/fold.h"
#include "binary/reader.h"
#include "passes/link.h"
#include "support/limits.h"

namespace spvfold::bake {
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

// One stage in one round.
struct Open {
  LinkStage* stage = nullptr;
  const StageKind* kind = nullptr;
  ir::Module module;
  rules::Settings settings;
  std::vector<rules::Event> log;
  std::optional<Folder> folder;
  bool changed = false;

  std::string name() const {
    return stage->name.empty() ? "the " + std::string(kind->name) + " stage" : stage->name;
  }
};

Status Read(Open& open, size_t index) {
  const std::string lead =
      (open.stage->name.empty() ? "module " + std::to_string(index + 1) : open.stage->name) +
      " cannot be linked: ";
  const binary::Reading reading =
      binary::Read(open.stage->words, binary::Bodies::kRegions, open.module);
  if (!reading.status.ok()) return Status::Error(lead + reading.status.message());
  if (!reading.unsupported.empty()) return Status::Error(lead + "it has " + reading.unsupported);
  const ir::Module& module = open.module;
  const auto is_entry = [&](ir::Id id) { return module[id].op == Op::OpEntryPoint; };
  if (std::ranges::count_if(module.preamble, is_entry) != 1)
    return Status::Error(lead + "it must have one entry point");
  const ExecutionModel model{module.instruction(
      module.source(*std::ranges::find_if(module.preamble, is_entry)).offset)[1]};
  open.kind = std::ranges::find(kKinds, model, &StageKind::model);
  return open.kind != std::end(kKinds)
             ? Status()
             : Status::Error(lead + "it is no stage of a graphics pipeline");
}

Status CheckOrder(const Open& first, const Open& second) {
  if ((second.kind->follows >> first.kind->rank & 1) != 0) return {};
  const std::string both = first.name() + " and " + second.name() + " do not fit: ";
  if (first.kind->rank == second.kind->rank)
    return Status::Error(both + "a pipeline has one " + first.kind->name + " stage");
  return Status::Error(both + "a " + second.kind->name + " stage cannot follow a " +
                       first.kind->name + " stage");
}

Status LinkPair(Open& first, Open& second, std::vector<std::string>& warnings) {
  if (Status status = CheckOrder(first, second); !status.ok()) return status;
  if (second.kind->model == MeshEXT || second.kind->model == MeshNV)
    return {};  // A payload has no locations.
  passes::Stage producer{first.folder->pipeline(), first.kind->model};
  passes::Stage consumer{second.folder->pipeline(), second.kind->model};
  const passes::Linked linked = passes::Link(producer, consumer);
  const std::string both = first.name() + " and " + second.name();
  if (!linked.status.ok()) return Status::Error(both + " do not fit at " + linked.status.message());
  if (!linked.understood)
    warnings.push_back(both +
                       " are not linked: a variable between them has an unknown decoration, an "
                       "unbaked length or no location of its own");
  first.changed |= producer.changed;
  second.changed |= consumer.changed;
  return {};
}

Status Round(std::span<LinkStage> stages, const rules::Settings& settings,
             std::vector<std::string>& warnings, bool& changed) {
  const Baking nothing;
  std::deque<Open> all;
  std::vector<Open*> order;
  for (LinkStage& stage : stages) {
    Open& open = all.emplace_back();
    open.stage = &stage;
    if (Status status = Read(open, order.size()); !status.ok()) return status;
    open.settings = settings;
    open.settings.log = &open.log;
    if (Status status = open.folder.emplace(open.module, open.settings, nothing).Optimize();
        !status.ok())
      return status;
    order.push_back(&open);
  }
  std::ranges::stable_sort(order, {}, [](const Open* open) { return open->kind->rank; });
  warnings.clear();
  for (size_t i = 1; i < order.size(); ++i) {
    if (Status status = LinkPair(*order[i - 1], *order[i], warnings); !status.ok()) return status;
  }
  for (Open& open : all) {
    Folded folded = open.folder->Finish();
    if (!folded.words)
      return Status::Error(open.name() +
                           " would pass SPIR-V's limit on ids, nesting or an instruction's length");
    changed |= open.changed;
    open.stage->words = std::move(*folded.words);
    std::ranges::copy_if(
        open.log, std::back_inserter(open.stage->fired),
        [](const rules::Event& event) { return event.kind == rules::Event::Kind::kFired; });
  }
  return {};
}

}  // namespace

Status Link(std::span<LinkStage> stages, const rules::Settings& settings,
            std::vector<std::string>& warnings) {
  bool changed = true;
  for (int round = 0; round < kMaxLinkRounds && std::exchange(changed, false); ++round) {
    if (Status status = Round(stages, settings, warnings, changed); !status.ok()) return status;
  }
  return {};
}

}  // namespace spvfold::bake
