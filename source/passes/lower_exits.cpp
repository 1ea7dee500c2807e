#include "passes/lower_exits.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "passes/nest_exits.h"

namespace spvfold::passes {
namespace {

using ir::Construct;
using ir::Id;
using ir::LabelId;
using ir::Module;
using ir::RegionId;
using Nodes = std::vector<Id>;

// An exit that crosses a loop or switch sets a flag and breaks; after the construct, a test of the
// flag takes the exit again. That gives the crossed construct new edges, so its phis, and any value
// from inside it that is used after it, pass through variables.
class Lowering {
 public:
  Lowering(Module& module, ir::Function& function) : module_(module), function_(function) {}

  Lowered Run() {
    FindCrossings(function_.body);
    if (flags_.empty() || !possible_) return possible_ ? Lowered::kDirectly : Lowered::kImpossible;
    Reroute(function_.body);
    homes_.resize(module_.size());
    LoadLeaks(function_.body);
    StoreLeaks(function_.body);
    return possible_ ? Lowered::kWithVariables : Lowered::kImpossible;
  }

 private:
  struct Breakable {
    LabelId merge;
    LabelId next;  // Of a loop: its continue target.
    std::set<LabelId> crossing;
  };

  Nodes RoomFor(RegionId region) const {
    Nodes nodes;
    nodes.reserve(module_[region].nodes.size + 4);
    return nodes;
  }

  bool IsBreakable(Id id) const {
    return ir::IsConstruct(module_[id].op) && module_[id].op != Op::If;
  }

  void Push(Id id) {
    const Construct construct = module_.construct(id);
    const bool loop = module_[id].op == Op::Loop;
    open_.push_back({construct.merge, loop ? module_[construct.region(1)].entry : LabelId{}, {}});
  }

  // Whether an exit from here must first break out of the innermost construct.
  bool Crosses(LabelId label) {
    bool in_inner_loop = false;
    for (auto open = open_.rbegin(); open != open_.rend(); ++open) {
      if (open->merge == label) return open != open_.rbegin() && (in_inner_loop || !open->next);
      if (open->next == label) {
        possible_ &= !in_inner_loop;
        return false;
      }
      in_inner_loop |= static_cast<bool>(open->next);
    }
    return false;
  }

  Id AddVariable(Id type) {
    possible_ &= module_.type(type).leaves != 0;
    const Id pointer = PointerType(module_, StorageClass::Function, type);
    const Id variable =
        module_.Add(Op::OpVariable, pointer, {}, {static_cast<uint32_t>(StorageClass::Function)});
    module_[variable].flags = ir::Node::kLocalMemory;
    function_.variables.push_back(variable);
    return variable;
  }

  Id VariableFor(Id value) {
    Id& variable = variables_[value];
    if (!variable) {
      variable = AddVariable(module_[value].type);
      module_[variable].attributes =
          module_[value].attributes.only(ir::Attributes::kFeedsInvariant);
    }
    return variable;
  }

  Id AddStore(Id variable, Id value) { return module_.Add(Op::OpStore, {}, {variable, value}); }
  Id SetFlag(LabelId label, bool value) {
    return AddStore(flags_[label], SplatConstant(module_, BoolType(module_), value));
  }

  void FindCrossings(RegionId region) {
    const ir::Range nodes = module_[region].nodes;
    for (uint32_t n = 0; n < nodes.size; ++n) {
      const Id id = module_.at(nodes, n);
      const LabelId label = module_.exit(id).label;
      if (label && Crosses(label)) {
        if (!flags_[label]) flags_[label] = AddVariable(BoolType(module_));
        for (auto open = open_.rbegin(); open->merge != label; ++open) crossed_.insert(open->merge);
      }
      if (!ir::IsConstruct(module_[id].op)) continue;
      const Construct construct = module_.construct(id);
      if (IsBreakable(id)) Push(id);
      for (uint32_t i = 0; i < construct.region_count; ++i) FindCrossings(construct.region(i));
      if (IsBreakable(id)) open_.pop_back();
    }
  }

