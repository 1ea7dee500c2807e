// An exit that crosses a loop or switch sets a flag and breaks; after the construct, a test of the
// flag takes the exit again. That gives the crossed construct new edges, so its phis, and any value
// from inside it that is used after it, pass through variables.

#include "passes/lower_exits.h"

#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/loops.h"
#include "ir/constants.h"
#include "ir/loop_shape.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::passes {
namespace {

using ir::Attributes;
using ir::Construct;
using ir::Id;
using ir::LabelId;

// What the steps of the lowering share.
struct Lowering {
  Id AddVariable(Id type) {
    function.variables.push_back(editor.DraftVariable(type));
    return function.variables.back();
  }
  Id VariableFor(Id value) {
    Id& variable = variables[value];
    if (!variable) {
      variable = AddVariable(module[value].type);
      module[variable].attributes = module[value].attributes.only(Attributes::kFeedsInvariant);
    }
    return variable;
  }
  Id Store(Id variable, Id value) const { return module.Add(Op::OpStore, {}, {variable, value}); }
  bool IsRerouted(LabelId label) const { return flags.contains(label) || crossed.contains(label); }

  ir::Editor& editor;
  ir::Module& module;
  ir::Function& function;
  std::map<LabelId, Id> flags;  // For each label that some exit reaches by crossing.
  std::set<LabelId> crossed;
  std::map<Id, Id> variables;  // For values.
};

// Knows the loops, switches and scopes around the node that is visited.
template <typename Derived>
class Step : public ir::Visitor<Derived> {
 public:
  explicit Step(Lowering& lowering) : ir::Visitor<Derived>(lowering.module), l_(lowering) {}

  void VisitConstruct(Id id) { VisitInside(id); }

 protected:
  struct Breakable {
    LabelId merge;
    Id loop;
    std::set<LabelId> crossing;
  };

  // Gives the labels that exits have crossed it for.
  std::set<LabelId> VisitInside(Id id) {
    const Op op = l_.module[id].op;
    if (op != Op::If) open_.push_back({l_.module.construct(id).merge, op == Op::Loop ? id : Id{}});
    this->VisitRegionsOf(id);
    if (op == Op::If) return {};
    std::set<LabelId> crossing = std::move(open_.back().crossing);
    open_.pop_back();
    return crossing;
  }

  // Whether an exit from here must first break out of the innermost construct.
  bool Crosses(LabelId label) const {
    bool in_inner_loop = false;
    for (auto open = open_.rbegin(); open != open_.rend(); ++open) {
      if (open->merge == label) return open != open_.rbegin() && (in_inner_loop || !open->loop);
      in_inner_loop |= static_cast<bool>(open->loop);
    }
    return false;
  }

  // Where the code for an exit goes. Nothing may stand in or after a loop's bottom test.
  Id AnchorOf(Id exit) const {
    const Id test =
        !open_.empty() && open_.back().loop ? BottomTest(l_.module, open_.back().loop) : Id{};
    const auto ends = [&](Id construct, uint32_t region) {
      return l_.module.last(l_.module.construct(construct).region(region)) == exit;
    };
    return test && (ends(test, 0) || ends(test, 1) || ends(open_.back().loop, 1)) ? test : exit;
  }

  Lowering& l_;
  std::vector<Breakable> open_;
};

struct FindCrossings : Step<FindCrossings> {
  using Step::Step;

  void VisitNode(Id id) {
    const LabelId label = module_.exit(id).label;
    if (!label || !Crosses(label)) return;
    if (!l_.flags[label]) l_.flags[label] = l_.AddVariable(BoolType(l_.module));
    for (auto open = open_.rbegin(); open->merge != label; ++open) l_.crossed.insert(open->merge);
  }
};

// The edges of a rerouted label are numbered afresh.
struct Reroute : Step<Reroute> {
  using Step::Step;

  void VisitNode(Id id) {
    const ir::Exit exit = module_.exit(id);
    if (!exit.label || !l_.IsRerouted(exit.label)) return;
    const Id anchor = AnchorOf(id);
    for (const Id phi : module_.List(module_[exit.label].phis)) {
      l_.editor.InsertBefore(anchor,
                             l_.Store(l_.VariableFor(phi), module_.operand(phi, exit.edge)));
    }
    if (Crosses(exit.label)) l_.editor.InsertBefore(anchor, SetFlag(exit.label, true));
    const ir::Exit next = NextEdge(exit.label);
    l_.editor.Become(id, Op::Exit, {}, std::array{next.label.index, next.edge});
  }

