// Names for generated C.
#pragma once

#include <string>
#include <string_view>

namespace spvfold {

// Letters and digits, with single underscores between them.
inline std::string Identifier(std::string_view text, std::string_view otherwise) {
  constexpr size_t kLongest = 200;
  std::string name;
  for (const char c : text.substr(0, kLongest)) {
    const bool keeps = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (keeps || (!name.empty() && name.back() != '_')) name += keeps ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  if (name.empty()) return std::string(otherwise);
  return name[0] <= '9' ? std::string(otherwise) + "_" + name : name;
}

}  // namespace spvfold
