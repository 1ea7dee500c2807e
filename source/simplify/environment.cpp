#include "simplify/environment.h"

namespace spvfold::simplify {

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
  trail_.Truncate(kept);
  slots_.Truncate(inner.slots);
  if (observer_ != nullptr) observer_->Closed();
}

void Environment::Rollback() {
  for (; trail_.size() > marks_.back().trail; trail_.pop_back()) {
    const Entry& entry = trail_.back();
    slots_[entry.slot].value = entry.value;
    slots_[entry.slot].logged = entry.logged;
    if (observer_ != nullptr) observer_->Changed(entry.slot, entry.value);
  }
  if (observer_ != nullptr) observer_->RolledBack();
}

void Environment::ListChanges(uint32_t mark, Arena<Change>& changes) const {
  const Mark since = marks_[mark];
  for (const Entry& entry : trail_.view().subspan(since.trail)) {
    if (entry.slot < since.slots) changes.push_back({entry.slot, slots_[entry.slot].value});
  }
}

}  // namespace spvfold::simplify
