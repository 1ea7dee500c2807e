// Pricing a plan, and putting it into the function.

#include <algorithm>
#include <cmath>

#include "algebra/plan.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::algebra {

using enum Op;
using ir::Id;

bool Plan::IsConstant(const Step& step) const {
  const auto operands = std::span(step.operands).first(step.operand_count);
  return step.op == OpConstant ||
         (step.op == OpCompositeConstruct &&
          std::all_of(operands.begin(), operands.end(),
                      [&](StepId operand) { return steps_[operand].op == OpConstant; }));
}

// A lane that is a constant.
std::optional<double> Plan::Entry(StepId id, int column, int row) const {
  const Step& step = steps_[id];
  if (step.op == OpCompositeConstruct && step.shape.columns > 1)
    return Entry(step.operands[column], 0, row);
  if (step.op != OpConstant) return std::nullopt;
  return constants_[step.payload][step.shape.rows > 1 ? row : 0];
}

// A driver drops products with 0 and 1, and sums with 0. It shares reciprocals, so none is counted.
int Plan::Operations(const Step& step) const {
  const StepId a = step.operands[0];
  const StepId b = step.operands[1];
  const auto count = [&](auto costs) {
    int total = 0;
    for (int row = 0; row < step.shape.rows; ++row) total += costs(row);
    return total;
  };
  const auto is_trivial = [](std::optional<double> c) {
    return c && (*c == 0 || std::abs(*c) == 1);
  };
  switch (step.op) {
    case OpFAdd:
    case OpFSub:
      return count([&](int row) { return Entry(a, 0, row) != 0 && Entry(b, 0, row) != 0; });
    case OpFMul:
    case OpFDiv:
    case OpVectorTimesScalar:
      return count(
          [&](int row) { return !is_trivial(Entry(a, 0, row)) && !is_trivial(Entry(b, 0, row)); });
    case OpDot:
    case OpMatrixTimesVector:
    case OpVectorTimesMatrix:
      return count([&](int row) {
        int terms = 0;
        bool plain = false;
        for (int k = 0; k < rows(step.op == OpMatrixTimesVector ? b : a); ++k) {
          const auto entry = step.op == OpMatrixTimesVector ? Entry(a, k, row) : Entry(b, row, k);
          terms += entry != 0 ? 1 : 0;
          plain |= entry != 0 && is_trivial(entry);
        }
        return terms - (plain ? 1 : 0);
      });
    default:
      return analysis::WorkOf(step.op, step.shape, steps_[a].shape).instructions;
  }
}

bool Plan::Fuses(StepId operand, bool regrouped) const {
  const Step& step = steps_[operand];
  if (uses_[operand] != 1 || step.free) return false;
  if (step.op == OpFNegate) return Fuses(step.operands[0], regrouped);
  if (step.op == OpMatrixTimesVector)
    return regrouped && Operations(step) == step.shape.rows * rows(step.operands[1]);
  return (step.op == OpFMul || step.op == OpVectorTimesScalar || step.op == OpFDiv) &&
         Operations(step) == step.shape.rows;
}

Cost Plan::Finish(StepId result, bool regrouped) {
  result_ = result;
  uses_.assign(steps_.size(), 0);
  uses_[result] = 1;
  leaves_.clear();
  for (size_t i = result; i > 0; --i) {
    for (int k = 0; k < steps_[i].operand_count && uses_[i] != 0; ++k)
      ++uses_[steps_[i].operands[k]];
  }
  Cost cost;
  for (size_t i = result; i > 0; --i) {
    const Step& step = steps_[i];
    if (uses_[i] != 0 && step.op == OpNop) leaves_.push_back({step.payload});
    if (uses_[i] == 0 || step.op == OpNop || IsConstant(step)) continue;
    const bool fused = (step.op == OpFAdd || step.op == OpFSub) &&
                       (Fuses(step.operands[0], regrouped) || Fuses(step.operands[1], regrouped));
    const int written =
        analysis::WorkOf(step.op, step.shape, steps_[step.operands[0]].shape).operations();
    cost += {step.free || fused ? 0 : Operations(step), 1, step.free ? 0 : written};
  }
  return cost;
}

// A step that ends the life of a value goes as early as it can, and any other as late.
void Plan::Place(Id anchor, std::span<const Id> replaced) {
  const Graph& graph = *graph_;
  const auto position = [&](Id id) { return graph[id].position; };
  anchors_.clear();
  for (const Id id : replaced) {
    if (graph[id].block == graph[anchor].block && !graph[id].inserted &&
        position(id) < position(anchor))
      anchors_.push_back(id);
  }
  std::ranges::sort(anchors_, {}, position);
  anchors_.push_back(anchor);
  const auto last = static_cast<uint32_t>(anchors_.size() - 1);
  places_.assign(steps_.size(), 0);
  std::vector<bool> urgent(steps_.size());
  for (size_t i = 1; i <= result_; ++i) {
    const Step& step = steps_[i];
    if (step.op == OpNop) {
      const Id leaf{step.payload};
      const uint32_t after = position(leaf) - (graph[leaf].inserted ? 1 : 0);
      places_[i] =
          std::ranges::upper_bound(anchors_.begin(), anchors_.end() - 1, after, {}, position) -
          anchors_.begin();
      urgent[i] = position(leaf) != 0 && graph[leaf].uses <= 1;
    }
    for (int k = 0; k < step.operand_count; ++k) {
      places_[i] = std::max(places_[i], places_[step.operands[k]]);
      urgent[i] = urgent[i] || urgent[step.operands[k]];
    }
  }
  for (size_t i = 1; i <= result_; ++i) places_[i] = urgent[i] && i != result_ ? places_[i] : last;
  for (size_t i = result_; i > 0; --i) {
    for (int k = 0; k < steps_[i].operand_count && uses_[i] != 0; ++k) {
      uint32_t& place = places_[steps_[i].operands[k]];
      place = std::min(place, places_[i]);
    }
  }
}

Id Plan::Realize(const Step& step, Id anchor, Id scalar_type) {
  if (step.op == OpNop) return {step.payload};
  ir::Module& module = graph_->module();
  const Id type =
      MatrixType(module, VectorType(module, scalar_type, step.shape.rows), step.shape.columns);
  if (step.op == OpConstant) return FloatConstant(module, type, constants_[step.payload]);
  std::array<Id, kMaxRows> ids;
  std::array<uint32_t, kMaxRows> literals{};
  for (int i = 0; i < step.operand_count; ++i) ids[i] = nodes_[step.operands[i]];
  std::copy(step.literals.begin(), step.literals.end(), literals.begin());
  const std::span<const Id> operands = std::span(ids).first(step.operand_count);
  if (IsConstant(step)) return CompositeConstant(module, type, operands);
  return graph_->Insert(anchor, step.op, type, operands,
                        std::span(literals).first(step.literal_count));
}

Id Plan::Commit(Id anchor, std::span<const Id> replaced, std::vector<Id>& made) {
  const Id scalar_type = ScalarType(graph_->module(), graph_->module()[anchor].type);
  Place(anchor, replaced);
  nodes_.assign(steps_.size(), {});
  for (size_t i = 1; i <= result_; ++i) {
    if (uses_[i] == 0) continue;
    nodes_[i] = Realize(steps_[i], anchors_[places_[i]], scalar_type);
    if (steps_[i].op != OpNop && !IsConstant(steps_[i])) made.push_back(nodes_[i]);
  }
  return nodes_[result_];
}

}  // namespace spvfold::algebra
