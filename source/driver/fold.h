// From modules that have been read to their results.
#pragma once

#include <span>
#include <string>

#include "binary/reader.h"
#include "driver/program.h"
#include "report/report.h"
#include "spvfold/spvfold.h"

namespace spvfold::driver {

Result Failure(const std::string& message);
Status MakeSettings(const Options& options, rules::Settings& settings);

struct Job {
  Snapshot snapshot;  // As it was read, or prepared. It is left as it was written.
  const bake::Baking& baking;
  const ir::Module* read = nullptr;  // Needed for a report.
  std::string name;                  // For messages and the report. May be empty.
};

// Both take a module as it was read. The second says whether it is folded by way of Prepare.
bool CanPrepare(const ir::Module& module);
bool Specializes(const ir::Module& module, const bake::Baking& baking, const Options& options);
// Does all that no value can change.
Snapshot Prepare(const ir::Module& read, rules::Settings settings, bool logs);

// For a caller that wants more of the reports than their text, where the options ask for them.
struct Reporting {
  bool only_figures = false;
  std::vector<report::Report> reports;  // For each job, unless it is left as it was.
};

Result FoldAlone(Job& job, const Options& options, Reporting* reporting = nullptr);
// The stages of a pipeline, in any order.
LinkResult FoldLinked(std::span<Job> jobs, const Options& options, Reporting* reporting = nullptr);
// Takes a module that was read as blocks, and folds nothing.
Result BakeOnly(Job& job);

// The result for a module that is not to be folded, if it is one.
std::optional<Result> Refuse(std::span<const uint32_t> words, const binary::Reading& reading,
                             const Options& options);

}  // namespace spvfold::driver
