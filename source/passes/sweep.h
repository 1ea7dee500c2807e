#pragma once

#include "ir/module.h"

namespace spvfold::passes {

// Removes what no effect depends on: instructions, phis, whole constructs, variables that nothing
// loads together with their stores, and functions.
void Sweep(ir::Module& module);

}  // namespace spvfold::passes
