#include "passes/legalize.h"

#include <array>
#include <utility>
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

// Every block of a continue construct must lead to the back edge, even a merge block that nothing
// reaches. So if no branch of a selection there goes on, the last is moved to after the selection.
void ReachMerge(ir::Editor& editor, ir::RegionId region) {
  ir::Module& module = editor.module();
  const Id last = module.last(region);
  if (module[last].op != Op::If && module[last].op != Op::Switch) return;
  const ir::Construct selection = module.construct(last);
  const ir::RegionId branch = selection.region(selection.region_count - 1);
  std::vector<Id> nodes = module.List(module[region].nodes);
  for (const Id id : module.ids(module[branch].nodes)) nodes.push_back(id);
  editor.SetNodes(region, nodes);
  editor.SetNodes(branch, std::array{module.AddExit({selection.merge, 0})});
  module[selection.merge].edges = 1;
}

void LegalizeFunction(ir::Editor& editor, ir::Function& function) {
  ir::Module& module = editor.module();
  ForEachNode(module, function.body, [&](Id id) {
    if (module[id].op == Op::Loop) AddBackEdge(editor, module.construct(id));
  });
  if (NestExits(editor, function) && LowerExits(editor, function))
    module.changes |= ir::Changed::kUnwalked;
  ForEachNode(module, function.body, [&](Id id) {
    if (module[id].op != Op::Loop) return;
    ForEachRegion(module, module.construct(id).region(1),
                  [&](ir::RegionId region) { ReachMerge(editor, region); });
  });
}

}  // namespace

void Legalize(ir::Editor& editor) {
  for (ir::Function& function : editor.module().functions) {
    if (function.live && function.structured) LegalizeFunction(editor, function);
  }
  // The copies that it leaves have the uses of what they replace.
  editor.module().changes &= ~ir::Changed::kUses;
}

}  // namespace spvfold::passes
