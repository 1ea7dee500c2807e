#include "passes/nest_exits.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using ir::Construct;
using ir::Id;
using ir::Module;
using Nodes = std::vector<Id>;

class Nester : public ir::Visitor<Nester> {
 public:
  Nester(ir::Editor& editor, ir::LabelId label)
      : Visitor(editor.module()), editor_(editor), label_(label) {}

  enum Shape { kNoExit, kNestable, kBlocked };

  Shape ShapeOf(ir::RegionId region) {
    VisitRegion(region);
    return shape_;
  }

  void VisitNode(Id id) {
    if (module_.exit(id).label == label_) shape_ = std::max(shape_, kNestable);
  }

  void VisitConstruct(Id id) {
    const Shape before = std::exchange(shape_, kNoExit);
    VisitRegionsOf(id);
    if (shape_ != kNoExit) holders_.push_back(id);
    // What follows can move only if it has one place to go.
    const bool movable =
        module_[id].op == Op::If && module_[module_.construct(id).merge].edges <= 1;
    shape_ = std::max(before, shape_ == kNoExit || movable ? shape_ : kBlocked);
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
    Module& module = editor_.module();
    std::vector<Nodes> edges;
    for (uint32_t arm = 0; arm < 2; ++arm) {
      Nodes nodes = module_.List(module_[construct.region(arm)].nodes);
      if (!nodes.empty() && module_.exit(nodes.back()).label == construct.merge) {
        nodes.pop_back();
        nodes.insert(nodes.end(), rest.begin(), rest.end());
      }
      if (std::optional<Nodes> values = Rewrite(nodes)) {
        nodes.push_back(module.AddExit({construct.merge, static_cast<uint32_t>(edges.size())}));
        edges.push_back(std::move(*values));
      }
      editor_.SetNodes(construct.region(arm), nodes);
    }
    Nodes phis;
    for (uint32_t i = 0; edges.size() == 2 && i < edges[0].size(); ++i) {
      if (edges[0][i] == edges[1][i]) continue;
      const ir::Node result = module_[module_.at(module_[label_].phis, i)];
      phis.push_back(edges[0][i] = module.Add(Op::OpPhi, result.type, {edges[0][i], edges[1][i]}));
      module[phis.back()].attributes = result.attributes;
    }
    module[construct.merge] = {module.AddRange(phis), static_cast<uint32_t>(edges.size())};
    return edges.empty() ? std::nullopt : std::optional(edges[0]);
  }

  ir::Editor& editor_;
  ir::LabelId label_;
  Shape shape_ = kNoExit;
  Nodes holders_;  // The Ifs with an exit inside.
};

// Appends what replaces the Scope, if something can.
bool Dissolve(ir::Editor& editor, const Construct& scope, Nodes& into) {
  const Module& module = editor.module();
  Nester nester(editor, scope.merge);
  if (module[scope.merge].edges > kMaxNestedExits ||
      nester.ShapeOf(scope.first_region) != Nester::kNestable) {
    return false;
  }
  Nodes nodes = module.List(module[scope.first_region].nodes);
  const std::optional<Nodes> values = nester.Rewrite(nodes);
  into.insert(into.end(), nodes.begin(), nodes.end());
  for (uint32_t i = 0; values && i < values->size(); ++i) {
    into.push_back(module.at(module[scope.merge].phis, i));
    editor.Replace(into.back(), (*values)[i]);
  }
  return true;
}

}  // namespace

bool NestExits(ir::Editor& editor, const ir::Function& function) {
  const Module& module = editor.module();
  const auto is_scope = [&](Id id) { return module[id].op == Op::Scope; };
  bool left = false;
  ForEachRegion(module, function.body, [&](ir::RegionId region) {
    if (std::ranges::none_of(module.ids(module[region].nodes), is_scope)) return;
    Nodes nodes;
    for (const Id id : module.List(module[region].nodes)) {
      if (is_scope(id) && Dissolve(editor, module.construct(id), nodes)) continue;
      nodes.push_back(id);
      left |= is_scope(id);
    }
    editor.SetNodes(region, nodes);
  });
  return left;
}

}  // namespace spvfold::passes
