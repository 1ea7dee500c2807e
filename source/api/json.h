// The JSON of values and reports.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spvfold::api {

// A value as it was written: an integer keeps all of its 64 bits.
struct Json {
  enum class Kind : uint8_t { kNull, kBool, kInteger, kReal, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  bool negative = false;   // Of an integer.
  uint64_t magnitude = 0;  // Of an integer or bool.
  double real = 0;         // Of either kind of number.
  std::string text;        // A string's contents, or the spelling of another scalar.
  std::vector<Json> items;

  // Of a member of an object.
  std::string key;
  uint32_t line = 0;
};

struct JsonError {
  uint32_t line = 0;
  std::string cause;
};

// Comments and a byte-order mark are allowed. A key that an object repeats is not.
std::optional<JsonError> ParseJson(std::string_view text, Json& value);

std::string ToText(const Json& value);

// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string Quoted(std::string_view text);

// The text with its control characters escaped, so that it stays on one line of a terminal.
std::string Printable(std::string_view text);

}  // namespace spvfold::api
