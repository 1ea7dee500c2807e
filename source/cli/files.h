// Whole files in and out. "-" is standard input or output. Errors give the cause, not the name.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/status.h"

namespace spvfold::cli {

inline constexpr size_t kMaxFileMegabytes = 256;

Status ReadFile(const std::string& path, std::string& bytes);

// ReadFile, then DecodeText.
Status ReadText(const std::string& path, std::string& text);

// Replaces the file whole or not at all, whenever the process fails or dies.
Status WriteFile(const std::string& path, std::string_view bytes);

// What messages call an input.
inline std::string InputName(std::string_view path) {
  return std::string(path == "-" ? "standard input" : path);
}

}  // namespace spvfold::cli
