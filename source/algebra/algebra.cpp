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

bool Simplify(rules::Builder& builder, std::span<const ir::FloatControls> controls) {
  const ir::Module& module = builder.module();
  Graph graph(builder);
  Resynthesis resynthesis(graph);
  bool changed = false;
  for (size_t i = 0; i < controls.size() && module.size() < kMaxAlgebraNodes; ++i) {
    const ir::Function& function = module.functions[i];
    if (!function.live || !function.body || !graph.Open(function, controls[i])) continue;
    OrderProducts(graph);
    resynthesis.Run();
    if (Regroup(graph)) SolveDemand(graph);
    DropUnreadLanes(graph);
    FactorIntegers(graph);
    HideUnreadLanes(graph);
    builder.Commit(function);
    changed |= graph.changed();
  }
  return changed;
}

ir::SideTable<uint32_t> ReadLanesOfLoads(rules::Builder& builder,
                                         std::span<const ir::FloatControls> controls) {
  const ir::Module& module = builder.module();
  Graph graph(builder);
  ir::SideTable<uint32_t> read;
  for (size_t i = 0; i < controls.size(); ++i) {
    const ir::Function& function = module.functions[i];
    if (!function.live || !function.body) continue;
    graph.Open(function, controls[i]);
    SolveDemand(graph);
    ForEachNode(module, function.body, [&](ir::Id id) {
      if (module[id].op == Op::OpLoad) read[id] = graph[id].demanded;
    });
  }
  return read;
}

bool GatherUniforms(rules::Builder& builder, std::span<const ir::FloatControls> controls) {
  const ir::Module& module = builder.module();
  Graph graph(builder);
  int64_t room = builder.settings().preshader_words;
  bool changed = false;
  for (size_t i = 0; i < controls.size() && module.size() < kMaxAlgebraNodes; ++i) {
    const ir::Function& function = module.functions[i];
    if (!function.live || !function.structured || !graph.Open(function, controls[i])) continue;
    OrderProducts(graph);
    ExposeUniformParts(graph);
    CollapseUniformForms(graph, room);
    builder.Commit(function);
    changed |= graph.changed();
  }
  return changed;
}

}  // namespace spvfold::algebra
