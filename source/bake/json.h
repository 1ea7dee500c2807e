// The JSON of values and reports.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spvfold::bake {

// Members keep their order, and an integer all of its 64 bits.
using Json = nlohmann::ordered_json;

struct JsonError {
  uint32_t line = 0;
  std::string cause;
};

// Comments and a byte-order mark are allowed. A key that an object repeats is not. `lines` gets, in
// the order of the text, the line of the root, of each item if that is an array, and of each key of
// those.
std::optional<JsonError> ParseJson(std::string_view text, Json& value,
                                   std::vector<uint32_t>* lines = nullptr);

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string ToText(const Json& value);

// The text with its control characters escaped, so that it stays on one line of a terminal.
std::string Printable(std::string_view text);

}  // namespace spvfold::bake
