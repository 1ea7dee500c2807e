#include "algebra/cone.h"

#include <algorithm>

namespace spvfold::algebra {

using ir::Id;

Cone::Member& Cone::Touch(Id id) {
  Vertex& vertex = graph_[id];
  if (vertex.visit != visit_) {
    vertex.visit = visit_;
    vertex.slot = static_cast<uint32_t>(members_.size());
    members_.push_back({id});
  }
  return members_[vertex.slot];
}

void Cone::Collect(std::span<const Id> roots, std::span<const Id> wanted, size_t limit) {
  visit_ = graph_.NewVisit();
  members_.clear();
  nodes_.assign(roots.begin(), roots.end());
  root_count_ = roots.size();
  truncated_ = false;
  for (const Id root : roots) Touch(root).inside = true;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    for (const uint32_t word : graph_.module().operand_words(nodes_[i])) {
      const Id operand{word};
      if (!graph_[operand].algebraic) continue;
      Member& member = Touch(operand);
      if (++member.seen != graph_[operand].uses || member.inside) continue;
      if (!MayJoin(operand, wanted)) continue;
      truncated_ = nodes_.size() >= limit;
      if (truncated_) return;
      member.inside = true;
      nodes_.push_back(operand);
    }
  }
}

// Nothing moves into a loop, and a sum that is multiplied by a run-time value is never expanded.
bool Cone::MayJoin(Id id, std::span<const Id> wanted) const {
  const Vertex& vertex = graph_[id];
  if (vertex.loop != graph_[nodes_[0]].loop) return false;
  if (!vertex.factor || std::find(wanted.begin(), wanted.end(), id) != wanted.end()) return true;
  const Op op = graph_.module()[id].op;
  return !vertex.product && (op == Op::OpFMul || op == Op::OpVectorTimesScalar || op == Op::OpFDiv);
}

Cost Cone::Saving(std::span<const Id> kept) {
  for (Member& member : members_) member.kept = false;
  const auto keep = [&](Id id) {
    if (Contains(id)) members_[graph_[id].slot].kept = true;
  };
  for (const Id id : kept) keep(id);
  Cost saving;
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (i < root_count_ || !Touch(nodes_[i]).kept) {
      saving += graph_.CostOf(nodes_[i]);
    } else {
      for (const uint32_t operand : graph_.module().operand_words(nodes_[i])) keep({operand});
    }
  }
  return saving;
}

}  // namespace spvfold::algebra
