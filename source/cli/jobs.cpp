#include "cli/jobs.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "cli/files.h"
#include "cli/overwrites.h"
#include "cli/paths.h"
#include "cli/system.h"
#include "cli/text.h"
#include "grammar/first_word.h"
#include "preshader/program.h"
#include "support/hash.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

bool IsModuleName(const fs::path& path) {
  return path.extension() == ".spv" || path.extension() == ".spvasm";
}

// Its mark is among its first instructions.
bool IsSavedPreshader(const fs::path& path) {
  std::string start(1024, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const std::string name(preshader::kFormatName);
  const size_t at = start.find(name);
  if (at == std::string::npos || at < 4) return false;
  return grammar::OpcodeOf(AsWords(start.substr(at - 4, 4))[0]) == Op::OpSourceExtension ||
         start.find("OpSourceExtension \"" + name) != std::string::npos;
}

// As a.frag.0123456789abcdef.spv is, beside a.frag.spv.
bool IsVariantOfNeighbour(const fs::path& path) {
  const std::string hash = ToString(path.stem().extension());
  if (hash.size() != 1 + HexHash("").size() ||
      hash.find_first_not_of("0123456789abcdef", 1) != std::string::npos)
    return false;
  std::error_code ignored;
  const fs::path source = path.parent_path() / path.stem();
  return fs::exists(fs::path(source).replace_extension(".spv"), ignored) ||
         fs::exists(fs::path(source).replace_extension(".spvasm"), ignored);
}

Status AddInput(const std::string& path, const Command& command, std::vector<Found>& inputs) {
  const bool takes_many =
      !command.out_dir.empty() || command.writes_nothing || command.lists_constants();
  if (takes_many && IsFolder(path)) return AddFolder(path, command, inputs);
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
    if (is_list) command.argument_files.push_back(input.substr(1));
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

Status PlanBatch(Command& command, const std::vector<Found>& inputs) {
  if (!command.output.empty()) return Status::Error("give -o or --out-dir, not both");
  if (command.pipelines.empty() && inputs.empty())
    return Status::Error("--out-dir needs at least one input");
  if (!command.pipelines.empty() && !inputs.empty())
    return Status::Error("--pipelines names the inputs itself; leave out " + inputs[0].path);
  if (command.write_assembly && !command.embed.empty())
    return Status::Error("--embed holds binary modules; leave out -S");
  std::map<std::string, std::string_view> sources;
  for (const auto& [input, name] : inputs) {
    if (input == "-" && !command.writes_nothing)
      return Status::Error("standard input has no name for --out-dir; use -o");
    Job& job = command.jobs.emplace_back(JobInFolder(command, {input, name}));
    if (const auto [first, fresh] = sources.emplace(job.output, input);
        !fresh && !command.writes_nothing) {
      std::string both = std::string(first->second) + " and " + input;
      return Status::Error(both.append(" would both be written to ")
                               .append(job.output)
                               .append("; a folder as input keeps its paths"));
    }
    // The stages of a pipeline share one.
    if (command.links && !command.varies()) job.preshaders = command.preshaders;
    if (command.links && command.jobs.size() > 1) job.preshaders.clear();
  }
  // A name needs to be known to one module only, which is checked before any is folded.
  command.fold.ignore_unknown_names |= command.jobs.size() > 1;
  if (command.manifest.empty() && command.embed.empty() && command.varies()) command.manifest = "-";
  return {};
}

Status PlanSingle(Command& command) {
  if (command.makes_set())
    return Status::Error(
        "--vary, --variants, --link, --pipelines, --manifest and --embed need --out-dir DIR");
  if (command.inputs.size() > 1) {
    return Status::Error("more than one input (" + command.inputs[0] + ", " + command.inputs[1] +
                         "); use --out-dir DIR");
  }
  // Like spirv-opt, read a pipe when no file is named; but never wait on a keyboard.
  if (command.inputs.empty() && (command.output.empty() || system::IsTerminal(stdin)))
    return Status::Error("no input; see --help");
  if (command.output.empty()) return Status::Error("no output; give -o FILE, or -o - for a pipe");
  command.write_assembly |= command.output.ends_with(".spvasm");
  command.jobs.push_back(
      {command.inputs.empty() ? "-" : command.inputs[0], command.output, command.preshaders});
  return {};
}

}  // namespace

Status AddFolder(const std::string& folder, const Command& command, std::vector<Found>& inputs) {
  const size_t first = inputs.size();
  std::error_code error;
  for (fs::recursive_directory_iterator entry(ToPath(folder), error), end; !error && entry != end;
       entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      if (IsModuleName(path) && !(command.varies() && IsVariantOfNeighbour(path)) &&
          !(entry->is_regular_file(ignored) && IsSavedPreshader(path)))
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

Job JobInFolder(const Command& command, const Found& input) {
  const fs::path output = ToPath(command.out_dir) / OutputName(input.name, command.write_assembly);
  return {input.path, ToString(output), PreshadersBeside(output, command)};
}

Status PlanJobs(Command& command) {
  if (command.action != Action::kFold && !command.lists_constants()) return {};
  command.writes_nothing =
      command.action == Action::kFold && command.fold.report != ReportFormat::kNone &&
      command.output.empty() && command.out_dir.empty() && command.manifest.empty() &&
      command.embed.empty() && !(command.inputs.empty() && command.pipelines.empty());
  std::vector<Found> inputs;
  Status status = FindInputs(command, inputs);
  if (!status.ok() || command.action != Action::kFold) return status;
  if (command.writes_nothing) command.out_dir = "out";
  status = command.out_dir.empty() ? PlanSingle(command) : PlanBatch(command, inputs);
  return status.ok() ? CheckPlannedOutputs(command) : status;
}

}  // namespace spvfold::cli