  bool IsRerouted(LabelId label) const {
    return flags_.contains(label) || crossed_.contains(label);
  }

  // The edges of a rerouted label are numbered afresh.
  void AppendExit(LabelId label, Nodes& nodes) {
    if (Crosses(label)) {
      open_.back().crossing.insert(label);
      label = open_.back().merge;
    }
    nodes.push_back(module_.AddExit({label, module_[label].edges++}));
  }

  void Reroute(RegionId region) {
    Nodes nodes = RoomFor(region);
    for (const Id id : module_.List(module_[region].nodes)) {
      const ir::Exit exit = module_.exit(id);
      if (ir::IsConstruct(module_[id].op)) {
        RerouteConstruct(id, nodes);
      } else if (exit.label && IsRerouted(exit.label)) {
        for (const Id phi : module_.List(module_[exit.label].phis)) {
          nodes.push_back(AddStore(VariableFor(phi), module_.operand(phi, exit.edge)));
        }
        if (Crosses(exit.label)) nodes.push_back(SetFlag(exit.label, true));
        AppendExit(exit.label, nodes);
      } else {
        nodes.push_back(id);
      }
    }
    module_[region].nodes = module_.AddRange(nodes);
  }

  void RerouteConstruct(Id id, Nodes& nodes) {
    const Construct construct = module_.construct(id);
    const bool completed = module_[construct.merge].edges != 0;
    if (IsRerouted(construct.merge)) module_[construct.merge].edges = 0;
    if (flags_.contains(construct.merge)) nodes.push_back(SetFlag(construct.merge, false));
    nodes.push_back(id);
    if (IsBreakable(id)) Push(id);
    for (uint32_t i = 0; i < construct.region_count; ++i) Reroute(construct.region(i));
    if (!IsBreakable(id)) return;
    std::set<LabelId> crossing = std::move(open_.back().crossing);
    open_.pop_back();

    for (const LabelId label : crossing) {
      if (!completed && label == *crossing.rbegin()) {
        AppendExit(label, nodes);
      } else {
        AppendTest(label, nodes);
      }
    }
    if (!IsRerouted(construct.merge)) return;
    for (const Id phi : module_.List(std::exchange(module_[construct.merge].phis, {}))) {
      const Id variable = std::exchange(variables_[phi], {});
      module_[phi].op = Op::OpLoad;
      module_.SetOperands(phi, std::span(&variable, 1));
      nodes.push_back(phi);
    }
  }

  void AppendTest(LabelId label, Nodes& nodes) {
    const LabelId merge = module_.AddLabel();
    module_[merge].edges = 1;
    Nodes leave;
    AppendExit(label, leave);
    const Id stay = module_.AddExit({merge, 0});
    const ir::Region arms[2] = {{module_.AddRange(leave)}, {module_.AddRange(std::span(&stay, 1))}};
    const uint32_t control = 0;
    nodes.push_back(module_.Add(Op::OpLoad, BoolType(module_), {flags_[label]}));
    nodes.push_back(
        module_.AddConstruct(Op::If, nodes.back(), merge, arms, std::span(&control, 1)));
  }

  // The value as it can be had here. Pointers and images cannot be stored, so they are made again.
  Id Reach(Id value, Nodes& nodes, int depth = 0) {
    const LabelId home = value.index < homes_.size() ? homes_[value.index] : LabelId{};
    if (!home || !closed_.contains(home)) return value;
    if (module_.type_of(value).leaves != 0) {
      nodes.push_back(module_.Add(Op::OpLoad, module_[value].type, {VariableFor(value)}));
      module_[nodes.back()].attributes =
          module_[value].attributes.only(ir::Attributes::kNonUniform);
      return nodes.back();
    }
    const bool repeatable =
        module_[value].op == Op::OpLoad
            ? module_[PointerRoot(module_, module_.operand(value, 0))].has(ir::Node::kReadOnly)
            : ir::HasTrait(module_[value].op, ir::kReusable) &&
                  !ir::HasTrait(module_[value].op, ir::kReadsImage);
    possible_ &= repeatable && depth < 8;
    if (!possible_) return value;
    const Id copy = module_.Copy(value, [](Id operand) { return operand; });
    for (uint32_t i = 0; i < module_[copy].id_count; ++i) ReachOperand(copy, i, nodes, depth + 1);
    nodes.push_back(copy);
    return copy;
  }

