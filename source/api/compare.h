// Comparing modules into which values were baked.
#pragma once

#include "driver/input.h"
#include "verify/verify.h"

namespace spvfold::api {

// Gives both modules the values of `baking`, whose names are those of the first. The second is
// searched for constants that only a name finds, unless it is empty.
Status SupplyValues(const Options& baking, std::span<const uint32_t> first,
                    std::span<const uint32_t> second, verify::Options& options);

}  // namespace spvfold::api
