#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Where cheap arithmetic is repeated in regions of which neither dominates the other, computes it
// once before both. It leaves copies for tidying to remove.
void HoistRepeats(rules::Builder& builder);

}  // namespace spvfold::passes
