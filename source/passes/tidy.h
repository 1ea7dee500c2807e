#pragma once

#include <span>

#include "ir/float_controls.h"
#include "rules/builder.h"

namespace spvfold::passes {

// What tidying has left for other passes.
struct Tidied {
  bool made_constants = false;  // Only a walk takes their branches and checks their indices.
  bool left_variables = false;  // Some local is loaded although no run-time index keeps it.
  bool left_dead_code = false;

  // What the new constants call for, more closely.
  bool needs_walk = false;  // A known branch stays, or an index or an image operand is constant.
  bool made_work = false;   // The algebra has new coefficients, or a loop may be worth running.
};

// Mends structured functions in place after the passes that rewrite them: applies the rules around
// changed nodes, reuses equal values, and turns small branches into selects. It costs a fraction of
// a walk, since it follows no memory, and takes only branches that no other label knows of.
// `controls` are by function.
Tidied Tidy(rules::Builder& builder, std::span<const ir::FloatControls> controls);

}  // namespace spvfold::passes
