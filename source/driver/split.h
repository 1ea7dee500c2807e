// Giving a program its preshader.
#pragma once

#include "driver/program.h"

namespace spvfold::driver {

// The pass.
void SplitPreshader(Program& program, Stage& any, ir::Changes since);

// Takes a program that has been through ShapeRecipe, and gives a fork of it that has been through
// the rest, with a preshader.
Program FoldWithPreshader(const Program& shaped, const Options& options);

}  // namespace spvfold::driver
