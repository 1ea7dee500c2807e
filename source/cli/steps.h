// Runs the steps of a command on modules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/command.h"
#include "driver/input.h"

namespace spvfold::cli {

// What is folded at one go: a module, or with --link the stages of a pipeline.
struct Unit {
  std::vector<std::vector<uint32_t>> modules;
  std::vector<uint32_t> preshader;
  std::string header;      // The same as C, for the job's first preshader that is.
  bool canonical = false;  // Another variant with the same code has the same words.

  // What the last folding did to each module, if reports are made. Only a summary has the words.
  struct Finished {
    report::Report report;
    std::vector<uint32_t> input;
    std::vector<uint32_t> result;
  };
  std::vector<Finished> finished;
};

// Warnings and reports are appended to `log`. A failure leaves `words` as they were.
Status RunOwnStep(const Step& step, const Options& options, std::vector<uint32_t>& words,
                  std::string& log);

// The same, in a child process: stock passes crash on some modules.
Status RunStockStep(const Step& step, const interop::Settings& settings,
                    std::vector<uint32_t>& words, std::string& log);

// All the steps, with a job to name each module. `read`, unless it is empty, holds the same words,
// and spares reading them again. After a failure, the unit is as the last step left it.
Status RunSteps(const Command& command, std::span<const Job> jobs,
                std::span<const driver::Input* const> read, Unit& unit, std::string& log);

// With the job's input before it, where there are several.
Status About(std::span<const Job> jobs, size_t index, const Status& status);

}  // namespace spvfold::cli
