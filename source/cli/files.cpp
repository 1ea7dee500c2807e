#include "cli/files.h"

#include <algorithm>
#include <filesystem>

#include "cli/paths.h"
#include "cli/system.h"
#include "cli/text.h"

namespace spvfold::cli {

namespace fs = std::filesystem;

Status ReadFile(const std::string& path, std::string& bytes) {
  bool too_large = false;
  const Status status = system::ReadFile(path, kMaxFileMegabytes << 20, bytes, too_large);
  return too_large ? Status::Error("larger than the limit of " + std::to_string(kMaxFileMegabytes) +
                                   " MB")
                   : status;
}

Status ReadText(const std::string& path, std::string& text) {
  const Status status = ReadFile(path, text);
  return status.ok() ? DecodeText(text) : status;
}

Status WriteOutput(const std::string& path, std::string_view bytes) {
  const Status status = system::WriteFile(path, bytes);
  if (status.ok()) return {};
  return Status::Error("cannot write " + (path == "-" ? "standard output" : path) + ": " +
                       status.message());
}

Status MakeFolderOf(const std::string& path) {
  const fs::path folder = ToPath(path).parent_path();
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  return error ? Status::Error(ToString(folder) + ": " + error.message()) : Status();
}

std::vector<uint32_t> AsWords(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace spvfold::cli
