// One module's way from its input file to its output file.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace spvfold::cli {

struct Outcome {
  ExitCode code = ExitCode::kDone;
  std::string log;  // For standard error. Gathered so that a batch does not interleave it.
};

// As in "spirv-fold: error: a.spv: the file is empty\n".
std::string FormatMessage(Severity severity, std::string_view path, std::string_view text);

// Safe to call from many threads, unless the command has a stock pass: those run in a child
// process.
Outcome RunJob(const Command& command, const Job& job);

}  // namespace spvfold::cli
