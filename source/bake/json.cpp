#include "bake/json.h"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

namespace spvfold::bake {
namespace {

// Deeper than any type that can be baked.
constexpr size_t kMaxJsonDepth = 64;
// How many bytes a message quotes on each side of a mistake.
constexpr size_t kExcerptRadius = 40;
// The documented id of json.exception.out_of_range.406.
constexpr int kNumberOverflow = 406;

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

// The events of nlohmann's SAX interface. Its own tree builder takes a repeated key in silence,
// reads -0 as 0, and tells where an error is only by throwing.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  TreeBuilder(std::string_view text, Json& root, std::vector<uint32_t>* lines)
      : text_(text), slot_(&root), lines_(lines) {}

  std::optional<JsonError> Run() {
    // The parser would take a NUL for the end of the text.
    if (const size_t nul = text_.find('\0'); nul != std::string_view::npos) {
      return JsonError{LineAt(nul), "the text holds a NUL byte; save it as UTF-8"};
    }
    Json::sax_parse(LineCounter{text_.data(), &line_},
                    LineCounter{text_.data() + text_.size(), &line_}, this,
                    Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return error_;
  }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  // Only a number with a minus sign comes here.
  bool number_integer(int64_t value) override { return value == 0 ? Add(-0.0) : Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string& /*spelling*/) override { return Add(value); }
  bool string(std::string& value) override { return Add(value); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(Json::object()); }
  bool start_array(size_t /*size*/) override { return Open(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    keys_.pop_back();
    return true;
  }

  bool key(std::string& name) override {
    NoteLine(open_.size() - 1);
    if (!keys_.back().insert(name).second) return Fail(line_, ToText(name) + " is given twice");
    // The object's own emplace would compare the name with every earlier one.
    slot_ = &open_.back()->get_ref<Json::object_t&>().emplace_back(name, nullptr).second;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    const size_t at = std::clamp<size_t>(position, 1, text_.size() + 1) - 1;
    const std::string_view read = text_.substr(0, at), rest = text_.substr(at);
    const size_t last = read.find_last_not_of(" \t\r\n");
    if (rest.find_first_of("}]") == 0 && last != std::string_view::npos && read[last] == ',') {
      return Fail(LineAt(last), "JSON allows no comma after the last item");
    }
    for (const std::string word : {"NaN", "Infinity"}) {
      if (!rest.starts_with(word)) continue;
      return Fail(LineAt(at),
                  "JSON has no " + word + R"(; write "nan", "inf" or "-inf" in quotes)");
    }
    if (rest.empty()) return Fail(LineAt(at), "syntax error: the text ends too early");
    const size_t line_start = read.rfind('\n') + 1;
    const size_t from = std::max(line_start, at - std::min(at, kExcerptRadius));
    const size_t to = at + std::min(rest.find_first_of("\r\n"), kExcerptRadius);
    return Fail(LineAt(at), (error.id == kNumberOverflow ? "number overflow" : "syntax error") +
                                (" at column " + std::to_string(at - line_start + 1)) + " in `" +
                                Printable(text_.substr(from, to - from)) + "`");
  }

 private:
  uint32_t LineAt(size_t offset) const {
    return 1 + static_cast<uint32_t>(std::count(text_.data(), text_.data() + offset, '\n'));
  }

  bool Fail(uint32_t line, std::string cause) {
    error_ = {line, std::move(cause)};
    return false;
  }

  // For the value that has `depth` containers around it, or for a key of it.
  void NoteLine(size_t depth) {
    const bool is_outer = depth == 0 || (depth == 1 && open_[0]->is_array());
    if (lines_ != nullptr && is_outer) lines_->push_back(line_);
  }

  bool Add(Json value) {
    NoteLine(open_.size());
    if (!open_.empty() && open_.back()->is_array()) slot_ = &open_.back()->emplace_back();
    *slot_ = std::move(value);
    return true;
  }

  bool Open(Json container) {
    Add(std::move(container));
    open_.push_back(slot_);
    keys_.emplace_back();
    return open_.size() <= kMaxJsonDepth || Fail(line_, "nested too deeply");
  }

  std::string_view text_;
  Json* slot_;                               // Of the latest key or value.
  std::vector<Json*> open_;                  // Only the innermost grows, so the pointers stay good.
  std::vector<std::set<std::string>> keys_;  // Of each that is open.
  std::vector<uint32_t>* lines_;
  uint32_t line_ = 1;
  std::optional<JsonError> error_;
};

}  // namespace

std::optional<JsonError> ParseJson(std::string_view text, Json& value,
                                   std::vector<uint32_t>* lines) {
  // Most values are switches, for which setting up a parser would take most of the time.
  if (lines == nullptr && (text == "true" || text == "false")) {
    value = text[0] == 't';
    return std::nullopt;
  }
  if (lines == nullptr && text.size() == 1 && text[0] >= '0' && text[0] <= '9') {
    value = static_cast<Json::number_unsigned_t>(text[0] - '0');
    return std::nullopt;
  }
  return TreeBuilder(text, value, lines).Run();
}

std::string ToText(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "true" : "false";
  if (value.is_number_unsigned()) return std::to_string(value.get<uint64_t>());
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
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

}  // namespace spvfold::bake
