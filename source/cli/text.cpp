#include "cli/text.h"

#include <iconv.h>

#include <cstdint>

namespace spvfold::cli {
namespace {

Status DecodeUtf16(std::string& bytes) {
  const iconv_t decoder = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(decoder) == -1) return Status::Error("iconv cannot read UTF-16");
  std::string text(bytes.size() / 2 * 3, '\0');  // Two bytes become three at most.
  char *in = bytes.data(), *out = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv(decoder, &in, &unread, &out, &room);
  iconv_close(decoder);
  if (unread != 0) return Status::Error("the text is not well-formed UTF-16");
  bytes.assign(text.data(), out);
  return {};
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
