// Folding as a pass of spvtools::Optimizer. Link spvfold::pass.
#pragma once

#include "spirv-tools/optimizer.hpp"
#include "spvfold/spvfold.h"

namespace spvfold {

// May stand anywhere in a recipe, any number of times. Diagnostics go to the optimizer's consumer.
spvtools::Optimizer::PassToken CreateFoldPass(const Options& options = {});

// The same, and each run leaves its whole result there, with the preshader if the options ask for
// one. `result` must outlive the optimizer.
spvtools::Optimizer::PassToken CreateFoldPass(const Options& options, Result& result);

}  // namespace spvfold
