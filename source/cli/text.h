// Text as editors and shells save it.
#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "support/status.h"

namespace spvfold::cli {

// Turns UTF-8, or UTF-16 with a byte-order mark, into UTF-8 with no mark and "\n" line ends.
Status DecodeText(std::string& bytes);

template <class T>
bool ParseNumber(std::string_view text, T& value) {
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end && std::isfinite(static_cast<double>(value));
}

std::string Trimmed(std::string_view text);

}  // namespace spvfold::cli
