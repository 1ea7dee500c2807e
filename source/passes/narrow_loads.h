#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Where little is used of a struct or an array that is loaded whole, loads just those parts, at the
// same place in the code. It leaves dead code and copies.
void NarrowLoads(rules::Builder& builder);

}  // namespace spvfold::passes
