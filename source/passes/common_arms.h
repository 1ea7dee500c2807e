#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Moves what every arm of a branch begins with in front of it, and the stores that every arm ends
// with behind it. Nothing is speculated, so loads, stores and costly arithmetic may move. It leaves
// dead code and copies.
void ShareCommonToArms(rules::Builder& builder);

}  // namespace spvfold::passes
