// Between paths and the program's UTF-8 strings. On Windows the implicit conversions and
// path::string() use another encoding.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace spvfold::cli {

inline std::filesystem::path ToPath(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string ToString(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline bool IsFolder(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::is_directory(ToPath(path), ignored);
}

// With forward slashes.
inline std::string ToGenericString(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

}  // namespace spvfold::cli
