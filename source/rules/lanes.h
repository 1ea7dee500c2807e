// Where each lane of a vector comes from, and the cheapest way to put such lanes together.
#pragma once

#include <span>

#include "rules/builder.h"

namespace spvfold::rules {

// At least one of the two descriptions is present.
struct Lane {
  ir::Id scalar;  // The lane as a value of its own; may be a constant or undefined.
  ir::Id vector;  // A vector that is no mere arrangement of others, and holds the lane at `index`.
  uint32_t index = 0;
};

// Looks through constructs, inserts and shuffles, and through arithmetic on constant lanes.
Lane TraceLane(Builder& builder, ir::Id vector, uint32_t index);

// A vector of these lanes as a constant, an existing vector or a new instruction. None if that
// would take more than `instead_of` does, or be the same instruction.
ir::Id Gather(Builder& builder, ir::Id type, std::span<const Lane> lanes, ir::Id instead_of);

// The scalar that fills every lane, or none.
ir::Id SplatScalar(ir::Value vector);

}  // namespace spvfold::rules
