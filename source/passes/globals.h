#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Describes the types, interns the constants, folds specialization expressions that depend on no
// specialization constant, and says what kind of memory each variable is.
void DeclareGlobals(rules::Builder& builder);

// Folds the specialization expressions again, once some of their operands have been baked.
void RedeclareExpressions(rules::Builder& builder);

}  // namespace spvfold::passes
