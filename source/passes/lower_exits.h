// SPIR-V can leave only the innermost loop or switch. This is the one place that turns an exit from
// several at once into steps that it can express.
#pragma once

#include "ir/module.h"

namespace spvfold::passes {

enum class Lowered {
  kDirectly,
  kWithVariables,  // Flags and values pass through new variables, which another walk promotes.
  kImpossible,
};

Lowered LowerExits(ir::Module& module);

}  // namespace spvfold::passes
