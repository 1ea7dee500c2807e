// What each float value feeds, through phis, memory and calls. The editor withholds permissions by
// it, and so keeps the promises of docs/algebra.md that depend on a value's users.
#pragma once

#include "ir/module.h"

namespace spvfold::analysis {

// Sets Attributes::feeds in the live functions, and on the inputs that they read. An output starts
// from its own marks, which linking takes from the next stage's inputs.
void MarkFeeds(ir::Module& module);

// Whether the instruction stores the position, or something that holds it.
bool StoresPosition(const ir::Module& module, ir::Id id);

}  // namespace spvfold::analysis
