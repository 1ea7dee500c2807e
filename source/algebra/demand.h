// Which lanes of each value are read. It flows from users to operands, against program order.
#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Adds what a node reads, for its own demanded lanes, to the demand on its operands.
void PassDemand(Graph& graph, ir::Id id);

// Demands every lane that goes round a loop, so that one backward pass is enough.
void DemandCarriedValues(Graph& graph);

// Recomputes the demand on every node, following lanes round loops.
void SolveDemand(Graph& graph);

// To what it was when the graph was opened.
void ResetDemand(Graph& graph);

}  // namespace spvfold::algebra
