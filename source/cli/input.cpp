#include "cli/input.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <string_view>
#include <utility>

#include "binary/framing.h"
#include "cli/files.h"
#include "cli/text.h"
#include "grammar/grammar.h"

namespace spvfold::cli {
namespace {

constexpr std::string_view kLittleEndianMagic = "\x03\x02\x23\x07";
constexpr std::string_view kBigEndianMagic = "\x07\x23\x02\x03";

constexpr std::string_view kMagicAsText[] = {"7230203",     "03022307",         "0302 2307",
                                             "03 02 23 07", "0x03, 0x02, 0x23", "0x03,0x02,0x23",
                                             "07 23 02 03", "0203 0723"};

// Each is common in GLSL or HLSL.
constexpr std::string_view kSourceMarks[] = {"#version", "#include", "#define", "void ",
                                             "uniform ", "vec4",     "float4",  "SV_"};

// Also for a file that ends within the magic number.
bool IsBinary(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, sizeof(uint32_t));
  return kLittleEndianMagic.starts_with(start) || kBigEndianMagic.starts_with(start);
}

Status ReadWords(std::string_view bytes, std::vector<uint32_t>& words) {
  if (bytes.size() < grammar::kHeaderWords * sizeof(uint32_t)) {
    return Status::Error("truncated: the file ends within the SPIR-V header");
  }
  if (bytes.size() % sizeof(uint32_t) != 0) {
    return Status::Error("truncated, or followed by garbage: " + std::to_string(bytes.size()) +
                         " bytes are not a whole number of words");
  }
  words = AsWords(bytes);
  if (words[0] != grammar::kMagicNumber) {
    for (uint32_t& word : words) word = grammar::SwapBytes(word);
  }
  return {};
}

std::string_view SkipAssemblyComments(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
    if (!text.starts_with(';')) return text;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

std::string WithoutComments(std::string_view text) {
  std::string rest;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view start = text.substr(i, 2);
    const std::string_view end = start == "//" ? "\n" : start == "/*" ? "*/" : "";
    if (!end.empty()) i = std::min(text.find(end, i + 2), text.size()) + end.size() - 1;
    rest += end.empty() ? text[i] : ' ';
  }
  return rest;
}

// Words or bytes, with or without 0x, between commas and white space, alone or as the one array of
// a C file. Gives none for other text.
std::optional<std::string> FromHexadecimal(std::string_view file) {
  std::string text = WithoutComments(file);
  if (const size_t open = text.find('{'), close = text.find('}');
      open < close && close != std::string::npos && open == text.rfind('{'))
    text = text.substr(open + 1, close - open - 1);
  std::ranges::replace(text, ',', ' ');
  std::istringstream tokens(text);
  std::string bytes;
  size_t width = 0;  // In bytes; the first number's.
  for (std::string token; tokens >> token;) {
    if (token.ends_with('u') || token.ends_with('U')) token.pop_back();
    const size_t prefix = token.find_first_of("xX");
    const std::string_view digits = std::string_view(token).substr(
        prefix == 0 || (prefix == 1 && token[0] == '0') ? prefix + 1 : 0);
    if (width == 0) width = digits.size() <= 2 ? 1 : 4;
    uint32_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    if (error != std::errc() || end != digits.data() + digits.size() || digits.size() > 2 * width) {
      return std::nullopt;
    }
    for (size_t i = width; i-- > 0;) bytes += static_cast<char>(value >> 8 * i);
  }
  return !bytes.empty() && IsBinary(bytes) ? std::optional(bytes) : std::nullopt;
}

Status ReadAssembly(std::string& text, const Command& command, std::vector<uint32_t>& words) {
  if (Status status = DecodeText(text); !status.ok()) return status;
  if (const size_t nul = text.find('\0'); nul != std::string::npos) {
    return Status::Error(
        "not SPIR-V: a binary starts with the magic number, and text has no NUL, "
        "as byte " +
        std::to_string(nul) + " is");
  }
  if (text.find("\x1b[") != std::string::npos) {
    return Status::Error("the text holds terminal colour codes; disassemble with --no-color");
  }
  const std::string_view start = SkipAssemblyComments(text);
  if (start.empty()) return Status::Error("the file holds no instructions");
  if (start.starts_with("Op") || start.starts_with('%') || start.starts_with('!')) {
    return interop::Assemble(text, command.tools, words);
  }
  if (const std::optional<std::string> bytes = FromHexadecimal(text))
    return ReadWords(*bytes, words);
  const auto holds = [&](std::string_view mark) { return text.find(mark) != std::string::npos; };
  if (std::ranges::any_of(kMagicAsText, holds)) {
    return Status::Error(
        "hexadecimal text, but not only of words or only of bytes; expected one module, as "
        "`glslang -x`, `glslang --vn` or `xxd -i` writes it");
  }
  if (!holds("OpMemoryModel") &&
      std::any_of(std::begin(kSourceMarks), std::end(kSourceMarks), holds)) {
    return Status::Error(
        "this looks like GLSL or HLSL source; put it through a compiler first, as in "
        "`glslangValidator -V shader.frag -o shader.spv`");
  }
  const auto line = 1 + std::count(std::as_const(text).data(), start.data(), '\n');
  return Status::Error("neither a SPIR-V binary nor assembly: line " + std::to_string(line) +
                       " does not start with an instruction");
}

}  // namespace

Status ValidateInput(std::span<const uint32_t> words, const Command& command) {
  if (command.skip_validation) return {};
  const Status status = interop::Validate(words, command.tools);
  if (status.ok()) return {};
  return Status::Error("invalid module: " + status.message() + "\nThe validator is that of " +
                       interop::ToolsVersion() +
                       ". If it is too old for this module, pass --skip-validation.");
}

Status LoadModule(const std::string& path, const Command& command, std::vector<uint32_t>& words) {
  const Status status = ReadModule(path, command, words);
  return status.ok() ? ValidateInput(words, command) : status;
}

Status ReadModule(const std::string& path, const Command& command, std::vector<uint32_t>& words) {
  std::string bytes;
  if (Status status = ReadFile(path, bytes); !status.ok()) return status;
  if (bytes.empty()) return Status::Error("the file is empty");
  Status status = IsBinary(bytes) ? ReadWords(bytes, words) : ReadAssembly(bytes, command, words);
  // Folding notices damage by itself. SPIRV-Tools may not, or may not say what it is.
  const bool folds_first = command.action == Action::kFold && command.skip_validation &&
                           !command.makes_set() && !command.steps.empty() &&
                           command.steps[0].folds();
  if (status.ok() && !folds_first) status = binary::CheckFraming(words).status;
  return status;
}

}  // namespace spvfold::cli
