#include "algebra/demand.h"

#include "algebra/roles.h"
#include "grammar/families.h"
#include "support/limits.h"

namespace spvfold::algebra {
namespace {

using ir::Id;

void DemandOperands(Graph& graph, Id id) {
  for (const uint32_t operand : graph.module().operand_words(id))
    graph[{operand}].demanded = kEveryLane;
}

void DemandSameLanes(Graph& graph, Id id, LaneMask lanes) {
  for (const uint32_t operand : graph.module().operand_words(id)) {
    graph[{operand}].demanded |= graph.shape({operand}).lanes() == 1 ? 1 : lanes;
  }
}

// Lane (r, c) of a product reads row r on the left and column c on the right.
void DemandRowsAndColumns(Graph& graph, ir::Value product, LaneMask lanes) {
  const bool row_vector = product.is(Op::OpVectorTimesMatrix);
  const int rows = row_vector ? 1 : graph.shape(product).rows;
  const int inner = graph.shape(product[1]).rows;
  for (int lane = 0; lanes >> lane != 0; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    for (int k = 0; k < inner; ++k) {
      graph[product[0]].demanded |= 1U << (k * rows + lane % rows);
      graph[product[1]].demanded |= 1U << (lane / rows * inner + k);
    }
  }
}

void PassArithmetic(Graph& graph, Id id, LaneMask lanes) {
  const Op op = graph.module()[id].op;
  if (IsLanewiseArithmetic(op) || op == Op::OpMatrixTimesScalar) {
    DemandSameLanes(graph, id, lanes);
  } else if (grammar::kMatrixProducts.Has(op) && lanes != AllLanes(graph.shape(id))) {
    DemandRowsAndColumns(graph, graph.value(id), lanes);
  } else {
    DemandOperands(graph, id);
  }
}

void PassAll(Graph& graph) {
  for (Id id = graph.last(); id; id = graph[id].previous) PassDemand(graph, id);
}

// Whether each phi's operands have the demand that the phi has.
bool IsSteady(const Graph& graph, std::span<const LaneMask> before) {
  for (size_t i = 0; i < before.size(); ++i) {
    if (graph[graph.carried_phis()[i]].demanded != before[i]) return false;
  }
  return true;
}

}  // namespace

void PassDemand(Graph& graph, Id id) {
  const Role role = graph[id].role;
  if (role == Role::kOpaque) return DemandOperands(graph, id);
  const LaneMask lanes = graph[id].demanded &= AllLanes(graph.shape(id));
  if (lanes == 0) return;
  if (role == Role::kArithmetic) return PassArithmetic(graph, id, lanes);
  // A lane that nobody reads must not come to hold a divisor of 0, or the like.
  if (role == Role::kWhole || (role == Role::kLanewise && MayTrap(graph.module(), id)))
    return DemandOperands(graph, id);
  if (role != Role::kMove) return DemandSameLanes(graph, id, lanes);
  for (int lane = 0; lanes >> lane != 0; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    const OperandLane source = graph.Source(id, lane);
    graph[source.node].demanded |= 1U << source.index;
  }
}

void DemandCarriedValues(Graph& graph) {
  for (const Id phi : graph.carried_phis()) DemandOperands(graph, phi);
}

void ResetDemand(Graph& graph) {
  const auto reset = [&](Id id) { graph[id].demanded = graph[id].exposed ? kEveryLane : 0; };
  for (Id id = graph.last(); id; id = graph[id].previous) {
    reset(id);
    for (const uint32_t operand : graph.module().operand_words(id)) reset({operand});
  }
}

void SolveDemand(Graph& graph) {
  ResetDemand(graph);
  std::vector<LaneMask> before;
  for (int pass = 0; pass < kMaxDemandPasses; ++pass) {
    before.clear();
    for (const Id phi : graph.carried_phis()) before.push_back(graph[phi].demanded);
    for (const Id phi : graph.carried_phis()) PassDemand(graph, phi);
    PassAll(graph);
    if (IsSteady(graph, before)) return;
  }
  DemandCarriedValues(graph);
  PassAll(graph);
}

}  // namespace spvfold::algebra
