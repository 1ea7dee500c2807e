// --compare, of two modules or of two folders.
#pragma once

#include <string>

#include "cli/pipeline.h"

namespace spvfold::cli {

// The report is for standard output, and the outcome's log for standard error.
Outcome Compare(const Command& command, std::string& report);

}  // namespace spvfold::cli
