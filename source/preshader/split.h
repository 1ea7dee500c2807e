// Makes a shader read from the block what it used to compute.
#pragma once

#include <map>

#include "preshader/placement.h"
#include "preshader/selection.h"

namespace spvfold::preshader {

// A further member of the block, by its offset among the results.
struct Scalar {
  ir::Id type;
  std::vector<ir::Id> path;  // To be filled in: the operands of an access chain.
};

// The module is then to be tidied and swept. Its block has only the results that it reads.
Status ReadFromBlock(const Shader& stage, std::span<const Moved> values,
                     std::map<uint32_t, Scalar>& scalars, const Placement& placement);

}  // namespace spvfold::preshader
