#include "passes/environment.h"

namespace spvfold::passes {

uint32_t Environment::Open() {
  marks_.push_back({static_cast<uint32_t>(trail_.size()), size()});
  return static_cast<uint32_t>(marks_.size() - 1);
}

void Environment::Close() {
  const Mark inner = marks_.back();
  marks_.pop_back();
  const Mark outer = marks_.back();
  uint32_t kept = inner.trail;
  for (size_t i = inner.trail; i < trail_.size(); ++i) {
    const Entry entry = trail_[i];
    const bool needed = entry.slot < outer.slots && entry.logged <= outer.trail;
    if (needed) trail_[kept++] = entry;
    slots_[entry.slot].logged = needed ? kept : entry.logged;
  }
  trail_.resize(kept);
  slots_.resize(inner.slots);
}

void Environment::Rollback() {
  for (; trail_.size() > marks_.back().trail; trail_.pop_back()) {
    const Entry& entry = trail_.back();
    slots_[entry.slot].value = entry.value;
    slots_[entry.slot].logged = entry.logged;
  }
}

void Environment::ListChanges(uint32_t mark, std::vector<Change>& changes) const {
  for (size_t i = marks_[mark].trail; i < trail_.size(); ++i) {
    const uint32_t slot = trail_[i].slot;
    if (slot < marks_[mark].slots) changes.push_back({slot, slots_[slot].value});
  }
}

}  // namespace spvfold::passes