  void ReachOperand(Id id, uint32_t i, Nodes& nodes, int depth = 0) {
    if (i < module_[id].id_count)
      module_.set_operand(id, i, Reach(module_.operand(id, i), nodes, depth));
  }

  void ReachEdge(ir::Exit exit, Nodes& nodes) {
    for (const Id phi : module_.List(module_[exit.label].phis)) ReachOperand(phi, exit.edge, nodes);
  }

  void DefinePhis(LabelId label) {
    for (const Id phi : module_.ids(module_[label].phis)) homes_[phi.index] = home_;
  }

  void LoadLeaks(RegionId region) {
    DefinePhis(module_[region].entry);
    Nodes nodes = RoomFor(region);
    for (const Id id : module_.List(module_[region].nodes)) {
      for (uint32_t i = 0; i < module_[id].id_count; ++i) ReachOperand(id, i, nodes);
      ReachEdge(module_.exit(id), nodes);
      if (ir::IsConstruct(module_[id].op)) LoadLeaksIn(id, nodes);
      homes_[id.index] = home_;
      nodes.push_back(id);
    }
    module_[region].nodes = module_.AddRange(nodes);
  }

  void LoadLeaksIn(Id id, Nodes& before) {
    const Construct construct = module_.construct(id);
    const uint32_t entered = module_[id].op == Op::Loop ? 1 : construct.region_count;
    for (uint32_t i = 0; i < entered; ++i)
      ReachEdge({module_[construct.region(i)].entry, 0}, before);
    const LabelId outer = home_;
    if (IsRerouted(construct.merge)) home_ = construct.merge;
    for (uint32_t i = 0; i < construct.region_count; ++i) LoadLeaks(construct.region(i));
    if (home_ != outer) closed_.insert(home_);
    home_ = outer;
    DefinePhis(construct.merge);
  }

  void StoreLeak(Id value, Nodes& nodes) {
    const auto variable = variables_.find(value);
    if (variable != variables_.end() && variable->second)
      nodes.push_back(AddStore(variable->second, value));
  }

  void StoreLeaks(RegionId region) {
    Nodes nodes = RoomFor(region);
    for (const Id phi : module_.List(module_[module_[region].entry].phis)) StoreLeak(phi, nodes);
    for (const Id id : module_.List(module_[region].nodes)) {
      nodes.push_back(id);
      StoreLeak(id, nodes);
      if (!ir::IsConstruct(module_[id].op)) continue;
      const Construct construct = module_.construct(id);
      for (uint32_t i = 0; i < construct.region_count; ++i) StoreLeaks(construct.region(i));
      for (const Id phi : module_.List(module_[construct.merge].phis)) StoreLeak(phi, nodes);
    }
    module_[region].nodes = module_.AddRange(nodes);
  }

  Module& module_;
  ir::Function& function_;
  bool possible_ = true;
  std::vector<Breakable> open_;
  std::map<LabelId, Id> flags_;  // For each label that some exit reaches by crossing.
  std::set<LabelId> crossed_;
  std::map<Id, Id> variables_;  // For values.

  // The innermost rerouted construct around each node, around the current one, and those left.
  std::vector<LabelId> homes_;
  LabelId home_;
  std::set<LabelId> closed_;
};

}  // namespace

Lowered LowerExits(Module& module) {
  Lowered lowered = Lowered::kDirectly;
  for (ir::Function& function : module.functions) {
    if (!function.live || !function.structured) continue;
    if (NestExits(module, function.body))
      lowered = std::max(lowered, Lowering(module, function).Run());
  }
  return lowered;
}

}  // namespace spvfold::passes
