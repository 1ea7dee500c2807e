#include "passes/position.h"

#include <vector>

#include "analysis/feeds.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::passes {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Node;

class PositionCopier : public ir::Visitor<PositionCopier> {
 public:
  explicit PositionCopier(rules::Builder& builder)
      : Visitor(builder.module()), builder_(builder), edited_(builder.module()) {}

  void Run(const ir::Function& function) {
    stores_.clear();
    VisitRegion(function.body);
    for (const Id store : stores_)
      builder_.SetOperand(store, 1, CopyAll(module_.operand(store, 1)));
    builder_.Commit(function);
  }

  void VisitNode(Id id) {
    if (module_[id].op == Op::OpStore && analysis::StoresPosition(module_, id))
      stores_.push_back(id);
  }

  void VisitConstruct(Id id) {
    const ir::LabelId merge = module_.construct(id).merge;
    for (const Id phi : module_.ids(module_[merge].phis))
      labels_[phi] = module_[id].op != Op::Loop ? merge : ir::LabelId{};
    VisitRegionsOf(id);
  }

 private:
  bool MayCopy(Id id) const {
    const Node& node = module_[id];
    if (node.has(Node::kGlobal) || !module_.type_of(id).is(eval::Kind::kFloat) ||
        !builder_.MayMerge(id) || node.attributes.has(Attributes::kFeedsInvariant) ||
        (node.attributes.feeds & ir::Feeds::kRepeated) != 0)
      return false;
    if (node.op == Op::OpPhi) return static_cast<bool>(labels_.Get(id));
    if (node.op == Op::OpLoad) {
      return IsRemovable(module_, id) &&
             module_[PointerRoot(module_, module_.operand(id, 0))].has(Node::kReadOnly);
    }
    return ir::HasTrait(node.op, ir::kReusable) && !ir::HasTrait(node.op, ir::kReadsImage);
  }

  // Depth first, and operands in their order.
  Id CopyAll(Id value) {
    const auto waits = [&](Id id) { return !copies_.Get(id) && MayCopy(id); };
    std::vector<std::pair<Id, uint32_t>> path;
    const auto enter = [&](Id id) {
      copies_[id] = id;  // An invalid module may compute a value from itself.
      path.emplace_back(id, 0);
    };
    if (waits(value)) enter(value);
    while (!path.empty()) {
      const auto [id, next] = path.back();
      if (++path.back().second > module_[id].id_count) {
        Copy(id);
        path.pop_back();
      } else if (waits(module_.operand(id, next))) {
        enter(module_.operand(id, next));
      }
    }
    return CopyOf(value);
  }

  Id CopyOf(Id id) const { return copies_.Get(id) ? copies_.Get(id) : id; }

  void Copy(Id id) {
    const Id copy = edited_.Copy(id, [&](Id operand) { return CopyOf(operand); });
    copies_[id] = copy;
    edited_[copy].attributes.bits |= Attributes::kApart;
    edited_[copy].flags |= module_[id].flags & Node::kPartlyConstant;
    // Rules were refused for the position's sake.
    edited_[id].flags |= Node::kDeferred;
    edited_[copy].flags |= Node::kDeferred;
    edited_.changes |= ir::Changed::kPosition | ir::Changed::kPermissions;
    if (const ir::LabelId label = labels_.Get(id)) {
      builder_.AddPhi(label, copy);
    } else {
      builder_.InsertAfter(id, copy);
    }
  }

  rules::Builder& builder_;
  ir::Module& edited_;
  std::vector<Id> stores_;
  ir::SideTable<ir::LabelId> labels_;  // Of the phis that may be copied.
  ir::SideTable<Id> copies_;
};

}  // namespace

void SetPositionApart(rules::Builder& builder) {
  if (!builder.module().has_position) return;
  PositionCopier copier(builder);
  for (const ir::Function& function : builder.module().functions) {
    if (function.live && function.structured) copier.Run(function);
  }
}

void RejoinPosition(ir::Module& module) {
  module.changes |= ir::Changed::kTwins;
  for (const ir::Function& function : module.functions) {
    if (!function.live || !function.structured) continue;
    ForEachNode(module, function.body, [&](Id id) {
      Attributes& attributes = module[id].attributes;
      // Only a walk merges phis.
      if (attributes.has(Attributes::kApart) && module[id].op == Op::OpPhi)
        module.changes |= ir::Changed::kUnwalked;
      attributes.bits &= ~Attributes::kApart;
    });
  }
}

}  // namespace spvfold::passes
