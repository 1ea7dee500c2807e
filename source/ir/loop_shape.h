// What SPIR-V 2.11.1 demands of a loop's continue construct.
#pragma once

#include "ir/module.h"

namespace spvfold::ir {

// The If that ends the loop or lets it repeat, just before the back edge; or none.
Id BottomTest(const Module& module, Id loop);

// Whether every path through the continue construct comes to its end, where the back edge is, and
// only the bottom test leaves the loop.
bool HasPlainContinuing(const Module& module, Id loop);

}  // namespace spvfold::ir
