#include "cli/compare.h"

#include <array>
#include <map>

#include "api/compare.h"
#include "cli/batch.h"
#include "cli/input.h"
#include "cli/jobs.h"
#include "cli/paths.h"

namespace spvfold::cli {
namespace {

using Paths = std::array<std::string, 2>;

// The report is its one product.
Outcome CompareModules(const Command& command, const Paths& paths) {
  std::vector<uint32_t> modules[2];
  for (int i : {0, 1}) {
    if (const Status status = LoadModule(paths[i], command, modules[i]); !status.ok())
      return Failed(paths[i], status);
  }
  verify::Options options = command.verify_options;
  if (const Status status = api::SupplyValues(command.fold, modules[0], modules[1], options);
      !status.ok())
    return Failed(paths[0], status);
  for (const std::string& path : command.preshaders) {
    if (const Status status = LoadModule(path, {.skip_validation = true}, options.preshader);
        !status.ok())
      return Failed(path, status);
  }
  const verify::Report result = verify::Compare(modules[0], modules[1], options);
  return {CodeFor(result.verdict), "", {verify::Describe(result)}, {result.verdict}};
}

// Modules are paired by their paths within the folders, as binaries or as assembly.
Status Pair(const Command& command, std::vector<Paths>& pairs) {
  std::map<std::filesystem::path, Paths> by_name;
  for (int i : {0, 1}) {
    std::vector<Found> found;
    if (Status status = AddFolder(command.inputs[i], command, found); !status.ok()) return status;
    for (auto& [path, name] : found) {
      std::string& place = by_name[name.replace_extension()][i];
      if (!place.empty()) return Status::Error(place.append(" and ") + path + " have one name");
      place = path;
    }
  }
  for (auto& [name, paths] : by_name) pairs.push_back(std::move(paths));
  return {};
}

Outcome CompareFolders(Command command, std::string& report) {
  std::vector<Paths> pairs;
  if (const Status status = Pair(command, pairs); !status.ok()) return Failed("", status);
  // A name need not be known to every module.
  command.fold.ignore_unknown_names = true;
  const auto name = [&](size_t i) { return pairs[i][pairs[i][0].empty() ? 1 : 0]; };
  const auto run = [&](size_t i) {
    if (!pairs[i][0].empty() && !pairs[i][1].empty()) return CompareModules(command, pairs[i]);
    const std::string& other = command.inputs[pairs[i][0].empty() ? 0 : 1];
    return Outcome{ExitCode::kNotVerified,
                   "",
                   {verify::Describe({.reason = other + " has no such module"})},
                   {verify::Verdict::kNotVerified}};
  };
  std::vector<Outcome> outcomes = RunTasks(command, {pairs.size(), "compared", name, run});
  Outcome all;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    Outcome& outcome = outcomes[i];
    if (outcome.verdicts.empty()) outcome.verdicts.push_back(verify::Verdict::kNotVerified);
    if (!outcome.products.empty()) report += name(i) + ": " + outcome.products[0];
    all.code = Graver(all.code, outcome.code);
  }
  report += CountVerdicts(outcomes);
  return all;
}

}  // namespace

Outcome Compare(const Command& command, std::string& report) {
  if (IsFolder(command.inputs[0])) return CompareFolders(command, report);
  Outcome outcome = CompareModules(command, {command.inputs[0], command.inputs[1]});
  if (!outcome.products.empty()) report = outcome.products[0];
  return outcome;
}

}  // namespace spvfold::cli
