// Finds the pass or the values behind a failure, by running the steps again in smaller parts.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/command.h"

namespace spvfold::cli {

// `failure` is what the step gave for `words`.
Status BlameStockStep(const Step& step, const interop::Settings& settings,
                      std::vector<uint32_t> words, const Status& failure);

// Validates the result of the command's steps. An error names what made it invalid.
Status ValidateResult(const Command& command, const Job& job, const std::vector<uint32_t>& input,
                      const std::vector<uint32_t>& result);

}  // namespace spvfold::cli
