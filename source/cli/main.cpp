#include <algorithm>
#include <cstdio>
#include <exception>

#include "cli/batch.h"
#include "cli/command.h"
#include "cli/compare.h"
#include "cli/files.h"
#include "cli/pipeline.h"
#include "cli/project.h"
#include "cli/summary_file.h"
#include "cli/system.h"
#include "cli/values.h"
#include "cli/variants.h"
#include "report/report.h"

namespace spvfold::cli {
namespace {

ExitCode Fail(ExitCode code, std::string_view path, std::string_view text) {
  std::fputs(FormatMessage(Severity::kError, path, text).c_str(), stderr);
  return code;
}

ExitCode Print(std::string_view text) {
  const Status status = system::WriteStream("-", text);
  return status.ok() ? ExitCode::kDone
                     : Fail(ExitCode::kBadInput, "standard output", status.message());
}

ExitCode PrintConstants(const Command& command) {
  ExitCode code = ExitCode::kDone;
  for (const std::string& input : command.inputs) {
    std::string table;
    const Status status = ListConstants(input, command, table);
    if (command.inputs.size() > 1 && command.action == Action::kListConstants)
      table.insert(0, input + ":\n");
    code = std::max(
        code, status.ok() ? Print(table) : Fail(ExitCode::kBadInput, input, status.message()));
  }
  return code;
}

// Appends an outcome for each job. An error is the last word.
Status FoldEach(const Command& command, std::vector<Outcome>& outcomes) {
  std::vector<std::string> unknown = NamesUnknownToBatch(command);
  if (!unknown.empty()) {
    for (size_t i = 0; i + 1 < unknown.size(); ++i) Fail(ExitCode::kBadInput, "", unknown[i]);
    return Status::Error(std::move(unknown.back()));
  }
  for (const Job& job : command.jobs) {
    if (command.out_dir.empty() || command.writes_nothing) break;
    if (Status status = MakeFolderOf(job.output); !status.ok()) return status;
  }

  outcomes = RunJobs(command);
  WarnOfSharedBinding(command, command.jobs, outcomes);
  const auto failures = std::ranges::count(outcomes, ExitCode::kBadInput, &Outcome::code);
  if (failures == 0 || outcomes.size() == 1) return {};
  return Status::Error(std::to_string(failures) + " of " + std::to_string(outcomes.size()) +
                       (command.writes_nothing ? " modules failed" : " modules were not written"));
}

ExitCode FoldAll(Command& command) {
  bake::VariantSet variants;
  Status status = ReadAxes(command, variants);
  if (!status.ok()) return Fail(ExitCode::kBadUsage, "", status.message());
  status = LoadVariants(command, variants);
  driver::Project project;
  if (status.ok() && !command.pipelines.empty()) status = PlanProject(command, project);
  if (!status.ok()) return Fail(ExitCode::kBadInput, "", status.message());

  std::vector<Outcome> outcomes;
  status = command.makes_set() ? FoldSet(command, variants, project, outcomes)
                               : FoldEach(command, outcomes);
  if (command.verify.enabled && !command.out_dir.empty())
    std::fputs(CountVerdicts(outcomes).c_str(), stderr);
  // A set stops at its first failure, and then nothing is written.
  const Status summary =
      status.ok() || !command.makes_set() ? WriteSummary(command, outcomes) : Status();
  if (!summary.ok()) Fail(ExitCode::kBadInput, "", summary.message());
  if (!status.ok()) return Fail(ExitCode::kBadInput, "", status.message());
  ExitCode code = summary.ok() ? ExitCode::kDone : ExitCode::kBadInput;
  for (const Outcome& outcome : outcomes) code = Graver(code, outcome.code);
  return code;
}

ExitCode PrintComparison(const Command& command) {
  std::string report;
  const Outcome outcome = Compare(command, report);
  std::fputs(outcome.log.c_str(), stderr);
  return Print(report) == ExitCode::kDone ? outcome.code : ExitCode::kBadInput;
}

Status LoadRules(Command& command) {
  RuleSet& rules = command.fold.rules;
  for (const std::string& path : command.rules_files) {
    std::string text;
    if (const Status status = ReadText(path, text); !status.ok())
      return Status::Error(InputName(path) + ": " + status.message());
    rules = RuleSet(text, InputName(path), rules);
    if (!rules.error().empty()) return Status::Error(std::string(rules.error()));
  }
  return {};
}

ExitCode Run(const std::vector<std::string>& arguments) {
  Command command;
  if (const Status status = ParseCommand(arguments, command); !status.ok()) {
    return Fail(ExitCode::kBadUsage, "", status.message());
  }
  if (const Status status = LoadRules(command); !status.ok())
    return Fail(ExitCode::kBadInput, "", status.message());
  if (const Status status = CheckRuleNames(command.fold); !status.ok())
    return Fail(ExitCode::kBadUsage, "", status.message());
  if (const Status status = LoadValues(command); !status.ok()) {
    return Fail(ExitCode::kBadInput, "", status.message());
  }
  switch (command.action) {
    case Action::kHelp:
      return Print(command.help);
    case Action::kVersion:
      return Print("spirv-fold " SPVFOLD_VERSION " with " + interop::ToolsVersion() + "\n");
    case Action::kListRules:
      return Print(report::FormatRules(ListRules(command.fold.rules), ReportFormat::kText));
    case Action::kListRulesAsJson:
      return Print(report::FormatRules(ListRules(command.fold.rules), ReportFormat::kJson));
    case Action::kCompare:
      return PrintComparison(command);
    case Action::kListConstants:
    case Action::kListConstantsAsJson:
      return PrintConstants(command);
    case Action::kFold:
      break;
  }
  return FoldAll(command);
}

}  // namespace
}  // namespace spvfold::cli

int main(int argc, char** argv) {
  using namespace spvfold::cli;
  try {
    return static_cast<int>(Run(system::Start(argc, argv)));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "spirv-fold: error: %s\n", error.what());
    return static_cast<int>(ExitCode::kBadInput);
  }
}
