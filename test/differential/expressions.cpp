#include "differential/expressions.h"

#include <algorithm>

// Each statement here draws from the dice in one call at most, or in a fixed order: the order in
// which C++ evaluates the operands of + is the compiler's choice.

namespace spvfold::test {
namespace {

constexpr int kMaxCost = 600;

constexpr GlslType kTypes[] = {kInt,
                               kInt,
                               kInt,
                               kInt,
                               kUint,
                               kUint,
                               kFloat,
                               kFloat,
                               kFloat,
                               kBool,
                               kBool,
                               {Base::kInt, 2},
                               {Base::kInt, 4},
                               {Base::kUint, 3},
                               {Base::kBool, 3},
                               {Base::kFloat, 2},
                               {Base::kFloat, 3},
                               {Base::kFloat, 3},
                               {Base::kFloat, 4},
                               {Base::kFloat, 2, 2},
                               {Base::kFloat, 3, 3},
                               {Base::kFloat, 3, 2},
                               {Base::kFloat, 2, 3},
                               {Base::kInt, 1, 1, 4},
                               {Base::kInt, 1, 1, 4},
                               {Base::kFloat, 1, 1, 2},
                               {Base::kFloat, 3, 1, 3},
                               {Base::kInner},
                               {Base::kOuter},
                               {Base::kInner, 1, 1, 2}};

bool IsVector(GlslType type) { return !type.is_aggregate() && type.rows > 1 && type.columns == 1; }

bool Contains(GlslType whole, GlslType part) {
  if (whole == part) return true;
  if (whole.length != 0) return Contains({whole.base, whole.rows, whole.columns}, part);
  if (IsVector(whole) && IsVector(part)) return whole.base == part.base && part.rows < whole.rows;
  return std::ranges::any_of(whole.parts(),
                             [&](auto& entry) { return Contains(entry.second, part); });
}

}  // namespace

std::string GlslType::name() const {
  constexpr const char* kScalars[] = {"bool", "int", "uint", "float", "Inner", "Outer"};
  constexpr const char* kVectors[] = {"bvec", "ivec", "uvec", "vec"};
  std::string text = kScalars[static_cast<int>(base)];
  if (rows > 1) text = kVectors[static_cast<int>(base)] + std::to_string(rows);
  if (columns > 1) text = "mat" + std::to_string(columns) + "x" + std::to_string(rows);
  return length == 0 ? text : text + "[" + std::to_string(length) + "]";
}

std::vector<std::pair<std::string, GlslType>> GlslType::parts() const {
  if (length == 0 && base == Base::kInner) {
    return {{".a", kInt}, {".b", {Base::kFloat, 3}}, {".c", {Base::kFloat, 1, 1, 2}}};
  }
  if (length == 0 && base == Base::kOuter) {
    return {{".s", {Base::kInner}},
            {".m", {Base::kFloat, 2, 2}},
            {".u", {Base::kUint, 3}},
            {".f", kBool}};
  }
  std::vector<std::pair<std::string, GlslType>> all;
  if (is_scalar()) return all;
  const int count = length != 0 ? length : columns > 1 ? columns : rows;
  const GlslType part =
      length != 0 ? GlslType{base, rows, columns} : GlslType{base, columns > 1 ? rows : 1};
  for (int i = 0; i < count; ++i) all.emplace_back("[" + std::to_string(i) + "]", part);
  return all;
}

GlslType Expressions::AnyType() {
  // The walk follows long arrays in another way than short ones.
  if (dice_.OneIn(200)) return {Base::kInt, 1, 1, 256};
  return kTypes[dice_.Below(std::size(kTypes))];
}

std::string Expressions::ScalarLiteral(Base base) {
  if (base == Base::kBool) return dice_.Pick({"true", "false"});
  if (base == Base::kInt) {
    return dice_.Pick({"0",    "0",  "0",   "1",      "1",     "1",          "(-1)",
                       "(-1)", "2",  "2",   "3",      "4",     "(-2)",       "7",
                       "8",    "31", "255", "(-256)", "65535", "2147483647", "(-2147483647 - 1)"});
  }
  if (base == Base::kUint) {
    return dice_.Pick({"0u", "0u", "1u", "1u", "2u", "3u", "4u", "16u", "255u", "0xFF00u",
                       "0x80000000u", "0xFFFFFFFFu", "0xFFFFFFFFu", "2654435761u"});
  }
  if (whole_floats_ || dice_.OneIn(2)) {
    return dice_.Pick({"0.0", "0.0", "1.0", "1.0", "1.0", "(-1.0)", "2.0", "(-2.0)"});
  }
  return dice_.Pick(
      {"(-0.0)", "0.5", "0.25", "0.1", "(-0.3)", "3.0", "1.5", "3.14159", "10.0", "0.001"});
}

std::string Expressions::Literal(GlslType type) {
  if (type.is_scalar()) return ScalarLiteral(type.base);
  std::string text = type.name() + "(";
  if (!type.is_aggregate() && dice_.OneIn(3)) return text + ScalarLiteral(type.base) + ")";
  for (const auto& [selector, part] : type.parts()) text += Literal(part) + ", ";
  return text.substr(0, text.size() - 2) + ")";
}

std::string Expressions::Index(int count, int depth) {
  if (depth < 0 || dice_.Below(5) < 3) return "[" + std::to_string(dice_.Below(count)) + "]";
  const std::string index = Any(kInt, depth - 1);
  if (count == 3) return "[uint(" + index + ") % 3u]";
  return "[" + index + " & " + std::to_string(count - 1) + "]";
}

std::string Expressions::Swizzle(int from, int count, bool distinct) {
  std::string letters = std::string("xyzw").substr(0, from);
  std::string text = ".";
  for (int i = 0; i < count; ++i) {
    const int chosen = dice_.Below(letters.size());
    text += letters[chosen];
    if (distinct) letters.erase(chosen, 1);
  }
  return text;
}

std::string Expressions::Descend(GlslType from, GlslType to, bool writable, int depth) {
  if (IsVector(from) && IsVector(to) && (from != to || dice_.OneIn(4))) {
    return Swizzle(from.rows, to.rows, writable);
  }
  if (from == to) return "";
  auto parts = from.parts();
  std::erase_if(parts, [&](auto& entry) { return !Contains(entry.second, to); });
  auto [selector, part] = parts[dice_.Below(parts.size())];
  if (selector[0] == '[') selector = Index(static_cast<int>(parts.size()), depth);
  return selector + Descend(part, to, writable, depth);
}

std::optional<std::string> Expressions::Place(GlslType type, bool writable, int depth) {
  std::vector<Variable> fitting;
  for (const Variable& variable : variables) {
    if ((variable.writable || !writable) && Contains(variable.type, type))
      fitting.push_back(variable);
  }
  if (fitting.empty()) return std::nullopt;
  // Favour the innermost variables.
  const int one = dice_.Below(fitting.size());
  const Variable chosen = fitting[std::max(one, dice_.Below(fitting.size()))];
  return chosen.name + Descend(chosen.type, type, writable, depth);
}

std::string Expressions::Leaf(GlslType type, int depth) {
  const int roll = dice_.Below(12);
  if (roll < 2 && type == kInt) {
    return Fill(dice_.Pick({"INPUT($I)", "INPUT(0)", "INPUT(1)", "(INPUT(2) & 3)", "WORD($I)",
                            "WORD(0)", "WORD(1)", "pushed", "kSpecial"}),
                type, depth - 1);
  }
  if (roll < 2 && type == kFloat) {
    return Fill(dice_.Pick({"REAL(0)", "REAL($I)", "REAL_INPUT(3)", "REAL_INPUT(4)"}), type,
                depth - 1);
  }
  const std::optional<std::string> place = roll < 9 ? Place(type, false, depth) : std::nullopt;
  return place ? *place : Literal(type);
}

std::string Expressions::Bounded(GlslType type, int depth) {
  const bool grows = type.base == Base::kFloat && !type.is_aggregate();
  if (!grows || (!whole_floats_ && !dice_.OneIn(3))) return Any(type, depth);
  if (depth <= 0 || dice_.OneIn(4)) return Leaf(type, depth);
  return "wrap(" + Any(type, depth) + ")";
}

std::string Expressions::Fill(std::string_view pattern, GlslType type, int depth) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    const char letter = pattern[++i];
    const GlslType kinds[] = {
        type, {type.base}, kBool, kInt, kUint, kFloat, {Base::kBool, type.rows}};
    if (letter == 'N') {
      text += type.name();
    } else if (letter == 'L') {
      text += Bounded(type, depth);
    } else if (letter == 'K') {
      text += Leaf(type, 0);
    } else {
      text += Any(kinds[std::string_view("TSBIUFV").find(letter)], depth);
    }
  }
  return text;
}

