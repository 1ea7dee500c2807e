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

  Environment() { marks_.push_back({}); }

  void set_observer(Observer* observer) { observer_ = observer; }

  uint32_t size() const { return static_cast<uint32_t>(slots_.size()); }

  // The slot lives until the innermost mark is closed. Its phis will have these attributes.
  void AddSlot(ir::Id value, ir::Attributes attributes) { slots_.push_back({value, attributes}); }

  // None if the value is unknown and must be loaded.
  ir::Id Get(uint32_t slot) const { return slots_[slot].value; }
  ir::Attributes attributes(uint32_t slot) const { return slots_[slot].attributes; }

  void Set(uint32_t index, ir::Id value) {
    Slot& slot = slots_[index];
    if (slot.value == value) return;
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
  void ListChanges(uint32_t mark, Arena<Change>& changes) const;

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
};

}  // namespace spvfold::simplify
