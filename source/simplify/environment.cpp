#include "simplify/environment.h"
#include "support/limits.h"

namespace spvfold::simplify {

void Environment::BeginFunction(bool follows, uint64_t input_size) {
  first_size_ = size_;
  input_size_ = input_size;
  work_ = phi_operands_ = 0;
  given_up_ = !follows;
}

void Environment::Spend(uint64_t work, uint64_t phi_operands) {
  work_ += work;
  phi_operands_ += phi_operands;
  const uint64_t size = input_size_ + size_ - first_size_;
  if (given_up_ || (work_ <= kBaseMergeWork + kMergeWorkPerNode * size &&
                    phi_operands_ <= kBasePhiOperands + kPhiOperandsPerNode * size))
    return;
  for (uint32_t slot = 0; slot < slots_.size(); ++slot) Set(slot, {});
  for (size_t i = 0; i < trail_.size(); ++i) trail_[i].value = {};
  given_up_ = true;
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

void Environment::ListChanges(uint32_t mark, Arena<Change>& changes) {
  const Mark since = marks_[mark];
  Spend(trail_.size() - since.trail);
  if (given_up_) return;
  for (const Entry& entry : trail_.view().subspan(since.trail)) {
    if (entry.slot < since.slots) changes.push_back({entry.slot, slots_[entry.slot].value});
  }
}

}  // namespace spvfold::simplify
