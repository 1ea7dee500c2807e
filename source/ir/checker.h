// Checks what every pass takes for granted.
#pragma once

#include <cstdint>
#include <string>

#include "ir/module.h"

namespace spvfold::ir {

// Each form promises all that the one before it does.
enum class Dialect : uint8_t {
  // Operands dominate their uses, types agree, phis match their edges, and an exit names a label
  // around it.
  kScoped,
  // No exit leaves more than SPIR-V can in one branch, and every loop has a plain back edge.
  kWritable,
};

// Empty if all is well, or else the first fault and its function. Types must have been described.
std::string Check(const Module& module, Dialect form);

}  // namespace spvfold::ir
