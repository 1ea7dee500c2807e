#include "simplify/joins.h"

#include <algorithm>

#include "support/limits.h"

namespace spvfold::simplify {

using ir::Id;

Joins::JoinId Joins::Open(Kind kind, std::span<const Id> results) {
  if (size_ == stack_.size()) stack_.emplace_back();
  Join& join = stack_[size_];
  join.kind = kind;
  join.left_directly = false;
  join.label = {};
  join.mark = environment_.Open();
  join.depth = depth_;
  join.position = out_.position();
  join.start = out_.Mark();
  join.results.clear();
  join.results.Append(results);
  join.edges.clear();
  join.values.clear();
  join.changes.clear();
  return size_++;
}

Joins::JoinId Joins::Open(Kind kind, ir::LabelId label) {
  if (label.index >= by_label_.size()) by_label_.resize(module_.label_count());
  return by_label_[label.index] = Open(kind, module_.ids(module_[label].phis));
}

bool Joins::IsDirect(JoinId id) const {
  if (stack_[id].kind != Kind::kScope || stack_[id].depth != depth_) return false;
  return std::all_of(stack_.begin() + id, stack_.begin() + size_,
                     [](const Join& join) { return join.edges.empty(); });
}

void Joins::Enter(JoinId id, std::span<const Id> values) {
  Join& join = stack_[id];
  join.values.Append(values);
  environment_.ListChanges(join.mark, join.changes);
  join.edges.push_back({out_.Mark(), static_cast<uint32_t>(join.changes.size())});
}

void Joins::Leave(JoinId id, std::span<const Id> values) {
  reachable_ = false;
  if (IsDirect(id)) {
    stack_[id].left_directly = true;
    stack_[id].values.clear();
    stack_[id].values.Append(values);
    return;
  }
  const ir::Exit exit{label(id), edges(id)};
  out_.Append(module_.AddExit(exit));
  Enter(id, values);
}

// Merges one value from each edge, with a phi if they differ. None if any of them is unknown.
Id Joins::Combine(Join& join, std::span<const Id> values, ir::Attributes attributes) {
  Id defined;
  bool differ = false;
  bool undefined = false;
  for (const Id value : values) {
    if (!value) return {};
    if (module_[value].op == Op::OpUndef) {
      undefined = true;
    } else {
      differ |= defined && defined != value;
      defined = value;
    }
  }
  if (!defined) return values[0];
  // An undefined edge may take any value that exists there.
  if (!differ && (!undefined || out_.Dominates(defined, join.start))) return defined;
  return out_.Phi(join.label, values, attributes, phis_);
}

void Joins::MergeSlots(Join& join) {
  // A table with a row for each slot that some edge changed, and a column for each edge.
  if (row_of_slot_.size() < environment_.size())
    row_of_slot_.resize(size_t{2} * environment_.size());
  slots_.clear();
  for (const Environment::Change& change : join.changes.view()) {
    uint32_t& row = row_of_slot_[change.slot];
    if (row < slots_.size() && slots_[row] == change.slot) continue;
    row = static_cast<uint32_t>(slots_.size());
    slots_.push_back(change.slot);
  }
  const size_t width = join.edges.size();
  environment_.Spend(width * slots_.size());
  if (environment_.given_up() || width > UINT16_MAX / 4 + 1) {
    for (const uint32_t slot : slots_.view()) environment_.Set(slot, {});
    return;
  }
  table_.clear();
  for (const uint32_t slot : slots_.view())
    std::fill_n(table_.Extend(width), width, environment_.Get(slot));
  for (size_t edge = 0, i = 0; edge < width; ++edge) {
    for (; i < join.edges[edge].changes_end; ++i) {
      table_[row_of_slot_[join.changes[i].slot] * width + edge] = join.changes[i].value;
    }
  }
  for (size_t row = 0; row < slots_.size() && !environment_.given_up(); ++row) {
    const size_t phis = phis_.size();
    const std::span<const Id> values = table_.view().subspan(row * width, width);
    environment_.Set(slots_[row], Combine(join, values, environment_.attributes(slots_[row])));
    if (phis_.size() != phis) environment_.Spend(0, width);
  }
}

void Joins::Merge() {
  Join& join = top();
  environment_.Rollback();
  environment_.Close();
  --size_;
  reachable_ = !join.edges.empty();
  if (!reachable_) return;
  // What was made before the first exit, and is still in force, dominates every exit.
  out_.Forget(join.edges[0].point);

  phis_.clear();
  if (!join.changes.empty()) MergeSlots(join);
  for (size_t i = 0; i < join.results.size(); ++i) {
    table_.clear();
    for (size_t at = i; at < join.values.size(); at += join.results.size()) {
      table_.push_back(join.values[at]);
    }
    Link(join.results[i], Combine(join, table_.view(), module_[join.results[i]].attributes));
  }
  if (!join.label) return;  // A case that no other falls into any more.
  module_[join.label] = {module_.AddRange(phis_.view()), static_cast<uint32_t>(join.edges.size())};
}

void Joins::CloseScope() {
  Join& join = top();
  if (!join.edges.empty()) {
    const ir::Region region{out_.Seal(join.position)};
    out_.Append(module_.AddConstruct(Op::Scope, {}, join.label, std::span(&region, 1)));
    ++scopes_;
    return Merge();
  }
  Dismiss();
  reachable_ = join.left_directly;
  for (size_t i = 0; i < join.values.size(); ++i) Link(join.results[i], join.values[i]);
}

std::span<const Id> Joins::Dismiss() {
  const Join& join = top();
  environment_.Close();
  --size_;
  return join.values.view().last(std::min(join.values.size(), join.results.size()));
}

void Joins::Abandon() {
  const rules::Builder::Point start = top().start;
  environment_.Rollback();
  Dismiss();
  for (Join& join : std::span(stack_).first(size_)) {
    join.left_directly = false;
    while (!join.edges.empty() && join.edges.back().point > start) {
      join.edges.pop_back();
    }
    join.values.Truncate(join.edges.size() * join.results.size());
    join.changes.Truncate(join.edges.empty() ? 0 : join.edges.back().changes_end);
  }
  reachable_ = true;
}

}  // namespace spvfold::simplify
