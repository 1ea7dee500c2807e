// The instructions that exist only to compute one value, and so may die when it is rewritten.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "algebra/graph.h"
#include "algebra/shapes.h"

namespace spvfold::algebra {

class Cone {
 public:
  struct Member {
    ir::Id node;
    uint32_t seen = 0;        // Its uses by instructions of the cone.
    uint32_t first_form = 0;  // Where its lanes begin in Forms' table.
    bool inside = false;
    bool kept = false;
    LaneMask counted = 0;
  };

  // `may_join`, if given, decides in place of the rule that no factor is expanded.
  explicit Cone(Graph& graph, std::function<bool(ir::Id)> may_join = {})
      : graph_(graph), may_join_(std::move(may_join)) {}

  // `roots` are replaced whatever else uses them. `wanted` are the nodes that hold their lanes.
  void Collect(std::span<const ir::Id> roots, std::span<const ir::Id> wanted, size_t limit);

  // Users come before their operands.
  std::span<const ir::Id> nodes() const { return nodes_; }
  bool truncated() const { return truncated_; }
  bool Contains(ir::Id id) const {
    return graph_[id].visit == visit_ && members_[graph_[id].slot].inside;
  }
  // Valid until the next call.
  Member& Touch(ir::Id id);

  // What dies if the roots are replaced by instructions that use `kept`. Only the lanes that are
  // read count as operations, and not those that a constant makes needless, as a driver sees both.
  Cost Saving(const Shapes& shapes, std::span<const ir::Id> kept);

  // Tells the builder that the rule replaces its arithmetic, and that of `also`.
  void Replacing(rules::PassRule rule, ir::Permissions needs,
                 std::span<const ir::Id> also = {}) const;

 private:
  bool Dies(ir::Id id) const { return Contains(id) && !members_[graph_[id].slot].kept; }
  int CountLane(const Shapes& shapes, Atom atom);
  bool MayJoin(ir::Id id, std::span<const ir::Id> wanted) const;

  Graph& graph_;
  std::function<bool(ir::Id)> may_join_;
  std::vector<Member> members_;
  std::vector<ir::Id> nodes_;
  size_t root_count_ = 0;
  uint32_t visit_ = 0;
  bool truncated_ = false;
};

}  // namespace spvfold::algebra
