#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

void Prepare(rules::Builder& builder);
// Each says whether the functions can be written.
bool Expand(rules::Builder& builder);
bool Optimize(rules::Builder& builder);

}  // namespace spvfold::passes
