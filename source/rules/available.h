#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "support/arena.h"

namespace spvfold::rules {

// The values that dominate the point of insertion, by hash. They leave in the reverse of the order
// in which they came, so emptying a slot never breaks a chain of probes, and the table stays small.
class AvailableValues {
 public:
  // The value that `equal` accepts, or none.
  template <typename Equal>
  ir::Id Find(uint32_t hash, Equal equal) const {
    return slots_[Probe(hash, equal)];
  }

  // The same, but if there is none, `id` becomes available at `time`.
  template <typename Equal>
  ir::Id FindOrAdd(uint32_t hash, Equal equal, ir::Id id, uint32_t time) {
    const uint32_t slot = Probe(hash, equal);
    if (slots_[slot]) return slots_[slot];
    slots_[slot] = id;
    entries_.push_back({hash, slot, time});
    if (entries_.size() > mask_ / kSlotsPerValue) Grow();
    return {};
  }

  // Withdraws those added since `time`.
  void Forget(uint32_t time) {
    size_t kept = entries_.size();
    for (; kept != 0 && entries_[kept - 1].time > time; --kept)
      slots_[entries_[kept - 1].slot] = {};
    entries_.Truncate(kept);
  }

 private:
  // So sparse that a slot which is taken nearly always holds the value sought.
  static constexpr uint32_t kSlotsPerValue = 8;

  struct Entry {
    uint32_t hash;
    uint32_t slot;
    uint32_t time;
  };

  template <typename Equal>
  uint32_t Probe(uint32_t hash, Equal equal) const {
    uint32_t slot = hash & mask_;
    while (slots_[slot] && !equal(slots_[slot])) slot = (slot + 1) & mask_;
    return slot;
  }

  [[gnu::noinline]] void Grow() {
    std::vector<ir::Id> old(slots_.size() * 4);
    old.swap(slots_);
    mask_ = static_cast<uint32_t>(slots_.size() - 1);
    for (size_t i = 0; i < entries_.size(); ++i) {
      const uint32_t slot = Probe(entries_[i].hash, [](ir::Id) { return false; });
      slots_[slot] = old[std::exchange(entries_[i].slot, slot)];
    }
  }

  uint32_t mask_ = 2047;
  std::vector<ir::Id> slots_ = std::vector<ir::Id>(mask_ + 1);
  Arena<Entry> entries_;
};

}  // namespace spvfold::rules
