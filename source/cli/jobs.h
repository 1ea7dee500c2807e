// Which files are read, and where each result goes.
#pragma once

#include "cli/command.h"

namespace spvfold::cli {

// Expands folders and lists among the inputs, and fills in the jobs of a command that folds. An
// error is bad usage.
Status PlanJobs(Command& command);

}  // namespace spvfold::cli
