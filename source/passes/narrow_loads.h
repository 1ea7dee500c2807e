#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

enum class Narrow {
  kLittleUsed,
  kParameters,  // All that a preshader may read, since it takes only numbers.
};

// Of a struct or an array that is loaded whole, loads just the parts that are used, at the same
// place in the code. It leaves dead code and copies.
void NarrowLoads(rules::Builder& builder, Narrow which);

}  // namespace spvfold::passes
