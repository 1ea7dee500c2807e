// What a whole run gained, and what to do next. docs/summary.md gives the JSON.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bake/json.h"

namespace spvfold::summary {

// What is known of one shader, as text that can leave a child process.
struct Record {
  // Its entry in the summary, which also has its `steps`, the `path` of its module, and for the
  // page its `sources` and `costs`.
  std::string json;
  std::string before;  // The modules, for the page.
  std::string after;
};

// `verdict` may be empty.
Record FailedRecord(std::string_view name, std::string_view error, std::string_view verdict = {});

// The command that adds the flags to the run, for these of its modules, or for all if none is
// given.
using CommandFor = std::function<std::string(std::span<const std::string> flags,
                                             std::span<const std::string> paths)>;

// `baseline` names the stock passes that the records were compared with, if any.
bake::Json Summarize(std::span<const Record> records, const std::string& baseline,
                     const CommandFor& command_for);

// A few lines for the end of a batch of reports.
std::string FormatTotals(std::span<const Record> records);

}  // namespace spvfold::summary
