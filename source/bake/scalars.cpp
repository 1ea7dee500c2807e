#include "bake/scalars.h"

#include <charconv>
#include <cmath>
#include <locale>
#include <nlohmann/json.hpp>
#include <sstream>

#include "eval/arithmetic.h"
#include "eval/format.h"

namespace spvfold::bake {
namespace {

std::optional<double> ParseReal(const std::string& text) {
  if (text == "inf" || text == "-inf") return text[0] == '-' ? -eval::kInfinity : eval::kInfinity;
  if (text == "nan") return eval::kNan;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double real = 0;
  if (!(stream >> real) || !stream.eof()) return std::nullopt;
  return real;
}

// A string may spell what JSON cannot: 0xff, .5, inf and nan. Null if it spells no number.
Json NumberInString(const std::string& text) {
  const bool negative = text.starts_with('-');
  std::string_view digits = std::string_view(text).substr(negative ? 1 : 0);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(hexadecimal ? 2 : 0);
  const char* const end = digits.data() + digits.size();
  uint64_t magnitude = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, magnitude, hexadecimal ? 16 : 10);
  if (error == std::errc() && stop == end) {
    if (!negative) return magnitude;
    // No int64_t is -0, or less than -2^63.
    const auto integer = static_cast<int64_t>(0 - magnitude);
    return integer < 0 ? Json(integer) : Json(-static_cast<double>(magnitude));
  }
  const std::optional<double> real = hexadecimal ? std::nullopt : ParseReal(text);
  return real ? Json(*real) : Json();
}

uint64_t Largest(const ir::Type& type) {
  return eval::LowBits(type.shape.width - (type.is_signed ? 1 : 0));
}

uint64_t MostNegative(const ir::Type& type) { return type.is_signed ? Largest(type) + 1 : 0; }

std::optional<uint64_t> IntegerBits(const Json& number, const ir::Type& type) {
  // From here on a double may be some other integer than the one written.
  constexpr double kInexact = 0x1p53;
  const auto real = number.get<double>();
  if (number.is_number_float() && (std::trunc(real) != real || std::fabs(real) >= kInexact))
    return {};
  const uint64_t bits = real < 0 ? number.get<int64_t>() : number.get<uint64_t>();
  if (real < 0 ? 0 - bits > MostNegative(type) : bits > Largest(type)) return std::nullopt;
  return bits & eval::LowBits(type.shape.width);
}

std::optional<uint64_t> FloatBits(double real, eval::Format format) {
  if (std::isnan(real)) return format.canonical_nan();
  if (std::isinf(real) && !format.has_infinity) return std::nullopt;
  const double rounded = std::isinf(real) ? real : eval::Float(format).Round(real);
  if (std::isfinite(real) && !(std::fabs(rounded) <= format.largest())) return std::nullopt;
  return eval::Encode(rounded, format);
}

std::string FloatText(uint64_t bits, eval::Format format) {
  const double real = eval::Decode(bits, format);
  if (std::isnan(real)) return "\"nan\"";
  if (std::isinf(real)) return real < 0 ? "\"-inf\"" : "\"inf\"";
  char buffer[32];
  const std::to_chars_result end =
      format.width == 64 ? std::to_chars(buffer, std::end(buffer), real)
                         : std::to_chars(buffer, std::end(buffer), static_cast<float>(real));
  const std::string text(buffer, end.ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::optional<uint64_t> ScalarFromJson(const Json& value, const ir::Type& type) {
  if (value.is_string()) return ScalarFromJson(NumberInString(value.get<std::string>()), type);
  if (value.is_boolean() && type.is(eval::Kind::kBool)) return value.get<bool>();
  if (!value.is_number()) return std::nullopt;
  return type.is(eval::Kind::kBool) || type.is(eval::Kind::kInt)
             ? IntegerBits(value, type)
             : FloatBits(value.get<double>(), FormatOf(type.shape));
}

std::string ScalarToJson(uint64_t bits, const ir::Type& type) {
  if (type.is(eval::Kind::kBool)) return bits != 0 ? "true" : "false";
  if (!type.is(eval::Kind::kInt)) return FloatText(bits, FormatOf(type.shape));
  return type.is_signed ? std::to_string(eval::SignExtend(bits, type.shape.width))
                        : std::to_string(bits);
}

std::string ExpectedScalar(const ir::Type& type) {
  if (type.is(eval::Kind::kBool)) return "true or false";
  if (type.is(eval::Kind::kInt)) {
    return "an integer from " + ScalarToJson(MostNegative(type), type) + " to " +
           std::to_string(Largest(type));
  }
  const eval::Format format = FormatOf(type.shape);
  return "a number of at most " + FloatText(Encode(format.largest(), format), format) +
         " in magnitude";
}

std::string NumericTypeName(const ir::Type& type) {
  const eval::Shape shape = type.shape;
  const std::string width = shape.width == 32 ? "" : std::to_string(shape.width);
  std::string scalar;
  std::string prefix;
  switch (shape.kind) {
    case eval::Kind::kBool:
      scalar = "bool", prefix = "b";
      break;
    case eval::Kind::kInt:
      scalar = (type.is_signed ? "int" : "uint") + (width.empty() ? "" : width + "_t");
      prefix = (type.is_signed ? "i" : "u") + width;
      break;
    case eval::Kind::kFloat:
      scalar = width.empty() ? "float" : shape.width == 16 ? "float16_t" : "double";
      prefix = width.empty() ? "" : shape.width == 16 ? "f16" : "d";
      break;
    case eval::Kind::kBFloat16:
      scalar = "bfloat16_t", prefix = "bf16";
      break;
    case eval::Kind::kFloat8E4M3:
      scalar = "floate4m3_t", prefix = "fe4m3";
      break;
    case eval::Kind::kFloat8E5M2:
      scalar = "floate5m2_t", prefix = "fe5m2";
      break;
  }
  const std::string rows = std::to_string(shape.rows);
  if (shape.columns == 1) return shape.rows == 1 ? scalar : prefix + "vec" + rows;
  const std::string name = prefix + "mat" + std::to_string(shape.columns);
  return shape.rows == shape.columns ? name : name + "x" + rows;
}

}  // namespace spvfold::bake
