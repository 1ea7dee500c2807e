#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Marks for unrolling the loops in which each turn computes enough from uniforms and the counter
// alone, so that a preshader of `room` words can take that.
void UnrollForPreshader(rules::Builder& builder, uint32_t room);

}  // namespace spvfold::passes