std::string Expressions::Construct(GlslType type, int depth) {
  if (type.length > 4) return Literal(type);
  std::string text = type.name() + "(";
  for (const auto& [selector, part] : type.parts()) {
    text += (type.is_aggregate() ? Bounded(part, depth - 1) : Any(part, depth - 1)) + ", ";
  }
  return text.substr(0, text.size() - 2) + ")";
}

std::optional<std::string> Expressions::Call(const Callee& callee, int depth) {
  if (cost + callee.cost * repeats > kMaxCost) return std::nullopt;
  cost += callee.cost * repeats;
  std::string arguments;
  for (const Variable& parameter : callee.parameters) {
    const std::optional<std::string> argument =
        parameter.writable ? Place(parameter.type, true, 0) : Bounded(parameter.type, depth - 1);
    if (!argument) return std::nullopt;
    arguments += (arguments.empty() ? "" : ", ") + *argument;
  }
  return callee.name + "(" + arguments + ")";
}

std::optional<std::string> Expressions::CallReturning(GlslType type, int depth) {
  if (callees.empty()) return std::nullopt;
  const Callee callee = callees[dice_.Below(callees.size())];
  if (!callee.result || !Contains(*callee.result, type)) return std::nullopt;
  const std::optional<std::string> call = Call(callee, depth);
  return call ? std::optional(*call + Descend(*callee.result, type, false, 0)) : std::nullopt;
}

