#include "cli/summary_file.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/files.h"
#include "cli/paths.h"
#include "summary/page.h"

namespace spvfold::cli {
namespace {

// For a POSIX shell.
std::string ShellWord(const std::string& word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:@";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return " " + word;
  std::string quoted = " '";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

// The run's own arguments, less these flags with their values.
std::vector<std::string> ArgumentsWithout(const Command& command,
                                          std::initializer_list<std::string> flags) {
  std::vector<std::string> kept;
  bool only_files = false;
  for (size_t i = 0; i < command.arguments.size(); ++i) {
    const std::string& argument = command.arguments[i];
    only_files |= argument == "--";
    const auto is_it = [&](const std::string& flag) {
      return argument == flag || argument.starts_with(flag == "-o" ? flag : flag + "=");
    };
    if (only_files || std::ranges::none_of(flags, is_it)) {
      kept.push_back(argument);
    } else if (std::ranges::count(flags, argument) != 0) {
      ++i;
    }
  }
  return kept;
}

std::string CommandFor(const Command& command, std::span<const std::string> flags,
                       std::span<const std::string> paths) {
  std::string lead = "spirv-fold";
  for (const std::string& flag : flags) lead += ShellWord(flag);
  // The modules of a set cannot be folded apart.
  if (paths.empty() || command.makes_set()) {
    if (command.writes_nothing)
      lead += command.jobs[0].input == "-" ? " -o out.spv" : " --out-dir out";
    for (const std::string& argument :
         ArgumentsWithout(command, {"--summary", "--summary-baseline"}))
      lead += ShellWord(argument);
    return lead;
  }
  for (const std::string& argument :
       ArgumentsWithout(command, {"--summary", "--summary-baseline", "--out-dir", "-o"})) {
    if (argument != "--" && std::ranges::count(command.named_inputs, argument) == 0)
      lead += ShellWord(argument);
  }
  if (!command.fold.values.empty() || !command.fold.preshader.from.empty())
    lead += " --ignore-unknown-names";
  // A line for each folder, so that every result goes where the whole run puts it.
  std::map<std::string_view, std::string> folders;
  for (const Job& job : command.jobs)
    folders[job.input] = ToGenericString(ToPath(job.output).parent_path());
  std::map<std::string, std::string> lines;
  for (const std::string& path : paths)
    lines[folders[path]] += ShellWord(path.starts_with('-') ? "./" + path : path);
  std::string text;
  for (const auto& [folder, inputs] : lines)
    text.append(text.empty() ? "" : "\n")
        .append(lead)
        .append(" --out-dir" + ShellWord(folder))
        .append(inputs);
  return text;
}

}  // namespace

Status WriteSummary(const Command& command, std::span<Outcome> outcomes) {
  std::vector<summary::Record> records;
  for (Outcome& outcome : outcomes) std::ranges::move(outcome.records, std::back_inserter(records));
  if (command.prints_reports && records.size() > 1)
    std::fputs(FormatTotals(records).c_str(), stderr);
  if (command.summary.empty() || records.empty()) return {};
  bake::Json json = Summarize(records, command.baseline, [&](auto flags, auto paths) {
    return CommandFor(command, flags, paths);
  });
  const std::string text = command.summary.ends_with(".html") ? FormatPage(std::move(json), records)
                                                              : bake::ToText(json) + "\n";
  const OutputFile file{command.summary, text};
  const Status status = MakeFolderOf(file.path);
  return status.ok() ? WriteTogether({&file, 1}) : status;
}

}  // namespace spvfold::cli
