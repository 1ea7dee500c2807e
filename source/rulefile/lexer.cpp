#include "rulefile/lexer.h"

#include <algorithm>

#include "bake/json.h"

namespace spvfold::rulefile {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool Continues(char c) { return (c & 0xC0) == 0x80; }

// It takes any letters too, so that a message can quote the whole of a bad number.
size_t NumberLength(std::string_view text) {
  const auto at = [&](size_t i) { return i < text.size() ? text[i] : '\0'; };
  size_t end = at(0) == '-' || at(0) == '+' ? 1 : 0;
  if (!IsDigit(at(end)) && !(at(end) == '.' && IsDigit(at(end + 1)))) return 0;
  for (++end;; ++end) {
    const bool exponent = (at(end) == '-' || at(end) == '+') && (at(end - 1) | ' ') == 'e';
    if (!IsDigit(at(end)) && !IsLetter(at(end)) && !exponent &&
        (at(end) != '.' || at(end + 1) == '.'))
      return end;
  }
}

}  // namespace

std::string Token::Quoted() const {
  constexpr size_t kMostQuoted = 40;
  if (kind == Kind::kEnd) return "the end of the file";
  const std::string quoted = "`" + bake::Printable(text.substr(0, kMostQuoted)) + "`";
  return (text[0] & 0x80) != 0 ? quoted + ", which is not ASCII" : quoted;
}

Lexer::Lexer(std::string_view text)
    : rest_(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)) {}

void Lexer::Advance(size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    if (rest_[i] == '\n' || (rest_[i] == '\r' && !rest_.substr(i).starts_with("\r\n"))) {
      place_ = {place_.line + 1, 1};
    } else if (!Continues(rest_[i])) {
      ++place_.column;
    }
  }
  rest_.remove_prefix(bytes);
}

void Lexer::SkipSpace() {
  for (size_t bytes = 1; bytes != 0; Advance(bytes)) {
    if (rest_.starts_with('#') || rest_.starts_with("//")) {
      bytes = std::min(rest_.find_first_of("\r\n"), rest_.size());
    } else if (rest_.starts_with(kNoBreakSpace)) {
      bytes = kNoBreakSpace.size();
    } else {
      bytes = std::min(rest_.find_first_not_of(" \t\r\n\f"), rest_.size());
    }
  }
}

Token Lexer::Next(bool name) {
  SkipSpace();
  Token token{.place = place_};
  if (rest_.empty()) return token;
  const auto in_word = [&](char c) { return IsLetter(c) || IsDigit(c) || (name && c == '-'); };
  size_t length = name ? 0 : NumberLength(rest_);
  if (length != 0) {
    token.kind = Token::Kind::kNumber;
  } else if (in_word(rest_[0])) {
    token.kind = Token::Kind::kWord;
    length = std::ranges::find_if_not(rest_, in_word) - rest_.begin();
  } else {
    token.kind = Token::Kind::kOther;
    length = rest_.starts_with("=>") || rest_.starts_with("..") ? 2 : 1;
    while (length < rest_.size() && Continues(rest_[length])) ++length;
  }
  token.text = rest_.substr(0, length);
  Advance(length);
  return token;
}

}  // namespace spvfold::rulefile
