// What has happened to a module. The editor and the passes record it, and the driver runs a pass
// only if something that it watches has happened since its last run.
#pragma once

#include <cstdint>

namespace spvfold::ir {

using Changes = uint16_t;

struct Changed {
  enum Bit : Changes {
    kInput = 1 << 0,         // It has been read.
    kGiven = 1 << 1,         // It has been given values to bake.
    kConstants = 1 << 2,     // Some of those stand in the code now.
    kFlow = 1 << 3,          // A constant decides a branch, a loop or an index.
    kUnwalked = 1 << 4,      // A variable could be promoted, or a body of blocks has changed.
    kBody = 1 << 5,          // A walk has built its functions anew.
    kExits = 1 << 6,         // It has control flow that SPIR-V cannot express.
    kAggregates = 1 << 7,    // It loads a struct or an array whole.
    kStores = 1 << 8,        // It writes some memory more than once.
    kUses = 1 << 9,          // A value has lost a use.
    kValues = 1 << 10,       // There are nodes that the rules have not seen.
    kPermissions = 1 << 11,  // Rules that were refused may apply now.
    kArithmetic = 1 << 12,   // The algebra has new expressions or coefficients.
    kPosition = 1 << 13,     // The position has a copy of its own.
    kTwins = 1 << 14,        // Values that were kept apart may be merged.
  };
};

}  // namespace spvfold::ir
