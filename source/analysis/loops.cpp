#include "analysis/loops.h"

#include <algorithm>
#include <map>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::analysis {
namespace {

using ir::Id;

// Looks for a value that can be neither stored nor repeated, and that is used outside its region.
class FragileLeaks : public ir::Visitor<FragileLeaks> {
 public:
  explicit FragileLeaks(const ir::Module& module) : Visitor(module) {}

  void VisitRegion(ir::RegionId region) {
    const size_t first = open_.size();
    Visitor::VisitRegion(region);
    for (; open_.size() > first; open_.pop_back()) closed_[open_.back()] = true;
  }

  void VisitPhi(Id phi) { found |= module_.type_of(phi).leaves == 0; }

  void VisitNode(Id id) {
    bool fragile = !IsRepeatable(module_, id);
    for (const uint32_t operand : module_.operand_words(id)) {
      const auto entry = closed_.find({operand});
      fragile |= entry != closed_.end();
      found |= entry != closed_.end() && entry->second;
    }
    if (!fragile || !module_[id].type || module_.type_of(id).leaves != 0) return;
    closed_[id] = false;
    open_.push_back(id);
  }

  bool found = false;

 private:
  std::map<Id, bool> closed_;  // Of each such value, whether its region has ended.
  std::vector<Id> open_;
};

}  // namespace

std::optional<Counter> FindCounter(const ir::Module& module, Id loop) {
  const ir::Construct construct = module.construct(loop);
  const ir::Region body = module[construct.region(0)];
  const std::span<const Id> nodes = module.ids(body.nodes);
  const auto branch =
      std::ranges::find_if(nodes, [&](Id id) { return ir::IsConstruct(module[id].op); });
  if (branch == nodes.end() || module[*branch].op != Op::If) return std::nullopt;
  const auto leaves = [&](uint32_t arm) {
    return module.lone_exit(module.construct(*branch).region(arm)).label == construct.merge;
  };
  const ir::Value condition(module, module.operand(*branch, 0));
  const std::optional<Relation> test = RelationOf(condition);
  if (!test || test->domain == Relation::Domain::kFloat || leaves(0) == leaves(1) ||
      condition.attributes().has(ir::Attributes::kRelaxed)) {
    return std::nullopt;
  }
  for (const Id phi : module.ids(module[body.entry].phis)) {
    const ir::Value next(module, module.operand(phi, 1));
    if ((phi != test->left && phi != test->right) ||
        (!next.is(Op::OpIAdd) && !next.is(Op::OpISub)) || next[0].id() != phi ||
        next.attributes().has(ir::Attributes::kRelaxed)) {
      continue;
    }
    const auto step = static_cast<int64_t>(IndexValue(module, next[1]).value_or(0));
    if (step == 0 || step <= INT32_MIN || step > INT32_MAX) continue;
    return Counter{phi, next.is(Op::OpIAdd) ? step : -step, leaves(0) ? test->Negated() : *test};
  }
  return std::nullopt;
}

std::optional<uint64_t> TripCount(const ir::Module& module, const Counter& counter) {
  const bool left = counter.test.left == counter.phi;
  const std::optional<uint64_t> first = IndexValue(module, module.operand(counter.phi, 0));
  const std::optional<uint64_t> bound =
      IndexValue(module, left ? counter.test.right : counter.test.left);
  const Relation::Kind kind = counter.test.kind;
  if (!first || !bound || module.type_of(counter.phi).shape.width > 32 ||
      kind == Relation::Kind::kEqual ||
      (kind != Relation::Kind::kUnequal && left != (counter.step > 0))) {
    return std::nullopt;
  }
  const int64_t stride = std::abs(counter.step);
  const auto distance = static_cast<int64_t>(counter.step > 0 ? *bound - *first : *first - *bound) +
                        (kind == Relation::Kind::kAtMost ? 1 : 0);
  return distance <= 0 ? 0 : (distance + stride - 1) / stride;
}

std::optional<uint64_t> TripCount(const ir::Module& module, Id loop) {
  const std::optional<Counter> counter = FindCounter(module, loop);
  return counter ? TripCount(module, *counter) : std::nullopt;
}

bool IsRepeatable(const ir::Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpLoad) {
    return (ir::HasTrait(op, ir::kReusable) && !ir::HasTrait(op, ir::kReadsImage)) ||
           op == Op::OpImageTexelPointer;
  }
  const Id pointer = module.operand(id, 0);
  return module[PointerRoot(module, pointer)].has(ir::Node::kReadOnly) ||
         module.type_of(pointer).storage == StorageClass::UniformConstant;
}

bool MayGainEdges(const ir::Module& module, const ir::Function& function) {
  FragileLeaks leaks(module);
  leaks.VisitRegion(function.body);
  return !leaks.found;
}

}  // namespace spvfold::analysis
