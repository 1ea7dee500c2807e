#include "algebra/cone.h"

#include <algorithm>
#include <cmath>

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
  if (graph_.IsFree(id) && !graph_.IsFree(nodes_[0])) return false;
  if (vertex.role == Role::kArithmetic && (vertex.step || graph_[nodes_[0]].step)) {
    const auto scales = [&](Id step) {
      return ir::HasTrait(graph_.module()[step].op, ir::kProduct);
    };
    return vertex.step && graph_[nodes_[0]].step && scales(id) == scales(nodes_[0]);
  }
  if (may_join_) return may_join_(id);
  if (!vertex.factor || std::find(wanted.begin(), wanted.end(), id) != wanted.end()) return true;
  const Op op = graph_.module()[id].op;
  return !vertex.product && (op == Op::OpFMul || op == Op::OpVectorTimesScalar || op == Op::OpFDiv);
}

void Cone::Replacing(rules::PassRule rule, ir::Permissions needs, std::span<const Id> also) const {
  rules::Builder& builder = graph_.builder();
  const auto is_arithmetic = [&](Id id) { return graph_[id].role == Role::kArithmetic; };
  const Id first = *std::ranges::find_if(nodes_, is_arithmetic);
  builder.Note(rule, first);
  builder.Replacing(first, needs);
  for (const std::span<const Id> absorbed : {nodes(), also}) {
    for (const Id id : absorbed) {
      if (is_arithmetic(id)) builder.Absorb(id);
    }
  }
}

// Of the lane, and of the lanes under it that have not been counted yet.
int Cone::CountLane(const Shapes& shapes, Atom atom) {
  const Id id = atom.node();
  if (!atom || !Dies(id) || graph_[id].role != Role::kArithmetic || graph_.IsFree(id)) return 0;
  LaneMask& counted = Touch(id).counted;
  if ((counted >> atom.lane() & 1) != 0) return 0;
  counted |= 1U << atom.lane();
  const auto multiplies = [](const Summand& t) { return t.y || (t.x && std::abs(t.number) != 1); };
  const Summands sum = shapes.Expand(id, atom.lane());
  int operations = 0;
  int variables = 0;
  int fusable = 0;
  for (const Summand& term : sum.span()) {
    operations += CountLane(shapes, term.x) + CountLane(shapes, term.y);
    operations += (term.y ? 1 : 0) + (term.x && std::abs(term.number) != 1 ? 1 : 0);
    variables += term.x ? 1 : 0;
    const Id inner = term.x.node();
    if (multiplies(term)) {
      ++fusable;
    } else if (term.x && Dies(inner) && graph_[inner].role == Role::kArithmetic &&
               graph_[inner].uses == 1) {
      const Summands product = shapes.Expand(inner, term.x.lane());
      fusable += product.count == 1 && multiplies(product.terms[0]) ? 1 : 0;
    }
  }
  const int adds = std::max(variables - (variables == sum.count ? 1 : 0), 0);
  return operations + adds - std::min(fusable, adds);
}

Cost Cone::Saving(const Shapes& shapes, std::span<const Id> kept) {
  for (Member& member : members_) {
    member.kept = false;
    member.counted = 0;
  }
  const auto keep = [&](Id id) {
    if (Contains(id) && graph_[id].slot >= root_count_) members_[graph_[id].slot].kept = true;
  };
  for (const Id id : kept) keep(id);
  Cost saving;
  for (const Id id : nodes_) {
    if (Dies(id)) {
      const Cost cost = graph_.CostOf(id);
      saving += {0, cost.instructions, graph_.IsFree(id) ? 0 : cost.written};
    } else {
      for (const uint32_t operand : graph_.module().operand_words(id)) keep({operand});
    }
  }
  for (int lane = 0; lane < graph_.shape(nodes_[0]).lanes(); ++lane) {
    if ((graph_[nodes_[0]].demanded >> lane & 1) != 0)
      saving.operations += CountLane(shapes, shapes.Lane(nodes_[0], lane).x);
  }
  return saving;
}

}  // namespace spvfold::algebra
