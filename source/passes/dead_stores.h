#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Removes each store that, on every path, is overwritten before anything can read it. Says whether
// there was one; it leaves dead code.
bool RemoveDeadStores(rules::Builder& builder);

}  // namespace spvfold::passes
