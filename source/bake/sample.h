// A value to try baking with.
#pragma once

#include <string>

#include "ir/module.h"

namespace spvfold::bake {

// JSON for the type, whose numbers are none that folding could make special use of. Its integers
// are small or large. Empty for what holds anything but numbers, such as a pointer, or more than a
// few matrices of them.
std::string SampleValue(const ir::Module& module, ir::Id type, bool large);

}  // namespace spvfold::bake
