#include "analysis/calls.h"

#include <utility>

#include "ir/annotations.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using ir::Id;
using ir::Module;

void ListCallees(const Module& module, uint32_t function, CallGraph& graph) {
  if (!module.functions[function].calls) return;
  ForEachNode(module, module.functions[function].body, [&](Id id) {
    const Op op = module[id].op;
    if (op == Op::OpStore || ir::HasTrait(op, ir::kRemovable)) return;
    for (const uint32_t operand : module.operand_words(id)) {
      if (const std::optional<uint32_t> callee = module.FunctionIndex({operand})) {
        graph.functions[function].callees.push_back(*callee);
        ++graph.functions[*callee].callers;
      }
    }
  });
}

// Without recursion, since the input decides how deep calls go.
void Order(const Module& module, CallGraph& graph) {
  std::vector<bool> seen(module.functions.size());
  std::vector<std::pair<uint32_t, size_t>> stack;
  const auto enter = [&](uint32_t function) {
    if (seen[function]) return;
    seen[function] = true;
    ListCallees(module, function, graph);
    stack.emplace_back(function, 0);
  };
  for (const uint32_t root : module.root_functions) {
    graph.functions[root].root = true;
    for (enter(root); !stack.empty();) {
      const uint32_t function = stack.back().first;
      const std::vector<uint32_t>& callees = graph.functions[function].callees;
      if (stack.back().second < callees.size()) {
        enter(callees[stack.back().second++]);
      } else {
        graph.order.push_back(function);
        stack.pop_back();
      }
    }
  }
}

void SpreadControls(const Module& module, CallGraph& graph) {
  for (const auto& [function, controls] : ControlsOfEntryPoints(module)) {
    const std::optional<uint32_t> entry = module.FunctionIndex(function);
    if (!entry) continue;
    graph.functions[*entry].entry_point = true;
    graph.functions[*entry].controls.Include(controls);
  }
  for (const uint32_t index : graph.order) {
    const ir::Function& function = module.functions[index];
    if (function.sealed || FindDecoration(module, function.node, Decoration::LinkageAttributes)) {
      graph.functions[index].controls.Include(function.sealed ? ir::UnknownControls()
                                                              : StrictestControls(module));
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto caller = graph.order.rbegin(); caller != graph.order.rend(); ++caller) {
      const CallGraph::Function& from = graph.functions[*caller];
      for (const uint32_t callee : from.callees) {
        changed |= callee != *caller && graph.functions[callee].controls.Include(from.controls);
      }
    }
  }
}

}  // namespace

CallGraph::CallGraph(const Module& module) : functions(module.functions.size()) {
  Order(module, *this);
  SpreadControls(module, *this);
}

}  // namespace spvfold::analysis
