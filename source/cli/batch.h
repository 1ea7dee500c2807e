// Work on all cores.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/pipeline.h"

namespace spvfold::cli {

struct Tasks {
  size_t count = 0;
  std::string verb = "folded";              // For the progress line.
  std::function<std::string(size_t)> name;  // For the message about one that crashed.
  std::function<Outcome(size_t)> run;       // On any thread, or in a child process.
  // Gets each outcome, in order, before its log is printed. False gives up the remaining tasks.
  std::function<bool(size_t, Outcome&)> take = [](size_t, Outcome&) { return true; };
};

// Logs are printed in the order of the tasks, so they do not depend on the number of threads.
std::vector<Outcome> RunTasks(const Command& command, const Tasks& tasks);

// Runs every job of the command, whatever becomes of the others.
std::vector<Outcome> RunJobs(const Command& command);

}  // namespace spvfold::cli
