#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Stops computing lanes that nobody reads. The others keep every bit, so it needs no permission.
// Each node must have its demand, though that may take for granted all that goes round a loop.
void DropUnreadLanes(Graph& graph);

}  // namespace spvfold::algebra
