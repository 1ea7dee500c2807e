#pragma once

#include "ir/editor.h"

namespace spvfold::passes {

// SPIR-V can leave only the innermost loop or switch. This turns an exit from several at once into
// steps that it can express, and says whether there were any. Their flags and values pass through
// new variables, which another walk promotes.
bool LowerExits(ir::Editor& editor, ir::Function& function);

}  // namespace spvfold::passes
