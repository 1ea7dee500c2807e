#include "passes/common_arms.h"

#include <algorithm>
#include <vector>

#include "analysis/liveness.h"
#include "analysis/memory.h"
#include "analysis/uniformity.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::passes {
namespace {

using analysis::Effect;
using ir::Attributes;
using ir::Id;
using ir::Node;

// Inner constructs come first, so that what has left one can go on leaving the next.
class Sharer {
 public:
  Sharer(rules::Builder& builder, const ir::Function& function, ir::SideTable<bool>& moved)
      : out_(builder), module_(builder.module()), function_(function), moved_(moved) {}

  void VisitRegion(ir::RegionId region) {
    const ir::Range nodes = module_[region].nodes;
    std::vector<Id> rebuilt;
    uint32_t copied = 0;
    for (uint32_t i = 0; i < nodes.size; ++i) {
      const Id id = module_.at(nodes, i);
      if (!ir::IsConstruct(module_[id].op) || !HasArms(id)) continue;
      const std::vector<Id> heads = TakeHeads(id);
      const std::vector<Id> tails = TakeTails(module_.construct(id));
      if (heads.empty() && tails.empty()) continue;
      out_.Note(rules::PassRule::kCommonToArms, id);
      for (; copied < i; ++copied) rebuilt.push_back(module_.at(nodes, copied));
      rebuilt.insert(rebuilt.end(), heads.begin(), heads.end());
      rebuilt.push_back(module_.at(nodes, copied++));
      rebuilt.insert(rebuilt.end(), tails.rbegin(), tails.rend());
    }
    if (copied == 0) return;
    for (; copied < nodes.size; ++copied) rebuilt.push_back(module_.at(nodes, copied));
    out_.SetNodes(region, rebuilt);
    module_.changes |= ir::Changed::kValues | ir::Changed::kUses;
  }

 private:
  // Whether exactly one of its regions runs, and each does more than leave.
  bool HasArms(Id id) const {
    const ir::Construct construct = module_.construct(id);
    if (module_[id].op == Op::Loop || construct.region_count < 2) return false;
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const ir::Region& region = module_[construct.region(i)];
      if (region.entry || region.nodes.size < 2) return false;
    }
    return true;
  }

  Id Operand(Id id, uint32_t i) const {
    const Id value = module_.operand(id, i);
    const bool copy = module_[value].op == Op::OpCopyObject && module_[value].attributes.bits == 0;
    return copy ? Operand(value, 0) : value;
  }

  bool Same(Id a, Id b) const {
    const Node& x = module_[a];
    const Node& y = module_[b];
    if (x.op != y.op || x.type != y.type || x.id_count != y.id_count ||
        x.attributes != y.attributes) {
      return false;
    }
    for (uint32_t i = 0; i < x.id_count; ++i) {
      if (Operand(a, i) != Operand(b, i)) return false;
    }
    return std::ranges::equal(module_.literals(a), module_.literals(b));
  }

  // A subgroup operation is not, since more invocations would take part in it. Nor is a read
  // that takes a derivative.
  bool IsMovable(Id id) const {
    const Node& node = module_[id];
    if (!out_.MayMove(id) || node.attributes.has(Attributes::kFeedsInvariant) ||
        node.op == Op::OpCopyObject ||
        (ir::HasTrait(node.op, ir::kReadsImage) && !IsFetch(node.op)) ||
        module_.type(node.type).kind == ir::Type::Kind::kCooperative) {
      return false;
    }
    return (ir::HasTrait(node.op, ir::kReusable) || node.op == Op::OpLoad ||
            node.op == Op::OpStore) &&
           analysis::EffectOf(module_, id).kind < Effect::Kind::kTouchesShared;
  }

  static bool IsFetch(Op op) {
    return op == Op::OpImageFetch || op == Op::OpImageSampleExplicitLod || op == Op::OpImageGather;
  }

  // A texel then holds its registers through the arms. A wave that takes only one gains nothing.
  bool PaysToLead(Id id, Id construct) {
    if (!ir::HasTrait(module_[id].op, ir::kReadsImage)) return true;
    if (!liveness_) {
      liveness_.emplace(module_, function_);
      out_.BeginFunction(function_.controls);
      uniformity_.Analyze(function_);
    }
    return !uniformity_.IsUniform(module_.operand(construct, 0)) &&
           liveness_->Extend(id, construct, construct);
  }

  // The nodes of an arm that always run, up to any that nothing may pass.
  std::span<const Id> Head(ir::RegionId region) const {
    const std::span<const Id> nodes = module_.ids(module_[region].nodes);
    uint32_t size = 0;
    for (; size < std::min<size_t>(nodes.size(), kMaxComparedInArm); ++size) {
      const Op op = module_[nodes[size]].op;
      if (op != Op::OpStore && !ir::HasTrait(op, ir::kRemovable)) break;
    }
    return nodes.first(size);
  }

  // Whether the node may pass all that stays before it.
  bool MayLead(std::span<const Id> head, Id id) const {
    const Effect effect = analysis::EffectOf(module_, id);
    for (size_t i = 0; head[i] != id; ++i) {
      if (!moved_.Get(head[i]) && !effect.CommutesWith(analysis::EffectOf(module_, head[i])))
        return false;
    }
    return true;
  }

