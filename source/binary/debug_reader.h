// Takes debug information out of function bodies, and puts it beside the nodes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

// Whether the body's debug instructions are all understood, and nothing refers to them.
bool CanDetachDebugInfo(const ir::Module& module, std::span<const ir::Id> nodes);

// Gives the nodes without their scopes, lines and declarations. DebugValue stays for now, since the
// node that it comes before may be a branch, which regions do not have.
std::vector<ir::Id> DetachPlaces(ir::Module& module, uint32_t function,
                                 std::span<const ir::Id> nodes);

// Once the function has its body. Gives their number.
uint32_t DetachValues(ir::Module& module, uint32_t function);

}  // namespace spvfold::binary
