#pragma once

#include <cstdint>

#include "ir/value.h"

namespace spvfold::analysis {

// What is known of every lane of an integer, taken as unsigned.
struct KnownBits {
  uint64_t maybe_one = 0;  // Bits outside it are zero.
  uint64_t one = 0;
  uint64_t max = 0;

  bool complete() const { return maybe_one == one; }
};

// Looks a few instructions deep.
KnownBits FindKnownBits(ir::Value value);

}  // namespace spvfold::analysis
