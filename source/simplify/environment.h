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

  Environment() { marks_.push_back({}); }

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
  }

  // Marks nest. Gives the new one's depth.
  uint32_t Open() {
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
};

}  // namespace spvfold::simplify
