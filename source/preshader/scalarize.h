// The compute module that fills the block.
#pragma once

#include <optional>

#include "preshader/selection.h"
#include "spvfold/spvfold.h"

namespace spvfold::preshader {

// None past one of SPIR-V's limits.
std::optional<std::vector<uint32_t>> WriteProgram(std::span<const Stage> stages,
                                                  const Selection& selection,
                                                  DescriptorBinding binding);

}  // namespace spvfold::preshader
