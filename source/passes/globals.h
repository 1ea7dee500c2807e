#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Describes the types, interns the constants, folds specialization expressions that depend on no
// specialization constant, and says what kind of memory each variable is.
void DeclareGlobals(rules::Builder& builder);

}  // namespace spvfold::passes
