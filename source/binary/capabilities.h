#pragma once

#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

// Takes the words that were written for the module. Removes the optional capabilities that nothing
// in them needs, with their extensions, and says whether there were any.
bool DropUnusedCapabilities(const ir::Module& module, std::vector<uint32_t>& words);

}  // namespace spvfold::binary
