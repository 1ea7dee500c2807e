// What each decoration, memory operand, linkage type and function control forbids. One that nobody
// has decided on forbids everything.
#pragma once

#include <cstdint>

#include "ir/annotations.h"

namespace spvfold::ir {

struct Limit {
  enum Bit : uint8_t {
    kNone = 0,
    // The value is not moved, speculated, merged with another or rewritten, since the decoration
    // holds only where it stands or would be lost. It may become a constant, or go if it is dead.
    kPinsValue = 1 << 0,
    kSealsValue = 1 << 1,     // The instruction is not evaluated or removed either.
    kKeepsVariable = 1 << 2,  // The variable stays in memory, with each of its accesses.
    kKeepsCall = 1 << 3,      // On a function or one of its parameters: calls are not inlined.
    kReplaceable = 1 << 4,    // The linker may put another body in the function's place.
    // The function that it is on or in keeps its blocks, and its float mode is not known.
    kSealsFunction = 1 << 5,
    kUndecided = 0xff,
  };
};
using Limits = uint8_t;

// Each takes one enumerant, or one bit of a mask.
Limits DecorationLimits(uint32_t decoration);
Limits LinkageLimits(uint32_t type);
Limits ParameterLimits(uint32_t attribute);
Limits FunctionControlLimits(uint32_t bit);
Limits MemoryAccessLimits(uint32_t bit);

// Whether an input may be read where the program would not have read it.
bool IsAlwaysReadable(BuiltIn built_in);

// Of one decoration, operands included.
Limits LimitsOf(const Decorated& decoration);
// Of all that a node carries, and of a function's control.
Limits LimitsOf(const Module& module, Id id);

// The memory operands that limit nothing.
extern const uint32_t kPlainAccessMask;

}  // namespace spvfold::ir
