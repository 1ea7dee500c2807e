// No file of a run may replace another, but for a module that is folded in place.
#pragma once

#include <cstdint>
#include <span>

#include "cli/command.h"
#include "cli/files.h"
#include "support/status.h"

namespace spvfold::cli {

// For the files that the jobs name. An error is bad usage.
Status CheckPlannedOutputs(const Command& command);

// For files whose names follow from their contents.
Status CheckInputsSurvive(const Command& command, std::span<const OutputFile> files);

// Fails for a module that an earlier run has split in place. Another preshader would replace the
// one that it needs.
Status CheckNotSplitInPlace(const Command& command, const Job& job,
                            std::span<const uint32_t> words);

}  // namespace spvfold::cli