std::string Expressions::PartOfValue(GlslType type, int depth) {
  const GlslType whole = AnyType();
  if (!Contains(whole, type)) return Leaf(type, depth);
  const std::string value = "(" + Any(whole, depth) + ")";
  return value + Descend(whole, type, false, depth);
}

std::string Expressions::Boolean(GlslType type, int depth) {
  const Base bases[] = {Base::kInt, Base::kInt, Base::kUint, Base::kFloat};
  const GlslType compared{bases[dice_.Below(4)], type.rows};
  if (type.rows > 1) {
    return Fill(dice_.Pick({"lessThan($T, $T)", "equal($T, $T)", "not(greaterThanEqual($T, $T))"}),
                compared, depth);
  }
  if (dice_.OneIn(10)) {
    const GlslType any = AnyType();
    if (any.length <= 4) return Fill(dice_.Pick({"($K == $K)", "($K != $L)"}), any, depth);
  }
  return Fill(
      dice_.Pick({"($T < $T)", "($T <= $T)", "($T > $T)", "($T >= $T)", "($T == $T)", "($T != $T)",
                  "($B && $B)", "($B || $B)", "($B ^^ $B)", "($B == $B)", "(!$B)",
                  "(($I & 1) == 0)", "((INPUT(5) & 2) != 0)", "((INPUT($I) & 1) != 0)",
                  "($B && (trace += 3) > $I)", "($B || (WORD(2)++ & 1) == 0)", "any(bvec2($B, $B))",
                  "all(bvec3($B, $B, $B))"}),
      compared, depth);
}

std::string Expressions::Integer(GlslType type, int depth) {
  if (dice_.OneIn(12)) {
    if (const std::optional<std::string> place = Place(type, true, 0)) {
      return "(" + *place + Fill(dice_.Pick({"++", "--", " += $T", " = $T"}), type, depth) + ")";
    }
  }
  if (dice_.OneIn(3)) {
    return Fill(dice_.Pick({"($T / (($T & $N(7)) + $N(1)))",
                            "(($T & $N(1023)) % (($T & $N(7)) + $N(1)))",
                            "($T / $N(4))",
                            "($T / $N(1))",
                            "(($T >> 1 & $N(0xFFFFF)) % $N(8))",
                            "($T << ($I & 31))",
                            "($T >> ($I & 31))",
                            "($T << 3)",
                            "($T >> 4)",
                            "($T >> 0)",
                            "(($T << 8) >> 8)",
                            "(($T << 20) << 20)",
                            "(($T >> 17) >> 17)",
                            "min($T, $T)",
                            "max($T, $T)",
                            "clamp($T, $N(1), $N(9))",
                            "mix($T, $T, $V)",
                            "$N(bitCount($T))",
                            "$N(findMSB($T))",
                            "bitfieldExtract($T, $I & 15, $I & 15)",
                            "bitfieldInsert($T, $T, $I & 15, $I & 15)",
                            "$N($V)",
                            "$N($I)",
                            "$N($U)",
                            "$N(int(clamp($F, -999.0, 999.0)))"}),
                type, depth);
  }
  return Fill(dice_.Pick({"($T + $T)", "($T + $K)", "($T - $T)", "($K - $T)", "($T * $T)",
                          "($T * $S)", "($T & $T)", "($T | $T)", "($T ^ $T)", "(~$T)", "(-$T)"}),
              type, depth);
}

