#pragma once

#include "ir/editor.h"

namespace spvfold::passes {

// Removes each Scope whose few exits can all become ends of arms: in `if (c) exit; rest`, the rest
// moves into the other arm.
// Says whether any Scope is left.
bool NestExits(ir::Editor& editor, const ir::Function& function);

}  // namespace spvfold::passes
