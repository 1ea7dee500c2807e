// What a summary says of each module of a unit.
#pragma once

#include "cli/pipeline.h"

namespace spvfold::cli {

// Gives the outcome a record for each job, once it has its verdicts. Without --summary they hold
// only the figures of the reports. `input` is the unit before any step.
void Study(const Command& command, std::span<const Job> jobs, const Unit& input, const Unit& result,
           Outcome& outcome);

}  // namespace spvfold::cli
