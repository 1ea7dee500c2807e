#include "cli/text.h"

#include <cstdint>

#include "cli/paths.h"

namespace spvfold::cli {
namespace {

Status DecodeUtf16(std::string& bytes) {
  const int low = bytes[0] == '\xFF' ? 0 : 1;
  std::u16string units;
  for (size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + low]) |
                                   static_cast<unsigned char>(bytes[i + 1 - low]) << 8);
  }
  try {
    if (bytes.size() % 2 == 0) {
      bytes = ToString(std::filesystem::path(units));
      return {};
    }
  } catch (const std::system_error&) {
  }
  return Status::Error("the text is not well-formed UTF-16");
}

}  // namespace

Status DecodeText(std::string& bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    if (Status status = DecodeUtf16(bytes); !status.ok()) return status;
  }
  size_t size = 0;
  for (size_t i = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    bytes[size++] = bytes[i] == '\r' ? '\n' : bytes[i];
  }
  bytes.resize(size);
  return {};
}

std::string Trimmed(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

}  // namespace spvfold::cli
