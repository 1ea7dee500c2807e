#include "passes/nest_exits.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace spvfold::passes {
namespace {

using ir::Construct;
using ir::Id;
using ir::Module;
using Nodes = std::vector<Id>;

// Each exit adds a level of nesting. With more, a switch around the region is the shorter form.
constexpr uint32_t kMaxExits = 4;

class Nester {
 public:
  Nester(Module& module, ir::LabelId label) : module_(module), label_(label) {}

  enum Shape { kNoExit, kNestable, kBlocked };

  Shape ShapeOf(ir::RegionId region) {
    Shape shape = kNoExit;
    for (const Id id : module_.ids(module_[region].nodes)) {
      if (module_.exit(id).label == label_) shape = std::max(shape, kNestable);
      if (!ir::IsConstruct(module_[id].op)) continue;
      const Construct construct = module_.construct(id);
      Shape inner = kNoExit;
      for (uint32_t i = 0; i < construct.region_count; ++i) {
        inner = std::max(inner, ShapeOf(construct.region(i)));
      }
      if (inner == kNoExit) continue;
      // What follows can move only if it has one place to go.
      if (inner == kBlocked || module_[id].op != Op::If || module_[construct.merge].edges > 1)
        return kBlocked;
      holders_.push_back(id);
      shape = kNestable;
    }
    return shape;
  }

  // Takes the exits out of `nodes`. Gives the values at its end, if that can be reached.
  std::optional<Nodes> Rewrite(Nodes& nodes) {
    const auto holder =
        std::find_first_of(nodes.begin(), nodes.end(), holders_.begin(), holders_.end());
    if (holder != nodes.end()) {
      const Nodes rest(holder + 1, nodes.end());
      nodes.erase(holder + 1, nodes.end());
      return RewriteIf(nodes.back(), rest);
    }
    if (nodes.empty() || module_.exit(nodes.back()).label != label_) return std::nullopt;
    Nodes values = module_.List(module_[label_].phis);
    for (Id& value : values) value = module_.operand(value, module_.exit(nodes.back()).edge);
    nodes.pop_back();
    return values;
  }

 private:
  std::optional<Nodes> RewriteIf(Id id, const Nodes& rest) {
    const Construct construct = module_.construct(id);
    std::vector<Nodes> edges;
    for (uint32_t arm = 0; arm < 2; ++arm) {
      Nodes nodes = module_.List(module_[construct.region(arm)].nodes);
      if (!nodes.empty() && module_.exit(nodes.back()).label == construct.merge) {
        nodes.pop_back();
        nodes.insert(nodes.end(), rest.begin(), rest.end());
      }
      if (std::optional<Nodes> values = Rewrite(nodes)) {
        nodes.push_back(module_.AddExit({construct.merge, static_cast<uint32_t>(edges.size())}));
        edges.push_back(std::move(*values));
      }
      module_[construct.region(arm)].nodes = module_.AddRange(nodes);
    }
    Nodes phis;
    for (uint32_t i = 0; edges.size() == 2 && i < edges[0].size(); ++i) {
      if (edges[0][i] == edges[1][i]) continue;
      const ir::Node result = module_[module_.at(module_[label_].phis, i)];
      phis.push_back(edges[0][i] = module_.Add(Op::OpPhi, result.type, {edges[0][i], edges[1][i]}));
      module_[phis.back()].attributes = result.attributes;
    }
    module_[construct.merge] = {module_.AddRange(phis), static_cast<uint32_t>(edges.size())};
    return edges.empty() ? std::nullopt : std::optional(edges[0]);
  }

  Module& module_;
  ir::LabelId label_;
  Nodes holders_;  // The Ifs with an exit inside.
};

// Appends what replaces the Scope, if something can.
bool Dissolve(Module& module, const Construct& scope, Nodes& into) {
  Nester nester(module, scope.merge);
  if (module[scope.merge].edges > kMaxExits ||
      nester.ShapeOf(scope.first_region) != Nester::kNestable) {
    return false;
  }
  Nodes nodes = module.List(module[scope.first_region].nodes);
  const std::optional<Nodes> values = nester.Rewrite(nodes);
  into.insert(into.end(), nodes.begin(), nodes.end());
  for (uint32_t i = 0; values && i < values->size(); ++i) {
    into.push_back(module.at(module[scope.merge].phis, i));
    module.Forward(into.back(), (*values)[i]);
  }
  return true;
}

}  // namespace

bool NestExits(Module& module, ir::RegionId region) {
  const ir::Range range = module[region].nodes;
  bool has_scope = false;
  bool left = false;
  for (uint32_t i = 0; i < range.size; ++i) {
    const Id id = module.at(range, i);
    if (!ir::IsConstruct(module[id].op)) continue;
    has_scope |= module[id].op == Op::Scope;
    const Construct construct = module.construct(id);
    for (uint32_t r = 0; r < construct.region_count; ++r)
      left |= NestExits(module, construct.region(r));
  }
  if (!has_scope) return left;
  Nodes nodes;
  for (const Id id : module.List(range)) {
    const bool scope = module[id].op == Op::Scope;
    if (scope && Dissolve(module, module.construct(id), nodes)) continue;
    nodes.push_back(id);
    left |= scope;
  }
  module[region].nodes = module.AddRange(nodes);
  return left;
}

}  // namespace spvfold::passes
