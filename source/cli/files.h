// Whole files in and out. "-" is standard input or output. Errors give the cause, not the name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/status.h"

namespace spvfold::cli {

inline constexpr size_t kMaxFileMegabytes = 256;

Status ReadFile(const std::string& path, std::string& bytes);

// ReadFile, then DecodeText.
Status ReadText(const std::string& path, std::string& text);

struct OutputFile {
  std::string path;
  std::string_view bytes;
};

// Writes all of them or none, and the last one last, so that build tools can go by its time. This
// and the next name the path in their errors.
Status WriteTogether(std::span<const OutputFile> files);
Status MakeFolderOf(const std::string& path);

inline std::string_view AsBytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}
// The size must be that of a whole number of words.
std::vector<uint32_t> AsWords(std::string_view bytes);

// What messages call an input.
inline std::string InputName(std::string_view path) {
  return std::string(path == "-" ? "standard input" : path);
}

}  // namespace spvfold::cli
