// --verify and --compare.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/status.h"
#include "verify/verify.h"

namespace spvfold::cli {

enum class ExitCode;
struct Command;
struct Job;
struct Outcome;
struct Unit;

// The flags as they were typed; empty where one was not given.
struct VerifyFlags {
  bool enabled = false;
  bool if_possible = false;
  std::string tolerance;
  std::string absolute_tolerance;
  std::string seed;
  std::string invocations;
  std::string float_range;
  std::string int_range;
  std::string step_budget;
};

// Fills in command.verify_options and checks the operands of --compare. An error is bad usage.
Status ReadVerifyFlags(Command& command);

// Adds the report to the outcome. An error means that the result must not be written.
Status VerifyResult(const Command& command, std::span<const Job> jobs, const Unit& input,
                    const Unit& result, Outcome& outcome);

// The comparison alone: a report for each module.
Status CompareUnits(const Command& command, const Unit& input, const Unit& result,
                    std::vector<verify::Report>& reports);

// The closing line of a batch.
std::string CountVerdicts(std::span<const Outcome> outcomes);

ExitCode CodeFor(verify::Verdict verdict);

}  // namespace spvfold::cli
