// The one way to change a function in place, and the one place that knows what becomes of a value's
// decorations and source line when it is moved, speculated, merged or replaced.
#pragma once

#include <initializer_list>
#include <span>

#include "ir/float_controls.h"
#include "ir/module.h"

namespace spvfold::ir {

class Editor {
 public:
  // With `exact`, no float instruction permits more than kNoFlush.
  explicit Editor(Module& module, bool exact = false) : module_(module), exact_(exact) {}

  Module& module() const { return module_; }

  // --- What may be done. ir/policy.h decides on each decoration.

  // The controls must outlive the editing of the function.
  void BeginFunction(const FloatControls& controls) {
    controls_ = &controls;
    inherited_ = {};
  }
  // Float modes, `precise`, `Invariant` and what the value feeds, in one answer.
  Permissions PermissionsOf(Id id) const { return PermissionsByModule(id) & ~Withheld(id); }
  // The same, whatever it feeds.
  Permissions PermissionsByModule(Id id) const;
  // What its users cannot bear.
  Permissions Withheld(Id id) const;
  // Whether it means the same where other invocations run it. An access does not if an index on
  // its way must be dynamically uniform, since that may hold only where it stands.
  bool MayMove(Id id) const;
  // Whether it may move, is cheap, and is harmless where the program would not have run it.
  bool MaySpeculate(Id id) const;
  // The same, whatever it costs.
  bool IsHarmless(Id id) const;
  // Whether an equal instruction may stand for it. A rounding conversion may gain no use.
  bool MayMerge(Id id) const {
    return !module_[id].attributes.has(Attributes::kHasRounding | Attributes::kPinned);
  }

  // --- New nodes. They are in no region yet.

  // They take the source line and decorations of the instruction that they replace. The builder
  // says which that is before it applies a rule; a pass says so itself.
  void Replacing(Id id, Permissions needs = 0) {
    inherited_ = {.origin = module_[id].origin, .needs = needs};
    if (module_[id].attributes.bits != 0 || module_.has_fast_math) InheritDecorations(id);
    inherited_.attributes.feeds = module_[id].attributes.feeds;
  }
  // Gives them the source line of another instruction.
  void StandingAt(Id id) { inherited_.origin = module_[id].origin; }
  // Says that the replacement takes in this instruction too, so it keeps only the decorations that
  // both have. False, changing nothing, if that one is pinned or lacks a permission that is needed.
  bool Absorb(Id id);
  Id Draft(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals = {});
  // Gives a node that is no draft the source line of another, and only these of its decorations.
  void Derive(Id id, Id from, unsigned decorations = 0) { Derive(id, from, from, decorations); }
  void Derive(Id id, Id line, Id decorated, unsigned decorations) {
    module_[id].origin = module_[line].origin;
    module_[id].attributes = module_[decorated].attributes.only(decorations);
  }
  // A variable in Function memory that only its own accesses can see.
  Id DraftVariable(Id pointee, Id initializer = {});
  // An If that takes an exit, or else goes on.
  Id DraftTest(Id condition, Id exit);

  // --- Changes that show at once.

  void SetOperand(Id id, uint32_t i, Id value) {
    module_.set_operand(id, i, value);
    module_[id].flags |= Node::kChanged;
    module_.changes |= Changed::kValues | Changed::kUses;
  }
  // Makes a node another instruction, with the same type and uses.
  void Become(Id id, Op op, std::span<const Id> ids, std::span<const uint32_t> literals = {});
  // Makes it a copy of `value`, which tidying removes.
  void Replace(Id id, Id value);
  void AddPhi(LabelId label, Id phi) {
    std::vector<Id> phis = module_.List(module_[label].phis);
    phis.push_back(phi);
    module_[label].phis = module_.AddRange(phis);
  }
  void SetNodes(RegionId region, std::span<const Id> nodes) {
    module_[region].nodes = module_.AddRange(nodes);
  }
  // Of a region's nodes or a label's phis, keeps those that `keep` accepts. It must add no range.
  template <typename Keep>
  void Filter(Range& range, Keep keep) {
    const std::span<Id> ids = module_.ids(range);
    uint32_t kept = 0;
    for (const Id id : ids) {
      ids[kept] = id;
      kept += keep(id) ? 1 : 0;
    }
    range.size = kept;
  }

  // --- Changes that show at Commit, so that a visitor may ask for them as it goes. An anchor is in
  // a region, or has been inserted. Each puts the node right beside it, and gives the node.

  Id InsertBefore(Id anchor, Id id);
  Id InsertAfter(Id anchor, Id id);
  // The node must be in a region, and be no anchor.
  void MoveBefore(Id anchor, Id id) { edits_[EditOf(InsertBefore(anchor, id))].moved = true; }
  void Commit(const Function& function);

 protected:
  // What new instructions inherit.
  struct Inheritance {
    Id origin;
    Attributes attributes;
    Permissions declared = 0;
    Permissions needs = 0;
  };

  Module& module_;
  const FloatControls* controls_ = nullptr;
  Inheritance inherited_;

 private:
  // A node of a region, and those inserted beside it, make a list.
  struct Edit {
    Id node;
    uint32_t previous = 0;
    uint32_t next = 0;
    bool moved = false;
  };

  void InheritDecorations(Id id);
  uint32_t EditOf(Id id);
  void Link(uint32_t previous, uint32_t edit, uint32_t next);

  bool exact_;
  SideTable<uint32_t> edit_of_;
  std::vector<Edit> edits_{1};
};

}  // namespace spvfold::ir
