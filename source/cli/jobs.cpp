#include "cli/jobs.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>

#include "cli/files.h"
#include "cli/paths.h"
#include "cli/system.h"
#include "cli/text.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

struct Found {
  std::string path;
  fs::path name;  // Under --out-dir.
};

bool IsModuleName(const fs::path& path) {
  return path.extension() == ".spv" || path.extension() == ".spvasm";
}

// The same for every way to write it, whether or not the file exists.
fs::path Place(const std::string& name) {
  const fs::path path = ToPath(name);
  std::error_code error;
  const fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : place.has_filename() ? place : place.parent_path();
}

// The results of an earlier run are no inputs, unless the folder is folded in place.
Status AddFolder(const std::string& folder, const Command& command, std::vector<Found>& inputs) {
  const size_t first = inputs.size();
  std::error_code error;
  for (fs::recursive_directory_iterator entry(ToPath(folder), error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      if (IsModuleName(path) && path.stem().extension() != ".pre")
        inputs.push_back({ToString(path), path.lexically_relative(ToPath(folder))});
    } else if (!command.out_dir.empty() && fs::equivalent(path, ToPath(command.out_dir), ignored)) {
      entry.disable_recursion_pending();
    }
  }
  if (error) return Status::Error(folder + ": " + error.message());
  if (inputs.size() == first) return Status::Error(folder + " holds no .spv or .spvasm file");
  std::sort(inputs.begin() + static_cast<ptrdiff_t>(first), inputs.end(),
            [](const Found& a, const Found& b) { return a.name < b.name; });
  return {};
}

Status AddInput(const std::string& path, const Command& command, std::vector<Found>& inputs) {
  std::error_code error;
  const bool takes_many = !command.out_dir.empty() || command.lists_constants();
  if (takes_many && fs::is_directory(ToPath(path), error)) return AddFolder(path, command, inputs);
  inputs.push_back({path, ToPath(path).filename()});
  return {};
}

// One path a line, which may stand in quotes.
Status AddList(const std::string& list, const Command& command, std::vector<Found>& inputs) {
  std::string text;
  if (const Status status = ReadText(list, text); !status.ok())
    return Status::Error("@" + list + ": " + status.message());
  const size_t first = inputs.size();
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    line = Trimmed(line);
    if (line.empty() || line[0] == '#') continue;
    if (line.size() > 2 && line.front() == '"' && line.back() == '"')
      line = line.substr(1, line.size() - 2);
    try {
      if (Status status = AddInput(line, command, inputs); !status.ok()) return status;
    } catch (const std::system_error&) {
      // Only on Windows, whose names are not bytes.
      return Status::Error("@" + list + " is neither UTF-8 nor UTF-16");
    }
  }
  return inputs.size() != first ? Status() : Status::Error("@" + list + " lists no input");
}

Status FindInputs(Command& command, std::vector<Found>& inputs) {
  for (const std::string& input : std::exchange(command.inputs, {})) {
    std::error_code error;
    const bool is_list = input.starts_with('@') && !fs::exists(ToPath(input), error);
    if (Status status =
            is_list ? AddList(input.substr(1), command, inputs) : AddInput(input, command, inputs);
        !status.ok())
      return status;
  }
  for (const Found& input : inputs) command.inputs.push_back(input.path);
  return {};
}

// The input's own name, unless its extension would then lie about the format.
fs::path OutputName(fs::path name, bool write_assembly) {
  if (IsModuleName(name)) return name.replace_extension(write_assembly ? ".spvasm" : ".spv");
  return write_assembly ? name += ".spvasm" : name;
}

// From out/a.frag.spv to out/a.frag.pre.h.
std::vector<std::string> PreshadersBeside(fs::path output, const Command& command) {
  if (IsModuleName(output)) output.replace_extension();
  std::vector<std::string> paths;
  for (const std::string& given : command.preshaders)
    paths.push_back(ToString(output) + ".pre" + given.substr(given.rfind('.')));
  return paths;
}

