#include "report/stayed.h"

#include <map>

#include "analysis/cost.h"
#include "analysis/uniformity.h"
#include "ir/visitor.h"

namespace spvfold::report {
namespace {

using Obstacle = analysis::Uniformity::Obstacle;

Stayed StayedFor(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kStrict:
      return {"strict", "is precise, invariant or exact, so it needs the GPU's own rounding"};
    case Obstacle::kType:
      return {"type", "has numbers that are not 32 bits wide"};
    case Obstacle::kFloatMode:
      return {"float-controls", "runs under a float mode that a preshader lacks"};
    default:
      return {"care", "needs the GPU's own last bits, which get magnified"};
  }
}

}  // namespace

std::vector<Stayed> FindImmovable(ir::Editor& editor) {
  const ir::Module& module = editor.module();
  const SourceMap map(module);
  std::map<Obstacle, Stayed> found;
  analysis::Uniformity uniformity(editor);
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.structured) continue;
    editor.BeginFunction(function.controls);
    uniformity.Analyze(function);
    ForEachNode(module, function.body, [&](ir::Id id) {
      const Obstacle obstacle = uniformity.ObstacleOf(id);
      if (obstacle == Obstacle::kNone) uniformity.Suppose(id, true);
      if (obstacle <= Obstacle::kVaries || module[id].op == Op::OpPhi) return;
      // What follows from it may have an obstacle of its own.
      uniformity.Suppose(id, true);
      const int work = analysis::WorkOf(module, id).instructions;
      // The position's own copy has become part of the rest again.
      if (work == 0 || obstacle == Obstacle::kPosition) return;
      Stayed& stayed = found.try_emplace(obstacle, StayedFor(obstacle)).first->second;
      if (stayed.work == 0) stayed.place = map.LineOf(module[id].origin);
      stayed.work += work;
    });
  }
  std::vector<Stayed> list;
  list.reserve(found.size());
  for (auto& [obstacle, stayed] : found) list.push_back(std::move(stayed));
  return list;
}

}  // namespace spvfold::report
