// Turns the history of the source variables into notes that stand before nodes.
#pragma once

#include "ir/module.h"

namespace spvfold::ir {

// Afterwards a debugger that follows the notes sees, at each node, either what a variable held at
// the node's time, or that it is gone. A variable that is still in memory keeps its declaration,
// and needs no notes. Does nothing unless a walk has run since the last call.
void PlaceValues(Module& module);

}  // namespace spvfold::ir
