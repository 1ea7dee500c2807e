// Makes a shader read from the block what it used to compute.
#pragma once

#include "preshader/selection.h"
#include "spvfold/spvfold.h"

namespace spvfold::preshader {

// The module is then to be tidied and swept. Its block has only the members that it reads.
void ReadFromBlock(const Shader& stage, std::span<const Moved> values, DescriptorBinding binding);

}  // namespace spvfold::preshader
