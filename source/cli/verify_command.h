// --verify and --compare.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "support/status.h"
#include "verify/verify.h"

namespace spvfold::cli {

struct Command;
struct Outcome;

// The flags as they were typed; empty where one was not given.
struct VerifyFlags {
  bool enabled = false;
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
Status VerifyResult(const Command& command, const std::string& path,
                    std::span<const uint32_t> input, std::span<const uint32_t> result,
                    Outcome& outcome);

// The report is for standard output, and the outcome's log for standard error.
Outcome CompareFiles(const Command& command, std::string& report);

}  // namespace spvfold::cli
