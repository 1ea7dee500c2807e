// One module's way from its input file to its output file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/steps.h"

namespace spvfold::cli {

struct Outcome {
  ExitCode code = ExitCode::kDone;
  std::string log;  // For standard error. Gathered so that a batch does not interleave it.
  std::vector<std::string> products;  // What a task hands back in place of writing it.
};

// What MakeModule hands back.
enum Product { kModuleFile, kCodeKey, kProductCount };

// As in "spirv-fold: error: a.spv: the file is empty\n".
std::string FormatMessage(Severity severity, std::string_view path, std::string_view text);

Outcome Failed(std::string_view path, const Status& status);

// Safe to call from many threads, unless the command has a stock pass: those run in a child
// process.
Outcome RunJob(const Command& command, const Job& job);

// The same for a module that has been loaded, and without writing. The job's input only names it.
Outcome MakeModule(const Command& command, const Job& job, const api::Input& input);

}  // namespace spvfold::cli
