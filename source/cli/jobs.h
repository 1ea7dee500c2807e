// Which files are read, and where each result goes.
#pragma once

#include <filesystem>

#include "cli/command.h"

namespace spvfold::cli {

struct Found {
  std::string path;
  std::filesystem::path name;  // Within its folder, and so under --out-dir.
};

// Appends the modules at any depth. The results of an earlier run are no inputs, but for modules
// that were folded in place.
Status AddFolder(const std::string& folder, const Command& command, std::vector<Found>& inputs);

// With its result under --out-dir, and the preshaders beside that.
Job JobInFolder(const Command& command, const Found& input);

// Expands folders and lists among the inputs, and fills in the jobs of a command that folds. An
// error is bad usage.
Status PlanJobs(Command& command);

}  // namespace spvfold::cli
