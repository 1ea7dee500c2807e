#pragma once

#include "rules/builder.h"

namespace spvfold::simplify {

// Whether a phi of a loop's header that starts as `initial` comes round with the same value. Nodes
// before `first_in_loop` are outside the loop, and are read through their links.
bool IsSteadyPhi(rules::Builder& builder, ir::Id phi, ir::Id first_in_loop, ir::Id initial);

}  // namespace spvfold::simplify
