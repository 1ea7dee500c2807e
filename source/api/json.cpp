// The only file of the library that includes nlohmann/json, which is slow to compile.
#include "api/json.h"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

namespace spvfold::api {
namespace {

// Deeper than any type that can be baked.
constexpr size_t kMaxDepth = 64;

// The parser tells its position only with an error, so this counts the lines as it reads them.
struct LineCounter {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  uint32_t* line;

  reference operator*() const { return *at; }
  LineCounter& operator++() {
    *line += *at++ == '\n' ? 1 : 0;
    return *this;
  }
  bool operator==(const LineCounter& other) const { return at == other.at; }
};

// Leaves the part after "[json.exception...] parse error at line 1, column 2: ".
std::string Cause(std::string_view message) {
  for (const std::string_view lead : {"] ", "column ", ": "}) {
    const size_t found = message.find(lead);
    if (found == std::string_view::npos) break;
    message.remove_prefix(found + lead.size());
  }
  constexpr size_t kMaxLength = 200;
  return Printable(message.substr(0, kMaxLength));
}

// The events of nlohmann's SAX interface.
class TreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  TreeBuilder(std::string_view text, Json& root) : text_(text), root_(root) {}

  std::optional<JsonError> Run() {
    nlohmann::json::sax_parse(LineCounter{text_.data(), &line_},
                              LineCounter{text_.data() + text_.size(), &line_}, this,
                              nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    return error_;
  }

  bool null() override { return Add({.text = "null"}); }
  bool boolean(bool value) override {
    return Add({.kind = Json::Kind::kBool, .magnitude = value, .text = value ? "true" : "false"});
  }
  // Only a number with a minus sign comes here, so 0 is -0.
  bool number_integer(int64_t value) override {
    return AddInteger(true, 0 - static_cast<uint64_t>(value));
  }
  bool number_unsigned(uint64_t value) override { return AddInteger(false, value); }
  bool number_float(double value, const std::string& spelling) override {
    Json number{.kind = Json::Kind::kReal, .real = value, .text = spelling};
    // The parser has put in the locale's decimal point.
    std::replace(number.text.begin(), number.text.end(), ',', '.');
    return Add(std::move(number));
  }
  bool string(std::string& value) override {
    return Add({.kind = Json::Kind::kString, .text = value});
  }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Json::Kind::kObject); }
  bool start_array(size_t /*size*/) override { return Open(Json::Kind::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool key(std::string& name) override {
    key_ = name;
    key_line_ = line_;
    return open_.back().keys.insert(name).second || Fail(line_, Quoted(name) + " is given twice");
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view read = text_.substr(0, std::max<size_t>(position, 1) - 1);
    const size_t last = read.find_last_not_of(" \t\r\n");
    const bool closes =
        read.size() < text_.size() && (text_[read.size()] == '}' || text_[read.size()] == ']');
    if (closes && last != std::string_view::npos && read[last] == ',') {
      return Fail(LineAt(last), "JSON allows no comma after the last item");
    }
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (!text_.substr(read.size()).starts_with(word)) continue;
      return Fail(LineAt(read.size()), "JSON has no " + std::string(word) +
                                           R"(; write "nan", "inf" or "-inf" in quotes)");
    }
    return Fail(LineAt(read.size()), Cause(error.what()));
  }

 private:
  struct Container {
    Json* value;
    std::set<std::string> keys;
  };

  uint32_t LineAt(size_t offset) const {
    return 1 + static_cast<uint32_t>(std::count(text_.data(), text_.data() + offset, '\n'));
  }

  bool Fail(uint32_t line, std::string cause) {
    error_ = {line, std::move(cause)};
    return false;
  }

  Json& Place(Json value) {
    if (open_.empty()) return root_ = std::move(value);
    value.key = std::exchange(key_, {});
    value.line = key_line_;
    return open_.back().value->items.emplace_back(std::move(value));
  }

  bool Add(Json value) {
    Place(std::move(value));
    return true;
  }

  bool AddInteger(bool negative, uint64_t magnitude) {
    const auto real = static_cast<double>(magnitude);
    return Add({Json::Kind::kInteger, negative, magnitude, negative ? -real : real,
                (negative ? "-" : "") + std::to_string(magnitude)});
  }

  bool Open(Json::Kind kind) {
    if (open_.size() == kMaxDepth) return Fail(line_, "nested too deeply");
    Json* const value = &Place({.kind = kind});
    open_.push_back({value});
    return true;
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  Json& root_;
  std::vector<Container> open_;  // Only the innermost grows, so the pointers stay good.
  std::string key_;
  uint32_t key_line_ = 1;
  uint32_t line_ = 1;
  std::optional<JsonError> error_;
};

}  // namespace

std::optional<JsonError> ParseJson(std::string_view text, Json& value) {
  // The parser would take a NUL for the end of the text.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    const auto line = static_cast<uint32_t>(1 + std::count(text.data(), text.data() + nul, '\n'));
    return JsonError{line, "the text holds a NUL byte; save it as UTF-8"};
  }
  return TreeBuilder(text, value).Run();
}

std::string ToText(const Json& value) {
  if (value.kind == Json::Kind::kString) return Quoted(value.text);
  const bool is_object = value.kind == Json::Kind::kObject;
  if (!is_object && value.kind != Json::Kind::kArray) return value.text;
  std::string text;
  for (const Json& item : value.items) {
    if (!text.empty()) text += ", ";
    text += is_object ? Quoted(item.key) + ": " + ToText(item) : ToText(item);
  }
  return is_object ? "{" + text + "}" : "[" + text + "]";
}

std::string Quoted(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string Printable(std::string_view text) {
  constexpr char kDigits[] = "0123456789abcdef";
  std::string printable;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x20 && byte != 0x7f) {
      printable += letter;
    } else {
      printable += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return printable;
}

}  // namespace spvfold::api
