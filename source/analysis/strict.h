#pragma once

#include "ir/module.h"

namespace spvfold::analysis {

// Marks what feeds an Invariant output or a NoContraction instruction, through memory and calls.
// Front ends decorate only the ends of these slices. The marks may cover more, never less.
void MarkStrictSlices(ir::Module& module);

}  // namespace spvfold::analysis
