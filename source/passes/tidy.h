#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Mends structured functions in place after the passes that rewrite them: applies the rules around
// changed nodes, reuses equal values, and turns small branches into selects. It costs a fraction of
// a walk, since it follows no memory, and takes only branches that no other label knows of.
// `since` is what has happened since it last ran.
void Tidy(rules::Builder& builder, ir::Changes since);

}  // namespace spvfold::passes
