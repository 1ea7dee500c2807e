// Where a node came from, in a module with debug information.
//
// There a node's origin may be a visit: a node in no region that stands for one time that the walk
// came to an instruction of the input. Whatever inherits the origin inherits the visit.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"

namespace spvfold::ir {

struct Visit {
  Id inner;           // The origin that the instruction had in its own function.
  Id call;            // The origin of the call that was being inlined, if any.
  uint32_t time = 0;  // In DebugInfo::history; 0 for none.
};

// An origin that is a node of the input reads as a visit with no call and no time.
Visit VisitOf(const Module& module, Id origin);
// The new origin.
Id AddVisit(Module& module, Visit visit);

// The calls of the input that an origin was inlined into, innermost first.
std::vector<Id> InlinedCalls(const Module& module, Id origin);

// Which debug instruction a node is, if it is of a set that DebugInfo describes.
std::optional<DebugOp> DebugOpOf(const Module& module, Id id);

// A global that describes a variable or a function without needing it to stay.
bool IsWeakDescription(const Module& module, Id id);

// Whether a debug instruction is of OpenCL.DebugInfo.100, whose numbers are literals and not ids.
bool HasLiteralNumbers(const Module& module, Id debug_instruction);

// An OpUndef of the type if the module may hold one, and else of an integer.
Id GoneValue(Module& module, Id type);

}  // namespace spvfold::ir
