#include "passes/sweep.h"

#include <tuple>
#include <vector>

#include "ir/editor.h"
#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::passes {
namespace {

using ir::Id;
using ir::Module;
using ir::Node;

// A live node needs its operands and the construct around it. A live construct needs its exits, and
// a live variable its stores: those wait in a list of its dependants.
class Sweeper : public ir::Visitor<Sweeper> {
 public:
  explicit Sweeper(Module& module)
      : Visitor(module), editor_(module), states_(module.size()), owners_(module.label_count()) {
    links_.Extend(module.size());
    work_.Extend(module.size() + size_t{1});
  }

  void Run() {
    for (const uint32_t root : module_.root_functions) Mark(module_.functions[root].node);
    for (size_t next = 0; next < work_size_; ++next) Follow(work_[next]);
    for (ir::Function& function : editor_.module().functions) {
      function.live = IsLive(function.node);
      if (!function.live) continue;
      std::erase_if(function.variables, [&](Id id) { return !IsLive(id); });
      Compactor(*this).VisitRegion(function.body);
    }
  }

  void VisitPhi(Id) {}

  void VisitNode(Id id) {
    SetParent(id, parent_);
    const Op op = module_[id].op;
    if (op == Op::Exit) {
      Depend(id, owners_[module_.exit(id).label.index]);
    } else if (op == Op::OpStore && IsPlainAccess(module_, id)) {
      const Id root = PointerRoot(module_, module_.operand(id, 0));
      module_[root].has(Node::kLocalMemory) ? Depend(id, root) : Mark(id);
    } else if (!IsRemovable(module_, id)) {
      Mark(id);
    } else if (op == Op::OpLoad && loop_) {
      // The loop may be waiting for another invocation.
      const Node& root = module_[PointerRoot(module_, module_.operand(id, 0))];
      if (!root.has(Node::kLocalMemory | Node::kOwnOutput | Node::kReadOnly | Node::kNonWritable))
        Mark(loop_);
    } else if (ir::ReadsStorageImage(op) && loop_ && !IsPlainImageRead(module_, id)) {
      Mark(loop_);
    }
  }

  void VisitConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    SetParent(id, parent_);
    Own(construct.merge, id);
    if (module_[construct.merge].edges == 0) Mark(id);
    for (uint32_t i = 0; i < construct.region_count; ++i)
      Own(module_[construct.region(i)].entry, id);
    const std::pair outer(parent_, loop_);
    parent_ = id;
    if (module_[id].op == Op::Loop) loop_ = id;
    VisitRegionsOf(id);
    std::tie(parent_, loop_) = outer;
  }

 private:
  // Bits of a node's state. Most nodes are dead, so a link is written only when its bit is set.
  static constexpr uint16_t kLive = 1;
  static constexpr uint16_t kHasParent = 2;
  static constexpr uint16_t kHasDependants = 4;

  struct Links {
    Id parent;
    Id first_dependant;
    Id next_dependant;
  };

  bool IsLive(Id id) const { return (states_[id.index] & kLive) != 0; }

  // Without a branch, since nothing predicts whether a value has been seen.
  void Mark(Id id) {
    work_[work_size_] = id;
    work_size_ += ~states_[id.index] & kLive;
    states_[id.index] |= kLive;
  }

  void SetParent(Id id, Id parent) {
    links_[id.index].parent = parent;
    states_[id.index] |= kHasParent;
  }

  Id FirstDependant(Id id) const {
    return (states_[id.index] & kHasDependants) != 0 ? links_[id.index].first_dependant : Id{};
  }

  void Depend(Id id, Id on) {
    if (IsLive(on)) return Mark(id);
    links_[id.index].next_dependant = FirstDependant(on);
    links_[on.index].first_dependant = id;
    states_[on.index] |= kHasDependants;
  }

  void Follow(Id id) {
    for (Id next = FirstDependant(id); next; next = links_[next.index].next_dependant) Mark(next);
    if (const std::optional<uint32_t> function = module_.FunctionIndex(id)) {
      for (const Id variable : module_.functions[*function].variables) {
        if (module_[variable].attributes.has(ir::Attributes::kSealed)) Mark(variable);
      }
      return VisitRegion(module_.functions[*function].body);
    }
    if (module_[id].has(Node::kGlobal)) return;
    if ((states_[id.index] & kHasParent) != 0) Mark(links_[id.index].parent);
    for (const uint32_t operand : module_.operand_words(id)) Mark({operand});
  }

  void Own(ir::LabelId label, Id construct) {
    owners_[label.index] = construct;
    for (const Id phi : module_.ids(module_[label].phis)) SetParent(phi, construct);
  }

  struct Compactor : ir::Visitor<Compactor> {
    explicit Compactor(Sweeper& of) : Visitor(of.module_), sweeper(of) {}

    void Compact(ir::Range& range) {
      sweeper.editor_.Filter(range, [&](Id id) { return sweeper.IsLive(id); });
    }
    void VisitRegion(ir::RegionId region) {
      Module& module = sweeper.editor_.module();
      Compact(module[module[region].entry].phis);
      Compact(module[region].nodes);
      Visitor::VisitRegion(region);
    }
    void VisitConstruct(Id id) {
      Compact(sweeper.editor_.module()[module_.construct(id).merge].phis);
      VisitRegionsOf(id);
    }

    Sweeper& sweeper;
  };

  ir::Editor editor_;
  Id parent_;  // The construct, and the loop, around the node being visited.
  Id loop_;
  Arena<Links> links_;
  std::vector<uint16_t> states_;
  std::vector<Id> owners_;  // By label.
  Arena<Id> work_;
  size_t work_size_ = 0;
};

}  // namespace

void Sweep(Module& module) { Sweeper(module).Run(); }

}  // namespace spvfold::passes
