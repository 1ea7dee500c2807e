#include "cli/overwrites.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <unordered_map>

#include "cli/paths.h"
#include "driver/input.h"
#include "ir/annotations.h"
#include "preshader/program.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

// The files of a run, by a name that is the same for every way to write the path.
class Places {
 public:
  explicit Places(const Command& command) {
    for (const std::vector<std::string>* paths :
         {&command.inputs, &command.argument_files, &command.values_files, &command.variants_files,
          &command.rules_files}) {
      for (const std::string& path : *paths) Claim(path);
    }
  }

  // Gives the path that had the place already, if any.
  const std::string* Claim(const std::string& path) {
    if (path.empty() || path == "-") return nullptr;
    const auto [owner, fresh] = owners_.emplace(Of(path), path);
    return fresh ? nullptr : &owner->second;
  }

  // Whether or not the file exists.
  std::string Of(const std::string& name) {
    const fs::path path = ToPath(name);
    std::error_code error;
    if (!path.has_filename() || name.ends_with('.') || fs::is_symlink(path, error))
      return Resolved(path);
    const auto [folder, fresh] = folders_.try_emplace(ToString(path.parent_path()));
    if (fresh) folder->second = Resolved(path.parent_path() / ".");
    return folder->second + "/" + ToString(path.filename());
  }

 private:
  static std::string Resolved(const fs::path& path) {
    std::error_code error;
    const fs::path place = fs::weakly_canonical(fs::absolute(path, error), error);
    return ToGenericString(error ? path : place.has_filename() ? place : place.parent_path());
  }

  std::unordered_map<std::string, std::string> folders_;
  std::unordered_map<std::string, std::string> owners_;
};

Status WouldOverwrite(const std::string& what, const std::string& path) {
  return Status::Error(what + " would be written over " + path);
}

// Without names, results in a shared block show only in that it reaches past their saved offset.
bool HasGrown(const ir::Module& module, const PreshaderOptions& options, const std::string& saved) {
  const ir::Module* const modules[] = {&module};
  preshader::Placement placement;
  std::string text;
  if (!Place(modules, options, /*baked=*/false, placement).ok() || !ReadFile(saved, text).ok())
    return false;
  const ir::Id block = SharedBlock(module, placement);
  if (!block || !FindName(module, module.operand(module[block].type, 0)).empty()) return false;
  const std::string lead = saved.ends_with(".h")
                               ? "_OFFSET "
                               : std::string(preshader::kFormatName) + "2 " + placement.slot.text();
  const size_t at = text.find(lead);
  return at != std::string::npos &&
         std::strtoul(&text[at + lead.size()], nullptr, 10) < placement.offset;
}

}  // namespace

Status CheckPlannedOutputs(const Command& command) {
  Places places(command);
  if (!command.writes_nothing) places.Claim(command.out_dir);
  std::vector<std::pair<std::string, std::string>> others = {
      {"manifest", command.manifest}, {"table", command.embed}, {"summary", command.summary}};
  for (const Job& job : command.jobs) {
    if (command.writes_nothing) break;
    const std::string* const owner = places.Claim(job.output);
    if (owner != nullptr && !command.varies() && places.Of(job.input) != places.Of(job.output))
      return WouldOverwrite("the result of " + InputName(job.input), *owner);
    for (const std::string& path : job.preshaders) {
      if (!command.varies()) others.emplace_back("preshader", path);
    }
  }
  for (const auto& [what, path] : others) {
    if (path.empty() || path == "-") continue;
    std::error_code error;
    if (fs::is_directory(ToPath(path), error) || !ToPath(path).has_filename())
      return Status::Error(("the " + what).append(" needs a file, and " + path + " is a folder"));
    if (const std::string* const owner = places.Claim(path))
      return WouldOverwrite("the " + what, *owner);
  }
  return {};
}

Status CheckInputsSurvive(const Command& command, std::span<const OutputFile> files) {
  Places places(command);
  for (const OutputFile& file : files) {
    if (const std::string* const owner = places.Claim(file.path))
      return WouldOverwrite("a variant", *owner);
  }
  return {};
}

Status CheckNotSplitInPlace(const Command& command, const Job& job,
                            std::span<const uint32_t> words) {
  const std::vector<std::string>& saved = (command.links ? command.jobs[0] : job).preshaders;
  std::error_code error;
  const auto kept = std::ranges::find_if(
      saved, [&](const std::string& path) { return fs::exists(ToPath(path), error); });
  if (kept == saved.end() || command.varies() || command.writes_nothing ||
      !fs::equivalent(ToPath(job.input), ToPath(job.output), error))
    return {};
  const driver::Input input(words);
  if (!input.CanBake().ok() || !(preshader::HasResults(input.module(), command.fold.preshader) ||
                                 HasGrown(input.module(), command.fold.preshader, *kept)))
    return {};
  return Status::Error("it already reads the preshader " + *kept +
                       "; fold the original module again");
}

}  // namespace spvfold::cli
