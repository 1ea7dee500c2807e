// The sizes that a report compares.
#pragma once

#include <cstdint>
#include <span>

namespace spvfold::report {

struct Measure {
  uint64_t instructions = 0;       // In functions, without lines and debug information.
  uint64_t scalar_operations = 0;  // Arithmetic as a scalar machine does it. Moves are free.
  uint64_t bytes = 0;
};

// Takes words whose framing has been checked. It needs no IR, so unknown opcodes do no harm.
Measure MeasureModule(std::span<const uint32_t> words);

}  // namespace spvfold::report
