#include "cli/output_set.h"

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "bake/json.h"
#include "cli/files.h"
#include "cli/pipeline.h"

namespace spvfold::cli {
namespace {

namespace fs = std::filesystem;

// Rises only when a key goes or changes its meaning.
constexpr int kSchemaVersion = 1;

// FNV-1a. It only names files: whether two are the same is decided by their keys.
uint64_t Hash(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

// From out/a.frag.spv to out/a.frag.0123456789abcdef.spv.
std::string WithHash(fs::path path, uint64_t hash) {
  std::string digits = ".";
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  const std::string extension = path.extension().string();
  return path.replace_extension(digits + extension).string();
}

// JSON cannot hold bytes that are not UTF-8, and the path must not turn into another.
Status QuotePath(const std::string& path, std::string& quoted) {
  quoted = bake::ToText(path);
  bake::Json back;
  if (!bake::ParseJson(quoted, back) && back == path) return {};
  return Status::Error("the manifest cannot hold the name " + quoted + ", which is not UTF-8");
}

// Links are followed, so that ".." leads where the system takes it.
Status RelativeTo(const fs::path& folder, const fs::path& file, std::string& quoted) {
  std::error_code error;
  const fs::path way =
      fs::proximate(fs::absolute(file).parent_path(), fs::absolute(folder / "."), error);
  if (error) return Status::Error(file.string() + ": " + error.message());
  return QuotePath((way / file.filename()).lexically_normal().generic_string(), quoted);
}

}  // namespace

// A name follows from the code alone. So a run that fails halfway, or has other variants, never
// changes the code that an older manifest points to.
OutputSet::Files::const_iterator OutputSet::AddFile(const std::string& plain_path, File file) {
  if (!command_.varies()) return files_.emplace(plain_path, std::move(file)).first;
  for (uint64_t hash = Hash(file.key);; ++hash) {
    const std::string path = WithHash(plain_path, hash);
    const auto found = files_.find(path);
    if (found == files_.end()) return files_.emplace(path, std::move(file)).first;
    if (found->second.key == file.key) return found;
  }
}

void OutputSet::Add(size_t job, size_t variant, std::span<std::string> products) {
  const auto module = AddFile(command_.jobs[job].output,
                              {std::move(products[kCodeKey]), std::move(products[kModuleFile])});
  entries_.push_back({job, variant, module});
}

std::vector<size_t> OutputSet::NumberResults() const {
  std::vector<std::vector<std::string_view>> paths(variants_.size());
  for (const Entry& entry : entries_) paths[entry.variant].push_back(entry.module->first);
  std::map<std::vector<std::string_view>, size_t> numbers;
  std::vector<size_t> results;
  results.reserve(paths.size());
  for (const auto& own : paths)
    results.push_back(numbers.emplace(own, numbers.size()).first->second);
  return results;
}

// One entry a line, for diff and grep.
Status OutputSet::FormatManifest(std::string& text) const {
  const fs::path folder = fs::path(command_.manifest).parent_path();
  std::map<std::string_view, std::string> quoted;
  for (const auto& [path, file] : files_) {
    if (Status status = RelativeTo(folder, path, quoted[path]); !status.ok()) return status;
  }
  text = R"({"schema_version": )" + std::to_string(kSchemaVersion) + R"(, "variants": [)";
  for (const Entry& entry : entries_) {
    std::string input;
    if (Status status = QuotePath(command_.jobs[entry.job].input, input); !status.ok())
      return status;
    text += &entry == entries_.data() ? "\n" : ",\n";
    text += R"(  {"input": )" + input;
    text += R"(, "values": )" + bake::VariantToJson(variants_[entry.variant]);
    text += R"(, "output": )" + quoted[entry.module->first] + "}";
  }
  text += "\n]}\n";
  return {};
}

Status OutputSet::Write() const {
  std::string manifest;
  if (!command_.manifest.empty()) {
    if (Status status = FormatManifest(manifest); !status.ok()) return status;
    if (Status status = MakeFolderOf(command_.manifest); !status.ok()) return status;
  }
  for (const auto& [path, file] : files_) {
    if (Status status = MakeFolderOf(path); !status.ok()) return status;
    if (Status status = WriteOutput(path, file.bytes); !status.ok()) return status;
  }
  return command_.manifest.empty() ? Status() : WriteOutput(command_.manifest, manifest);
}

}  // namespace spvfold::cli
