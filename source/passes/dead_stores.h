#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Removes each store that, on every path, is overwritten before anything can read it. It leaves
// dead code.
void RemoveDeadStores(rules::Builder& builder);

}  // namespace spvfold::passes
