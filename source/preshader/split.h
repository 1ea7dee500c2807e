// Makes a shader read from the block what it used to compute.
#pragma once

#include <map>

#include "preshader/selection.h"
#include "spvfold/spvfold.h"

namespace spvfold::preshader {

// The module is then to be tidied and swept. Its block has only the members that it reads.
// `scalars` are further members, as types by offset. It gives the operands of an access chain to
// each.
std::map<uint32_t, std::vector<ir::Id>> ReadFromBlock(const Shader& stage,
                                                      std::span<const Moved> values,
                                                      const std::map<uint32_t, ir::Id>& scalars,
                                                      DescriptorBinding binding);

}  // namespace spvfold::preshader