// No file that is written beside the modules may replace another of the run.
Status CheckOtherOutputs(const Command& command) {
  std::vector<std::pair<std::string, std::string>> others = {{"manifest", command.manifest},
                                                             {"table", command.embed}};
  std::map<fs::path, std::string> taken;
  for (const Job& job : command.jobs) {
    for (const std::string& path : job.preshaders) others.emplace_back("preshader", path);
  }
  std::erase_if(others,
                [](const auto& other) { return other.second.empty() || other.second == "-"; });
  if (others.empty()) return {};
  for (const Job& job : command.jobs) {
    for (const std::string& path : {job.input, job.output}) taken.emplace(Place(path), path);
  }
  for (const std::vector<std::string>& paths :
       {command.values_files, command.variants_files, {command.out_dir}}) {
    for (const std::string& path : paths) taken.emplace(Place(path), path);
  }
  for (const auto& [what, path] : others) {
    std::error_code error;
    if (fs::is_directory(ToPath(path), error) || !ToPath(path).has_filename())
      return Status::Error(("the " + what).append(" needs a file, and " + path + " is a folder"));
    const auto [first, fresh] = taken.emplace(Place(path), path);
    if (!fresh) return Status::Error("the " + what + " would be written over " + first->second);
  }
  return {};
}

Status PlanBatch(Command& command, const std::vector<Found>& inputs) {
  if (!command.output.empty()) return Status::Error("give -o or --out-dir, not both");
  if (inputs.empty()) return Status::Error("--out-dir needs at least one input");
  if (command.write_assembly && !command.embed.empty())
    return Status::Error("--embed holds binary modules; leave out -S");
  std::map<std::string, std::string_view> sources;
  for (const auto& [input, name] : inputs) {
    if (input == "-") return Status::Error("standard input has no name for --out-dir; use -o");
    const std::string output =
        ToString(ToPath(command.out_dir) / OutputName(name, command.write_assembly));
    if (const auto [first, fresh] = sources.emplace(output, input); !fresh) {
      std::string both = std::string(first->second) + " and " + input;
      return Status::Error(both.append(" would both be written to ")
                               .append(output)
                               .append("; a folder as input keeps its paths"));
    }
    Job& job = command.jobs.emplace_back(Job{input, output});
    // The stages of a pipeline share one.
    if (command.links && command.jobs.size() > 1) continue;
    job.preshaders = command.links && !command.varies() ? command.preshaders
                                                        : PreshadersBeside(ToPath(output), command);
  }
  // A name needs to be known to one module only, which is checked before any is folded.
  command.fold.ignore_unknown_names |= command.jobs.size() > 1;
  if (command.manifest.empty() && command.embed.empty() && command.varies()) command.manifest = "-";
  return {};
}

Status PlanSingle(Command& command) {
  if (command.makes_set())
    return Status::Error("--vary, --variants, --link, --manifest and --embed need --out-dir DIR");
  if (command.inputs.size() > 1) {
    return Status::Error("more than one input (" + command.inputs[0] + ", " + command.inputs[1] +
                         "); use --out-dir DIR");
  }
  // Like spirv-opt, read a pipe when no file is named; but never wait on a keyboard.
  if (command.inputs.empty() && (command.output.empty() || system::IsTerminal(stdin)))
    return Status::Error("no input; see --help");
  if (command.output.empty()) return Status::Error("no output; give -o FILE, or -o - for a pipe");
  command.jobs.push_back(
      {command.inputs.empty() ? "-" : command.inputs[0], command.output, command.preshaders});
  return {};
}

}  // namespace

Status PlanJobs(Command& command) {
  if (command.action != Action::kFold && !command.lists_constants()) return {};
  std::vector<Found> inputs;
  Status status = FindInputs(command, inputs);
  if (!status.ok() || command.action != Action::kFold) return status;
  status = command.out_dir.empty() ? PlanSingle(command) : PlanBatch(command, inputs);
  return status.ok() ? CheckOtherOutputs(command) : status;
}

}  // namespace spvfold::cli
