#pragma once

#include <vector>

#include "cli/command.h"
#include "cli/pipeline.h"

namespace spvfold::cli {

// Runs every job of the command, whatever becomes of the others. Logs are printed in the order of
// the inputs, so they do not depend on the number of threads.
std::vector<Outcome> RunJobs(const Command& command);

}  // namespace spvfold::cli
