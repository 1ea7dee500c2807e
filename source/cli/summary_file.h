// The end of a run with --summary or --report.
#pragma once

#include <span>

#include "cli/pipeline.h"

namespace spvfold::cli {

// Prints the totals of a batch of reports, and writes the summary. It uses up the records.
Status WriteSummary(const Command& command, std::span<Outcome> outcomes);

}  // namespace spvfold::cli
