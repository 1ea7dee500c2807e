#include "algebra/algebra.h"

#include "algebra/demand.h"
#include "algebra/graph.h"
#include "algebra/narrow.h"
#include "algebra/regroup.h"
#include "algebra/resynthesis.h"
#include "algebra/uniform_forms.h"
#include "algebra/vector_matrix_chains.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::algebra {

void Simplify(rules::Builder& builder, Part part, bool frees_uniforms) {
  ir::Module& module = builder.module();
  Graph graph(builder, part, frees_uniforms);
  Resynthesis resynthesis(graph);
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.body || module.size() >= kMaxAlgebraNodes ||
        !graph.Open(function))
      continue;
    OrderProducts(graph);
    resynthesis.Run();
    if (Regroup(graph)) SolveDemand(graph);
    DropUnreadLanes(graph);
    FactorIntegers(graph);
    HideUnreadLanes(graph);
    builder.Commit(function);
    // Tidying takes only regions.
    if (graph.changed() && !function.structured) module.changes |= ir::Changed::kUnwalked;
  }
}

ir::SideTable<uint32_t> ReadLanesOfLoads(rules::Builder& builder) {
  const ir::Module& module = builder.module();
  Graph graph(builder, Part::kAll, /*frees_uniforms=*/false);
  ir::SideTable<uint32_t> read;
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.body) continue;
    graph.Open(function);
    SolveDemand(graph);
    ForEachNode(module, function.body, [&](ir::Id id) {
      if (module[id].op == Op::OpLoad) read[id] = graph[id].demanded;
    });
  }
  return read;
}

void GatherUniforms(rules::Builder& builder, Part part, int64_t room) {
  const ir::Module& module = builder.module();
  if (room == 0) return;
  Graph graph(builder, part, /*frees_uniforms=*/true);
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.structured || module.size() >= kMaxAlgebraNodes ||
        !graph.Open(function))
      continue;
    OrderProducts(graph);
    ExposeUniformParts(graph);
    CollapseUniformForms(graph, room);
    builder.Commit(function);
  }
}

}  // namespace spvfold::algebra
