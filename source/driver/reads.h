// Which resources and members a result still reads. docs/pipelines.md gives the JSON.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/input.h"

namespace spvfold::driver {

// For each result of one pipeline, a JSON object. The names come from the inputs. The saved
// `preshader` may be empty.
std::vector<std::string> DescribeReads(std::span<const Input* const> inputs,
                                       std::span<const std::vector<uint32_t>> results,
                                       std::span<const uint32_t> preshader);

}  // namespace spvfold::driver
