// Facts about nodes, kept beside them by whoever needs them.
#pragma once

#include <algorithm>
#include <cstddef>

#include "ir/node.h"
#include "support/arena.h"

namespace spvfold::ir {

// Every node has T{} until it is given another value.
template <typename T>
class SideTable {
 public:
  SideTable() = default;
  // Only saves growing.
  explicit SideTable(size_t nodes) { Grow(nodes); }

  T Get(Id id) const { return id.index < values_.size() ? values_[id.index] : T{}; }
  // Valid until a later node is given a value.
  T& operator[](Id id) {
    if (id.index >= values_.size()) [[unlikely]]
      Grow(id.index + kSlack);
    return values_[id.index];
  }

 private:
  static constexpr size_t kSlack = 64;

  [[gnu::noinline]] void Grow(size_t size) {
    const size_t more = size - values_.size();
    std::fill_n(values_.Extend(more), more, T{});
  }

  Arena<T> values_;
};

// What stands for each node: itself, until another is bound to it.
class Substitution {
 public:
  Id operator()(Id id) const {
    const Id value = values_.Get(id);
    return value ? value : id;
  }
  bool IsBound(Id id) const { return static_cast<bool>(values_.Get(id)); }
  void Bind(Id id, Id value) { values_[id] = value; }

 private:
  SideTable<Id> values_;
};

}  // namespace spvfold::ir
