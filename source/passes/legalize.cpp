#include "passes/legalize.h"

#include <vector>

#include "ir/constants.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "passes/lower_exits.h"
#include "passes/nest_exits.h"

namespace spvfold::passes {
namespace {

using ir::Id;

// Every loop of SPIR-V has a back edge. One that never repeats gets an edge that is never taken, on
// which its phis have their first values already.
void AddBackEdge(ir::Editor& editor, const ir::Construct& loop) {
  ir::Module& module = editor.module();
  const ir::LabelId header = module[loop.region(0)].entry;
  if (std::exchange(module[header].edges, 2) == 2) return;
  std::vector<Id> nodes = module.List(module[loop.region(1)].nodes);
  if (!nodes.empty()) {
    nodes.back() = editor.DraftTest(SplatConstant(module, BoolType(module), 1), nodes.back());
  }
  nodes.push_back(module.AddExit({header, 1}));
  editor.SetNodes(loop.region(1), nodes);
}

}  // namespace

bool Legalize(ir::Editor& editor, ir::Function& function) {
  const ir::Module& module = editor.module();
  ForEachNode(module, function.body, [&](Id id) {
    if (module[id].op == Op::Loop) AddBackEdge(editor, module.construct(id));
  });
  return NestExits(editor, function) && LowerExits(editor, function);
}

}  // namespace spvfold::passes
