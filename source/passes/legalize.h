#pragma once

#include "ir/editor.h"

namespace spvfold::passes {

// Brings what the walk has built to ir::Dialect::kWritable. That may take new variables, which
// another walk promotes.
void Legalize(ir::Editor& editor);

}  // namespace spvfold::passes
