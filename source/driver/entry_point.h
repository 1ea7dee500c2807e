// One entry point of a module that has several, as a module of its own.
#pragma once

#include <string>
#include <vector>

#include "ir/module.h"
#include "support/status.h"

namespace spvfold::driver {

// Takes a module as it was read. `name` may be empty where it has only one entry point, and then
// `words` stays empty. Otherwise they are without what only the others use, and nothing is folded.
Status SelectEntryPoint(const ir::Module& module, const std::string& name,
                        std::vector<uint32_t>& words);

}  // namespace spvfold::driver
