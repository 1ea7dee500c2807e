// --pipelines: from the file to jobs.
#pragma once

#include "cli/command.h"
#include "driver/project.h"

namespace spvfold::cli {

// Reads the pipelines file, and gives the command a job for each stage of each pipeline, in order.
Status PlanProject(Command& command, driver::Project& project);

// Where a stage's file is.
std::string StagePath(const Command& command, const std::string& file);

}  // namespace spvfold::cli
