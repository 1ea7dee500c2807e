// What kind of memory a variable is, and what may change it.
#pragma once

#include <cstdint>

#include "ir/module.h"

namespace spvfold::analysis {

// The flags of ir::Node that describe a variable.
uint16_t MemoryFlags(const ir::Module& module, ir::Id variable);

// Whether an instruction with effects may change what a load of a buffer or an image gives.
bool WritesSharedMemory(const ir::Module& module, ir::Id id);

}  // namespace spvfold::analysis
