#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Stops computing lanes that nobody reads. The others keep every bit, so it needs no permission.
// Each node's demand must be set. It may overstate, by counting every lane that goes round a loop.
void DropUnreadLanes(Graph& graph);

// The algebra may leave anything in a lane that nobody reads, so a debugger must not show it.
void HideUnreadLanes(Graph& graph);

}  // namespace spvfold::algebra
