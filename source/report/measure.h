// The sizes that a report compares.
#pragma once

#include <cstdint>
#include <span>

namespace spvfold::report {

struct Measure {
  uint64_t instructions = 0;       // In functions, without lines and debug information.
  uint64_t scalar_operations = 0;  // Arithmetic as a scalar machine does it. Moves are free.
  uint64_t bytes = 0;
  uint64_t machine_instructions = 0;  // See analysis::EstimateRun.
};

// Takes words whose framing has been checked. It leaves the estimate at 0.
Measure CountInstructions(std::span<const uint32_t> words);

}  // namespace spvfold::report
