// The labels that a walk is still collecting edges for.
#pragma once

#include <span>
#include <vector>

#include "rules/builder.h"
#include "simplify/environment.h"

namespace spvfold::simplify {

// Joins nest, and each holds a mark of the environment. When one ends, the values that its edges
// carry and the slots that differ between them become phis.
class Joins {
 public:
  using JoinId = uint32_t;

  Joins(rules::Builder& builder, Environment& environment, ir::Substitution& map)
      : out_(builder), module_(builder.module()), environment_(environment), map_(map) {}

  // Whether the point of insertion can be reached.
  bool reachable() const { return reachable_; }
  void set_reachable(bool reachable) { reachable_ = reachable; }

  // Brackets the building of a region.
  uint32_t BeginRegion() {
    ++depth_;
    reachable_ = true;
    return out_.position();
  }
  ir::Range EndRegion(uint32_t start) {
    --depth_;
    return out_.Seal(start);
  }

  enum class Kind : uint8_t {
    kLabel,  // Of a construct that is being rebuilt.
    kScope,  // Of code spliced into the current region. Only an early exit makes it a Scope.
  };
  // `results` are the input nodes that the values on its edges stand for.
  JoinId Open(Kind kind, std::span<const ir::Id> results);
  // The same, for the phis of a label of the input.
  JoinId Open(Kind kind, ir::LabelId label);
  JoinId Find(ir::LabelId label) const { return by_label_[label.index]; }

  // Ends the current region with an exit to a join, which carries these values.
  void Leave(JoinId id, std::span<const ir::Id> values);
  // The edge from a construct to one of its own regions.
  void Enter(JoinId id, std::span<const ir::Id> values);

  uint32_t edges(JoinId id) const { return static_cast<uint32_t>(stack_[id].edges.size()); }
  size_t result_count(JoinId id) const { return stack_[id].results.size(); }
  // Whether an exit taken here would be its only edge, so that no branch is needed.
  bool IsDirect(JoinId id) const;
  ir::LabelId label(JoinId id) {
    if (!stack_[id].label) stack_[id].label = module_.AddLabel();
    return stack_[id].label;
  }

  // Each ends the innermost join. The first two link its results, and go on after it.
  void Merge();
  void CloseScope();
  // Gives the values of its last edge, and leaves the environment as it is.
  std::span<const ir::Id> Dismiss();

  // Undoes the innermost join, and every edge taken since it was opened.
  void Abandon();

  uint32_t scopes() const { return scopes_; }  // Made so far.

 private:
  struct Edge {
    rules::Builder::Point point;
    uint32_t changes_end;
  };
  struct Join {
    Kind kind = Kind::kLabel;
    bool left_directly = false;
    ir::LabelId label;
    uint32_t mark = 0;
    uint32_t depth = 0;
    uint32_t position = 0;
    rules::Builder::Point start{};
    Arena<ir::Id> results;
    Arena<Edge> edges;
    Arena<ir::Id> values;  // For each edge, one for each result.
    Arena<Environment::Change> changes;
  };

  Join& top() { return stack_[size_ - 1]; }
  ir::Id Combine(Join& join, std::span<const ir::Id> values, ir::Attributes attributes);
  void MergeSlots(Join& join);
  void Link(ir::Id result, ir::Id value) { map_.Bind(result, out_.KeepNonUniform(result, value)); }

  rules::Builder& out_;
  ir::Module& module_;
  Environment& environment_;
  ir::Substitution& map_;
  std::vector<Join> stack_;  // Entries past `size_` keep their capacity.
  uint32_t size_ = 0;
  std::vector<JoinId> by_label_;
  uint32_t depth_ = 0;
  bool reachable_ = true;
  uint32_t scopes_ = 0;

  // Scratch for one merge.
  Arena<ir::Id> phis_;
  Arena<ir::Id> table_;
  Arena<uint32_t> slots_;
  std::vector<uint32_t> row_of_slot_;
};

}  // namespace spvfold::simplify
