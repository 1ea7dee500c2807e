#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/node.h"
#include "support/arena.h"

namespace spvfold::ir {

constexpr uint32_t MixHash(uint32_t hash, uint32_t word) {
  const uint64_t product = (hash ^ word) * uint64_t{0x9e3779b97f4a7c15};
  return static_cast<uint32_t>(product >> 32);
}

// Nodes by content. The caller hashes and compares, so no key is stored twice. Nodes leave in the
// reverse of the order in which they came, so emptying a slot never breaks a chain of probes.
class ValueTable {
 public:
  // The node that `equal` accepts, or none.
  template <typename Equal>
  Id Find(uint32_t hash, Equal equal) const {
    return slots_[Probe(hash, equal)];
  }

  // The same, but if there is none, `id` is added at `time` and is the result. The caller may put
  // an equal node in its place.
  template <typename Equal>
  Id& FindOrAdd(uint32_t hash, Equal equal, Id id, uint32_t time = 0) {
    if (entries_.size() > mask_ / kSlotsPerValue) Grow();
    const uint32_t slot = Probe(hash, equal);
    if (slots_[slot]) return slots_[slot];
    entries_.push_back({hash, slot, time});
    return slots_[slot] = id;
  }

  // Withdraws those added at `time` or later.
  void Forget(uint32_t time) {
    size_t kept = entries_.size();
    for (; kept != 0 && entries_[kept - 1].time >= time; --kept)
      slots_[entries_[kept - 1].slot] = {};
    entries_.Truncate(kept);
  }

 private:
  // So sparse that a slot which is taken nearly always holds the node sought.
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
    std::vector<Id> old(slots_.size() * 4);
    old.swap(slots_);
    mask_ = static_cast<uint32_t>(slots_.size() - 1);
    for (size_t i = 0; i < entries_.size(); ++i) {
      const uint32_t slot = Probe(entries_[i].hash, [](Id) { return false; });
      slots_[slot] = old[std::exchange(entries_[i].slot, slot)];
    }
  }

  uint32_t mask_ = 1023;
  std::vector<Id> slots_ = std::vector<Id>(mask_ + 1);
  Arena<Entry> entries_;
};

}  // namespace spvfold::ir