  void VisitConstruct(Id id) {
    const LabelId merge = module_.construct(id).merge;
    if (!l_.IsRerouted(merge)) return Step::VisitConstruct(id);
    const bool completed = std::exchange(l_.module[merge].edges, 0) != 0;
    if (l_.flags.contains(merge)) l_.editor.InsertBefore(id, SetFlag(merge, false));
    const std::set<LabelId> crossing = VisitInside(id);
    const auto append = [&](Id node) { return id = l_.editor.InsertAfter(id, node); };
    for (const LabelId label : crossing) {
      const Id leave = l_.module.AddExit(NextEdge(label));
      if (!completed && label == *crossing.rbegin()) {
        append(leave);
      } else {
        append(l_.editor.DraftTest(
            append(l_.module.Add(Op::OpLoad, BoolType(l_.module), {l_.flags[label]})), leave));
      }
    }
    for (const Id phi : module_.List(std::exchange(l_.module[merge].phis, {}))) {
      const Id variable = std::exchange(l_.variables[phi], {});
      l_.editor.Become(append(phi), Op::OpLoad, std::span(&variable, 1));
    }
  }

  Id SetFlag(LabelId label, bool value) {
    return l_.Store(l_.flags[label], SplatConstant(l_.module, BoolType(l_.module), value));
  }

  ir::Exit NextEdge(LabelId label) {
    if (Crosses(label)) {
      open_.back().crossing.insert(label);
      label = open_.back().merge;
    }
    return {label, l_.module[label].edges++};
  }
};

struct LoadLeaks : Step<LoadLeaks> {
  using Step::Step;

  void VisitPhi(Id phi) { homes[phi] = home; }

  void VisitNode(Id id) {
    for (uint32_t i = 0; i < module_[id].id_count; ++i) Reach(id, i, id);
    if (module_[id].op == Op::Exit) ReachEdge(module_.exit(id), AnchorOf(id));
    homes[id] = home;
  }

  void VisitConstruct(Id id) {
    VisitNode(id);
    const Construct construct = module_.construct(id);
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      if (module_.IsEntered(id, i)) ReachEdge({module_[construct.region(i)].entry, 0}, id);
    }
    const LabelId outer = home;
    if (l_.IsRerouted(construct.merge)) home = construct.merge;
    VisitInside(id);
    if (home != outer) closed.insert(home);
    home = outer;
  }

  void ReachEdge(ir::Exit exit, Id anchor) {
    for (const Id phi : module_.List(module_[exit.label].phis)) Reach(phi, exit.edge, anchor);
  }

  // If an operand comes from a rerouted construct that has ended, loads it before `anchor`. A value
  // that no variable can hold, such as a pointer, is computed again there: see MayGainEdges.
  void Reach(Id user, uint32_t i, Id anchor) {
    if (!closed.contains(homes.Get(module_.operand(user, i)))) return;
    // Without recursion, since the input decides how long a chain of pointers is.
    for (std::vector work{std::tuple(user, i, anchor)}; !work.empty();) {
      std::tie(user, i, anchor) = work.back();
      work.pop_back();
      const Id value = module_.operand(user, i);
      if (!closed.contains(homes.Get(value))) continue;
      const Id again = l_.editor.InsertBefore(anchor, Recall(value));
      l_.editor.SetOperand(user, i, again);
      for (uint32_t k = module_[again].id_count; k-- > 0;) work.emplace_back(again, k, again);
    }
  }

  Id Recall(Id value) {
    if (module_.type_of(value).leaves == 0 &&
        (module_[value].op == Op::OpLoad || analysis::IsRepeatable(module_, value))) {
      return l_.module.Copy(value, [](Id operand) { return operand; });
    }
    const Id load = l_.module.Add(Op::OpLoad, module_[value].type, {l_.VariableFor(value)});
    l_.module[load].attributes = module_[value].attributes.only(Attributes::kNonUniform);
    return load;
  }

  // The innermost rerouted construct around each node, around the current one, and those left.
  ir::SideTable<LabelId> homes;
  LabelId home;
  std::set<LabelId> closed;
};

void StoreLeaks(Lowering& l) {
  const auto store = [&](Id value, auto insert) {
    const auto variable = l.variables.find(value);
    if (variable != l.variables.end() && variable->second) insert(l.Store(variable->second, value));
  };
  ForEachRegion(l.module, l.function.body, [&](ir::RegionId region) {
    const std::vector<Id> nodes = l.module.List(l.module[region].nodes);
    for (const Id phi : l.module.List(l.module[l.module[region].entry].phis)) {
      store(phi, [&](Id node) { l.editor.InsertBefore(nodes[0], node); });
    }
    for (Id last : nodes) {
      const LabelId merge =
          ir::IsConstruct(l.module[last].op) ? l.module.construct(last).merge : LabelId{};
      const auto append = [&](Id node) { last = l.editor.InsertAfter(last, node); };
      store(last, append);
      for (const Id phi : l.module.List(l.module[merge].phis)) store(phi, append);
    }
  });
}

}  // namespace

bool LowerExits(ir::Editor& editor, ir::Function& function) {
  Lowering lowering{editor, editor.module(), function};
  FindCrossings(lowering).VisitRegion(function.body);
  if (lowering.flags.empty()) return false;
  Reroute(lowering).VisitRegion(function.body);
  editor.Commit(function);
  LoadLeaks(lowering).VisitRegion(function.body);
  editor.Commit(function);
  StoreLeaks(lowering);
  editor.Commit(function);
  return true;
}

}  // namespace spvfold::passes