std::string Expressions::Product(GlslType type, int depth) {
  const int inner = 2 + dice_.Below(2);
  GlslType left{Base::kFloat, type.rows, inner};
  GlslType right{Base::kFloat, inner, type.columns};
  if (type.columns == 1 && (type.rows == 1 || dice_.OneIn(2))) {
    left = {Base::kFloat, inner};
    right = {Base::kFloat, inner, type.rows};
  }
  // A constant factor is small, so the other needs no bound and chains of products arise.
  const int constant_side = dice_.Below(3);
  const auto factor = [&](int side, GlslType of) {
    if (constant_side == 2) return Bounded(of, depth);
    return constant_side == side ? Literal(of) : Any(of, depth);
  };
  const std::string a = factor(0, left);
  const std::string b = factor(1, right);
  return type.rows == 1 ? "dot(" + a + ", " + b + ")" : "(" + a + " * " + b + ")";
}

std::string Expressions::Floating(GlslType type, int depth) {
  if (dice_.OneIn(5)) return Product(type, depth);
  if (dice_.OneIn(6)) {
    const std::string factor = ScalarLiteral(Base::kFloat);
    return "(" + Any(type, depth) + " * " + factor + ")";
  }
  if (type.columns > 1) {
    if (dice_.OneIn(4))
      return "transpose(" + Any({type.base, type.columns, type.rows}, depth) + ")";
    return Fill(dice_.Pick({"($T + $T)", "($T - $T)", "(-$T)", "matrixCompMult($L, $L)", "$N($S)"}),
                type, depth);
  }
  if (type.rows == 3 && dice_.OneIn(8)) return Fill("cross($L, $L)", type, depth);
  if (!whole_floats_ && dice_.OneIn(3)) {
    return Fill(
        dice_.Pick({"($T / (abs($T) + 0.5))", "($T / 3.0)", "($T / 4.0)", "sqrt(abs($T))",
                    "sin($T)", "cos($T)", "exp2(clamp($T, -4.0, 4.0))", "log(abs($T) + 1.0)",
                    "fract($T)", "pow(abs($T) + 0.5, $N(2.0))", "inversesqrt(abs($T) + 1.0)",
                    "mix($T, $T, $S)", "smoothstep(-1.0, 2.0, $T)", "fma($T, $T, $T)",
                    "$N(length($T))", "normalize(abs($T) + 0.25)", "reflect($T, $T)",
                    "mod($T, 3.0)", "$N($I)"}),
        type, depth);
  }
  return Fill(
      dice_.Pick({"($T + $T)", "($T + $K)", "($T - $T)", "($K - $T)", "($L * $L)", "($L * $L)",
                  "(-$T)", "abs($T)", "min($T, $T)", "max($T, $S)", "floor($T)", "step($T, $T)",
                  "clamp($T, -4.0, 9.0)", "mix($T, $T, $V)", "$N($V)", "$N(($I & 15) - 8)"}),
      type, depth);
}

std::string Expressions::Any(GlslType type, int depth) {
  if (depth < -1) return Literal(type);
  if (depth <= 0 || dice_.OneIn(7)) return Leaf(type, depth);
  const int roll = dice_.Below(16);
  if (roll < 3) {
    if (const std::optional<std::string> call = CallReturning(type, depth)) return *call;
  }
  if (roll == 3) return Fill("($B ? $T : $T)", type, depth - 1);
  if (roll == 4) return PartOfValue(type, depth - 1);
  if (type.is_aggregate() || (roll < 8 && !type.is_scalar())) return Construct(type, depth);
  if (type.base == Base::kBool) return Boolean(type, depth - 1);
  return type.base == Base::kFloat ? Floating(type, depth - 1) : Integer(type, depth - 1);
}

}  // namespace spvfold::test
