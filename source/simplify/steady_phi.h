#pragma once

#include <functional>

#include "rules/builder.h"

namespace spvfold::simplify {

// Whether a phi of a loop's header comes round with the value that it starts with. Nodes
// that are not `inside` the loop are read through `map`.
bool IsSteadyPhi(rules::Builder& builder, const ir::Substitution& map,
                 const std::function<bool(ir::Id)>& inside, ir::Id phi);

}  // namespace spvfold::simplify
