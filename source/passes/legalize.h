#pragma once

#include "ir/editor.h"

namespace spvfold::passes {

// Brings a function that the walk has built to ir::Form::kWritable. Says whether that took new
// variables, which another walk promotes.
bool Legalize(ir::Editor& editor, ir::Function& function);

}  // namespace spvfold::passes
