#pragma once

#include "ir/editor.h"

namespace spvfold::passes {

// Whether an If is better as both its arms, and a select for each phi.
bool CanSelect(const ir::Editor& editor, ir::Id id);

}  // namespace spvfold::passes
