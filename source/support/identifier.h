// Names for generated C.
#pragma once

#include <string>
#include <string_view>

#include "support/hash.h"

namespace spvfold {

// Letters and digits, with single underscores between them. A byte of another script becomes an x
// and two digits, and a hash stands for the end of a long text, so that names stay apart.
inline std::string Identifier(std::string_view text, std::string_view otherwise) {
  constexpr size_t kLongest = 200;
  constexpr char kDigits[] = "0123456789abcdef";
  std::string name;
  for (const unsigned char c : text.substr(0, kLongest)) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) {
      name += static_cast<char>(c);
    } else if (c >= 0x80) {
      name += {'x', kDigits[c >> 4], kDigits[c & 15]};
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (text.size() > kLongest) name += HexHash(text);
  if (name.ends_with('_')) name.pop_back();
  if (name.empty()) return std::string(otherwise);
  return name[0] <= '9' ? std::string(otherwise) + "_" + name : name;
}

}  // namespace spvfold
