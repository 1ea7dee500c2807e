// The IR as text, for tests and for messages: one line a node, regions indented.
#pragma once

#include <string>

#include "ir/module.h"

namespace spvfold::ir {

// Values and labels are numbered as they appear, and constants are spelled in place, so the text
// does not depend on the arenas. The line of `marked` ends in an arrow.
std::string Print(const Module& module, const Function& function, Id marked = {});

// Every live function.
std::string Print(const Module& module);

}  // namespace spvfold::ir
