// One module's way from its input file to its output file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "cli/steps.h"
#include "summary/summary.h"

namespace spvfold::cli {

struct Outcome {
  ExitCode code = ExitCode::kDone;
  std::string log;  // For standard error. Gathered so that a batch does not interleave it.
  std::vector<std::string> products;      // What a task hands back in place of writing it.
  std::vector<verify::Verdict> verdicts;  // Of --verify, for each module.
  uint8_t preshader_stage = 0;            // Tells stages apart; 0 unless it reads a new block.
  std::vector<summary::Record> records;   // With reports, or else of a failure.
};

// What MakeUnit hands back for each module. The preshader's words come last.
enum Product { kModuleFile, kCodeKey, kReads, kProductCount };

// As in "spirv-fold: error: a.spv: the file is empty\n".
std::string FormatMessage(Severity severity, std::string_view path, std::string_view text);

Outcome Failed(std::string_view path, const Status& status);

// Safe to call from many threads, unless the command has a stock pass: those run in a child
// process.
Outcome RunJob(const Command& command, const Job& job);

// The same for a unit that has been loaded, and without writing. A job's input only names it.
Outcome MakeUnit(const Command& command, std::span<const Job> jobs,
                 std::span<const driver::Input* const> inputs);

// On standard error, if a flag gives two stages that are not linked the same block.
// Each job has equally many outcomes.
void WarnOfSharedBinding(const Command& command, std::span<const Job> jobs,
                         std::span<const Outcome> outcomes);

// In the format that the path's extension asks for.
Status EncodePreshader(std::span<const uint32_t> words, const std::string& path,
                       std::string& bytes);

}  // namespace spvfold::cli
