#pragma once

#include "ir/module.h"

namespace spvfold::passes {

// Whether an If is better as both its arms, and a select for each phi.
bool CanSelect(const ir::Module& module, ir::Id id);

}  // namespace spvfold::passes
