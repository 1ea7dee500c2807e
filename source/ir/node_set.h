#pragma once

#include <cstdint>
#include <vector>

#include "ir/node.h"

namespace spvfold::ir {

constexpr uint32_t MixHash(uint32_t hash, uint32_t word) {
  const uint64_t product = (hash ^ word) * uint64_t{0x9e3779b97f4a7c15};
  return static_cast<uint32_t>(product >> 32);
}

// An open-addressed set of nodes. The caller hashes and compares, so no key is stored twice.
class NodeSet {
 public:
  // The entry that `equal` accepts, or a new one that holds no node. The caller may fill it until
  // the next call.
  template <typename Equal>
  Id& Entry(uint32_t hash, Equal equal) {
    if (used_ * 2 >= slots_.size()) Rehash(slots_.empty() ? 256 : slots_.size() * 4);
    const size_t mask = slots_.size() - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
      Slot& slot = slots_[i];
      if (!slot.id) {
        ++used_;
        slot.hash = hash;
        return slot.id;
      }
      if (slot.hash == hash && equal(slot.id)) return slot.id;
    }
  }

  void Reserve(size_t count) {
    size_t size = 256;
    while (size <= count * 2) size *= 2;
    if (size > slots_.size()) Rehash(size);
  }

 private:
  struct Slot {
    uint32_t hash = 0;
    Id id;
  };

  void Rehash(size_t size) {
    std::vector<Slot> old(size);
    old.swap(slots_);
    used_ = 0;
    for (const Slot& slot : old) {
      if (!slot.id) continue;
      size_t i = slot.hash & (size - 1);
      while (slots_[i].id) i = (i + 1) & (size - 1);
      slots_[i] = slot;
      ++used_;
    }
  }

  std::vector<Slot> slots_;
  size_t used_ = 0;
};

}  // namespace spvfold::ir