  // A new node, since the builder knows the old one by the state of memory in its arm.
  Id Stand(Id id) {
    return module_.Copy(id, [&, i = 0U](Id) mutable { return Operand(id, i++); });
  }

  // Operands that are the same in two arms come from before both.
  std::vector<Id> TakeHeads(Id branch) {
    const ir::Construct construct = module_.construct(branch);
    heads_.clear();
    for (uint32_t i = 0; i < construct.region_count; ++i)
      heads_.push_back(Head(construct.region(i)));
    std::vector<Id> shared;
    std::vector<Id> twins;
    for (const Id id : heads_[0]) {
      twins.clear();
      for (const std::span<const Id> head : std::span(heads_).subspan(1)) {
        const auto twin = std::ranges::find_if(
            head, [&](Id other) { return Same(id, other) && !moved_.Get(other); });
        if (twin == head.end() || !IsMovable(id) || !MayLead(head, *twin)) break;
        twins.push_back(*twin);
      }
      if (twins.size() + 1 != heads_.size() || !MayLead(heads_[0], id) || !PaysToLead(id, branch))
        continue;
      shared.push_back(Stand(id));
      twins.push_back(id);
      for (const Id twin : twins) {
        moved_[twin] = true;
        if (module_[twin].type) out_.Replace(twin, shared.back());
      }
    }
    for (uint32_t i = 0; !shared.empty() && i < construct.region_count; ++i) {
      out_.Filter(module_[construct.region(i)].nodes,
                  [&](Id id) { return module_[id].type || !moved_.Get(id); });
    }
    return shared;
  }

  // The store before the arm's exit, with at most arithmetic between.
  Id LastStore(ir::RegionId region) const {
    const ir::Range nodes = module_[region].nodes;
    for (uint32_t i = 2; i <= std::min(nodes.size, kMaxComparedInArm); ++i) {
      const Id id = module_.at(nodes, nodes.size - i);
      if (moved_.Get(id)) continue;
      if (module_[id].op == Op::OpStore) return id;
      if (!ir::HasTrait(module_[id].op, ir::kReusable) ||
          analysis::EffectOf(module_, id).kind != Effect::Kind::kNone) {
        break;
      }
    }
    return {};
  }

  // The same value, to the same pointer or to equal access chains.
  bool SameStore(Id a, Id b) const {
    if (!b || Operand(a, 1) != Operand(b, 1) || module_[a].attributes != module_[b].attributes ||
        !std::ranges::equal(module_.literals(a), module_.literals(b))) {
      return false;
    }
    const Id pointer = Operand(a, 0);
    return pointer == Operand(b, 0) || (ir::IsAccessChain(module_[pointer].op) &&
                                        IsMovable(pointer) && Same(pointer, Operand(b, 0)));
  }

  // Gives the nodes last first.
  std::vector<Id> TakeTails(const ir::Construct& construct) {
    std::vector<Id> shared;
    std::vector<Id> stores;
    // Each arm must go on after the branch, and from its end alone.
    if (module_[construct.merge].edges != construct.region_count) return shared;
    for (bool same = true; same;) {
      stores.clear();
      for (uint32_t i = 0; same && i < construct.region_count; ++i) {
        stores.push_back(LastStore(construct.region(i)));
        same = module_.exit(module_.last(construct.region(i))).label == construct.merge &&
               SameStore(stores[0], stores[i]);
      }
      if (!same || !IsMovable(stores[0])) break;
      const Id store = Stand(stores[0]);
      shared.push_back(store);
      const Id pointer = Operand(stores[0], 0);
      if (std::ranges::any_of(stores, [&](Id id) { return Operand(id, 0) != pointer; })) {
        shared.push_back(Stand(pointer));
        out_.SetOperand(store, 0, shared.back());
      }
      for (const Id id : stores) moved_[id] = true;
    }
    for (uint32_t i = 0; !shared.empty() && i < construct.region_count; ++i) {
      out_.Filter(module_[construct.region(i)].nodes,
                  [&](Id id) { return module_[id].type || !moved_.Get(id); });
    }
    return shared;
  }

  rules::Builder& out_;
  ir::Module& module_;
  const ir::Function& function_;
  ir::SideTable<bool>& moved_;
  std::optional<analysis::Liveness> liveness_;  // These two, once a texel is in question.
  analysis::Uniformity uniformity_{out_};
  std::vector<std::span<const Id>> heads_;  // Of each arm.
};

}  // namespace

void ShareCommonToArms(rules::Builder& builder) {
  ir::Module& module = builder.module();
  // A module without constructs has only the empty label.
  if (!builder.Enabled(rules::PassRule::kCommonToArms) || module.label_count() == 1) return;
  ir::SideTable<bool> moved;
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.structured) continue;
    Sharer sharer(builder, function, moved);
    ForEachRegion(module, function.body, [&](ir::RegionId region) { sharer.VisitRegion(region); });
  }
}

}  // namespace spvfold::passes
