// The current value of every leaf of every promoted variable.
//
// A branch costs only what it changes: each slot's first change after a mark goes on a trail, from
// which the changes can be listed or undone.
#pragma once

#include <cstdint>

#include "ir/node.h"
#include "support/arena.h"

namespace spvfold::simplify {

class Environment {
 public:
  struct Change {
    uint32_t slot;
    ir::Id value;
  };

  // Is told of all that happens.
  class Observer {
   public:
    virtual void Changed(uint32_t slot, ir::Id value) = 0;
    virtual void Opened() = 0;
    virtual void Closed() = 0;
    virtual void RolledBack() = 0;

   protected:
    ~Observer() = default;
  };

  // `size` counts the instructions that the walk has written.
  explicit Environment(const uint64_t& size) : size_(size) { marks_.push_back({}); }

  // Starts the budget of a function of this size. Every slot must be unknown.
  void BeginFunction(bool follows, uint64_t input_size);

  // Accounts for work on merging values, and for the operands of new phis. Past the budget it
  // gives up: every slot is unknown from then on, whatever is set or undone.
  void Spend(uint64_t work, uint64_t phi_operands = 0);
  bool given_up() const { return given_up_; }

  void set_observer(Observer* observer) { observer_ = observer; }

  uint32_t size() const { return static_cast<uint32_t>(slots_.size()); }

  // The slot lives until the innermost mark is closed. Its phis will have these attributes.
  void AddSlot(ir::Id value, ir::Attributes attributes) {
    slots_.push_back({given_up_ ? ir::Id{} : value, attributes});
  }

  // None if the value is unknown and must be loaded.
  ir::Id Get(uint32_t slot) const { return slots_[slot].value; }
  ir::Attributes attributes(uint32_t slot) const { return slots_[slot].attributes; }

  void Set(uint32_t index, ir::Id value) {
    Slot& slot = slots_[index];
    if (slot.value == value || given_up_) return;
    if (index < marks_.back().slots && slot.logged <= marks_.back().trail) {
      trail_.push_back({index, slot.value, slot.logged});
      slot.logged = static_cast<uint32_t>(trail_.size());
    }
    slot.value = value;
    if (observer_ != nullptr) observer_->Changed(index, value);
  }

  // Marks nest. Gives the new one's depth.
  uint32_t Open() {
    if (observer_ != nullptr) observer_->Opened();
    marks_.push_back({static_cast<uint32_t>(trail_.size()), size()});
    return static_cast<uint32_t>(marks_.size() - 1);
  }
  // Keeps the changes since the innermost mark, as changes since the one before it.
  void Close();
  // Undoes the changes since the innermost mark.
  void Rollback();

  // Appends the slots that existed at a mark and have changed since; some more than once.
  void ListChanges(uint32_t mark, Arena<Change>& changes);

 private:
  struct Slot {
    ir::Id value;
    ir::Attributes attributes;
    uint32_t logged = 0;  // The size of the trail after its latest entry.
  };
  struct Entry {
    uint32_t slot;
    ir::Id value;
    uint32_t logged;
  };
  struct Mark {
    uint32_t trail = 0;
    uint32_t slots = 0;
  };

  Arena<Slot> slots_;
  Arena<Entry> trail_;
  Arena<Mark> marks_;
  Observer* observer_ = nullptr;

  const uint64_t& size_;
  uint64_t first_size_ = 0;
  uint64_t input_size_ = 0;
  uint64_t work_ = 0;
  uint64_t phi_operands_ = 0;
  bool given_up_ = false;
};

}  // namespace spvfold::simplify
