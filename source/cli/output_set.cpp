#include "cli/output_set.h"

#include <cstdint>
#include <deque>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "bake/json.h"
#include "cli/embed.h"
#include "cli/files.h"
#include "cli/overwrites.h"
#include "cli/paths.h"
#include "cli/pipeline.h"
#include "cli/system.h"
#include "support/hash.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

// Rises only when a key goes or changes its meaning.
constexpr int kSchemaVersion = 1;

// JSON cannot hold bytes that are not UTF-8, and the path must not turn into another.
Status QuotePath(const std::string& path, std::string& quoted) {
  quoted = bake::ToText(path);
  if (quoted.size() == path.size() + 2 && quoted.compare(1, path.size(), path) == 0) return {};
  bake::Json back;
  if (!bake::ParseJson(quoted, back) && back == path) return {};
  return Status::Error("the manifest cannot hold the name " + quoted + ", which is not UTF-8");
}

// Gives paths as seen from a folder, in JSON. Links are followed, so that ".." leads where the
// system takes it.
class Relative {
 public:
  explicit Relative(fs::path folder) : folder_(std::move(folder)) {}

  Status Of(const fs::path& file, std::string& relative) {
    const auto [way, fresh] = ways_.try_emplace(ToString(file.parent_path()));
    std::error_code error;
    if (fresh)
      way->second = ToGenericString(fs::proximate(fs::absolute(file).parent_path(),
                                                  fs::absolute(folder_ / "."), error)) +
                    "/";
    if (error) return Status::Error(ToString(file) + ": " + error.message());
    return QuotePath((way->second == "./" ? "" : way->second) + ToString(file.filename()),
                     relative);
  }

 private:
  fs::path folder_;
  std::map<std::string, std::string> ways_;  // By the file's folder.
};

}  // namespace

// A name follows from the code alone, as in a.frag.0123456789abcdef.spv. So a run that has other
// variants never changes the code that an older manifest points to.
OutputSet::Files::const_iterator OutputSet::AddFile(Files& files, const std::string& plain_path,
                                                    File file) {
  if (!command_.varies()) return files.emplace(plain_path, std::move(file)).first;
  for (std::string hash = HexHash(file.key());; hash = HexHash(hash)) {
    fs::path path = ToPath(plain_path);
    const std::string ending = "." + hash + ToString(path.extension());
    path.replace_extension(ToPath(ending));
    // In a project, equal results share a file whatever their inputs are called.
    const auto [found, fresh] =
        by_ending_.try_emplace(command_.pipelines.empty() ? ToString(path) : ending);
    if (fresh) return found->second = files.emplace(ToString(path), std::move(file)).first;
    if (found->second->second.key() == file.key()) return found->second;
  }
}

void OutputSet::Add(const Group& group, size_t variant, std::span<std::string> products) {
  Entry entry{&group, group.first_job, variant};
  for (const std::string& path : command_.jobs[group.first_job].preshaders) {
    entry.preshaders.push_back(AddFile(preshaders_, path, {.bytes = products.back()}));
  }
  for (; products.size() > kProductCount; products = products.subspan(kProductCount), ++entry.job) {
    entry.module = AddFile(modules_, command_.jobs[entry.job].output,
                           {std::move(products[kCodeKey]), std::move(products[kModuleFile])});
    entry.reads = std::move(products[kReads]);
    entries_.push_back(entry);
  }
}

std::vector<size_t> OutputSet::NumberResults(size_t variants) const {
  std::vector<std::vector<std::string_view>> paths(variants);
  for (const Entry& entry : entries_) {
    paths[entry.variant].push_back(entry.module->first);
    for (const auto& preshader : entry.preshaders) paths[entry.variant].push_back(preshader->first);
  }
  std::map<std::vector<std::string_view>, size_t> numbers;
  std::vector<size_t> results;
  results.reserve(paths.size());
  for (const auto& own : paths)
    results.push_back(numbers.emplace(own, numbers.size()).first->second);
  return results;
}

// One entry a line, for diff and grep.
Status OutputSet::FormatManifest(std::string& text) const {
  Relative from_manifest(ToPath(command_.manifest).parent_path());
  std::map<std::string_view, std::string> relative;
  for (const Files* files : {&modules_, &preshaders_}) {
    for (const auto& [path, file] : *files) {
      if (Status status = from_manifest.Of(ToPath(path), relative[path]); !status.ok())
        return status;
    }
  }
  std::vector<std::string> inputs;
  for (const Job& job : command_.jobs) {
    if (!command_.pipelines.empty()) break;
    if (Status status = QuotePath(job.input, inputs.emplace_back()); !status.ok()) return status;
  }
  // Each part is JSON already. A tree of them all would take longer to make than the variants.
  text = R"({"schema_version":)" + std::to_string(kSchemaVersion) + R"(,"variants":[)";
  for (const Entry& entry : entries_) {
    text.append(&entry == entries_.data() ? "\n  {" : ",\n  {");
    if (const driver::Pipeline* const pipeline = entry.group->pipeline) {
      const driver::Pipeline::Stage& stage = pipeline->stages[entry.job - entry.group->first_job];
      text.append(R"("pipeline":)" + bake::ToText(pipeline->name))
          .append(R"(,"input":)" + bake::ToText(stage.file));
      if (!stage.entry.empty()) text.append(R"(,"entry":)" + bake::ToText(stage.entry));
      text.append(",").append(entry.reads, 1, entry.reads.size() - 2);
    } else {
      text.append(R"("input":)").append(inputs[entry.job]);
    }
    text.append(R"(,"values":)")
        .append(entry.group->variants->Text(entry.variant))
        .append(R"(,"output":)")
        .append(relative[entry.module->first]);
    for (const auto& preshader : entry.preshaders) {
      text.append(&preshader == entry.preshaders.data() ? R"(,"preshaders":[)" : ",")
          .append(relative[preshader->first]);
    }
    text += entry.preshaders.empty() ? "}" : "]}";
  }
  text += "\n]}\n";
  return {};
}

Status OutputSet::Write() const {
  std::string manifest, table;
  Status status = command_.manifest.empty() ? Status() : FormatManifest(manifest);
  if (status.ok() && !command_.embed.empty()) status = FormatTable(command_, entries_, table);
  std::deque<std::string> encoded;
  std::vector<OutputFile> files;
  for (const auto& [path, file] : preshaders_) {
    if (status.ok()) status = EncodePreshader(AsWords(file.bytes), path, encoded.emplace_back());
    if (status.ok()) files.push_back({path, encoded.back()});
  }
  for (const auto& [path, file] : modules_) files.push_back({path, file.bytes});
  if (!command_.embed.empty()) files.push_back({command_.embed, table});
  if (!command_.manifest.empty()) files.push_back({command_.manifest, manifest});
  // The names of variants were not known when the jobs were planned.
  if (status.ok() && command_.varies()) status = CheckInputsSurvive(command_, files);
  std::set<std::string_view> folders;
  for (const OutputFile& file : files) {
    const std::string_view folder =
        std::string_view(file.path).substr(0, file.path.find_last_of("/\\") + 1);
    if (status.ok() && folders.insert(folder).second) status = MakeFolderOf(file.path);
  }
  return status.ok() ? WriteTogether(files) : status;
}

}  // namespace spvfold::cli
