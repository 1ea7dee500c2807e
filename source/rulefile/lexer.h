// The words of a rules file.
#pragma once

#include <string>
#include <string_view>

namespace spvfold::rulefile {

// Both count from 1, and a column counts characters.
struct Place {
  uint32_t line = 1;
  uint32_t column = 1;
};

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kNumber, kOther };

  // As a message names it.
  std::string Quoted() const;

  Kind kind = Kind::kEnd;
  std::string_view text;
  Place place;
};

// Takes UTF-8. It passes over a byte-order mark, white space, and comments from # or //.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  // With `name`, a word may have hyphens and start with a digit.
  Token Next(bool name = false);

 private:
  void Advance(size_t bytes);
  void SkipSpace();

  std::string_view rest_;
  Place place_;
};

}  // namespace spvfold::rulefile
