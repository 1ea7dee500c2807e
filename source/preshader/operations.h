// The instructions of a preshader. Each takes and gives scalars.
#pragma once

#include <string_view>

#include "grammar/grammar.h"

namespace spvfold::preshader {

// Every integer is unsigned; an operation takes its signedness from its opcode.
enum class Kind : char { kNone = 0, kFloat = 'f', kWord = 'u', kBool = 'b' };

struct Operation {
  Op op;
  std::string_view kinds;  // Of the result, and then of each operand.
  std::string_view c;      // $0 is the first operand. Defined for all operands but a divisor of 0.
};

// Null if a preshader has no such instruction.
const Operation* FindOperation(Op op, Kind result);

}  // namespace spvfold::preshader
