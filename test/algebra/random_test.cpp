// Seeded random programs of vectors and matrices, full of the constants that the algebra looks for.

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

// Draws are sequenced by statements, so that a seed gives one program with every compiler.
class Program {
 public:
  explicit Program(uint32_t seed) : random_(seed) {}

  std::string Write() {
    for (int i = 0; i < 14; ++i) Statement();
    for (int i = 0; i < 3; ++i) {
      const int size = Size();
      const std::string value = size == 4 ? "V" : "vec4(V, " + Type(4 - size) + "(0))";
      text_ += "o[" + std::to_string(i) + "] = " + Fill(value, size) + ";\n";
    }
    return text_;
  }

 private:
  struct Variable {
    std::string name;
    int size;
  };

  int Below(size_t count) { return static_cast<int>(random_() % count); }
  int Size() { return 1 + Below(4); }
  static std::string Type(int size) { return size == 1 ? "float" : "vec" + std::to_string(size); }

  std::string Number() {
    constexpr std::array kNumbers = {"0.0", "0.0", "1.0", "-1.0", "0.5", "-0.5", "0.3", "1.25"};
    return kNumbers[Below(kNumbers.size())];
  }

  std::string Constant(int size) {
    std::string text = Type(size) + "(" + Number();
    for (int i = 1; i < size; ++i) text += ", " + Number();
    return text + ")";
  }

  // Mostly a recent variable, so that chains form.
  std::string Vector(int size) {
    const int kind = Below(8);
    if (kind == 0 && size > 1) {
      const int first = 1 + Below(size - 1);
      const std::string head = Either(first);
      return Type(size) + "(" + head + ", " + Either(size - first) + ")";
    }
    const size_t recent = std::min<size_t>(variables_.size(), 3);
    const Variable source = kind == 1 || recent == 0
                                ? Variable{"a[" + std::to_string(Below(4)) + "]", 4}
                                : variables_[variables_.size() - 1 - Below(recent)];
    if (source.size == size && kind > 3) return source.name;
    std::string text = source.name + ".";
    for (int i = 0; i < size; ++i) text += "xyzw"[Below(source.size)];
    return text;
  }

  std::string Either(int size) { return Below(2) == 0 ? Constant(size) : Vector(size); }

  std::string Matrix(int columns, int rows) {
    const std::string type = "mat" + std::to_string(columns) + "x" + std::to_string(rows);
    const int kind = Below(8);
    if (kind == 0) return type + "(m[" + std::to_string(Below(4)) + "])";
    if (kind == 1) return "transpose(" + Matrix(rows, columns) + ")";
    if (kind == 2) return Fill("(" + Matrix(columns, rows) + " * S)", 1);
    if (kind == 3) {
      const int inner = 2 + Below(3);
      const std::string left = Matrix(inner, rows);
      return "(" + left + " * " + Matrix(columns, inner) + ")";
    }
    std::string text = type + "(";
    for (int i = 0; i < columns; ++i) {
      text += (i == 0 ? "" : ", ") + (kind == 4 ? Either(rows) : Constant(rows));
    }
    return text + ")";
  }

  // V is a run-time value of the size, C a constant and E either; S is a scalar. M and N are
  // matrices for the left and right of W, a vector of another size.
  std::string Fill(const std::string& pattern, int size) {
    const int other = 2 + Below(3);
    std::string text;
    for (const char c : pattern) {
      text += c == 'V'   ? Vector(size)
              : c == 'C' ? Constant(size)
              : c == 'E' ? Either(size)
              : c == 'S' ? Either(1)
              : c == 'W' ? Vector(other)
              : c == 'M' ? Matrix(other, size)
              : c == 'N' ? Matrix(size, other)
                         : std::string(1, c);
    }
    return text;
  }

  std::string Expression(int size) {
    std::vector<std::string> patterns = {
        "V + E",        "E - V",  "V * E + V * E", "V * S",         "-V / 4.5 + C", "mix(E, V, E)",
        "fma(V, C, E)", "abs(V)", "V * E - V * V", "reflect(V, C)", "V * dot(V, E)"};
    if (size > 1) patterns.insert(patterns.end(), {"M * W", "M * W + E", "W * N", "W * N"});
    if (size == 3) patterns.insert(patterns.end(), {"cross(V, E)", "cross(E, V)"});
    if (size == 4) patterns.insert(patterns.end(), {"by_terms(E, V)", "by_cross(V, E)"});
    return Fill(patterns[Below(patterns.size())], size);
  }

  void Statement() {
    const int size = Size();
    const std::string name = "v" + std::to_string(variables_.size());
    text_ += Type(size) + " " + name + " = " + Expression(size) + ";\n";
    variables_.push_back({name, size});
    const int kind = Below(10);
    if (kind > 2) return;
    constexpr std::array kHeads = {"if (a[5].x > 0) ", "for (int i = 0; i < int(a[5].y) + 2; ++i) ",
                                   "o[8].x = a[6].x; "};
    const bool whole = size == 1 || Below(2) == 0;
    text_ += kHeads[kind] + name + (whole ? " = " : ".y = ") + Expression(whole ? size : 1) + ";\n";
  }

  std::mt19937 random_;
  std::vector<Variable> variables_;
  std::string text_;
};

TEST(RandomTest, SameResultsAndNoMoreOperations) {
  constexpr uint32_t kPrograms = 100;
  uint32_t improved = 0;
  for (uint32_t seed = 0; seed < kPrograms && !HasFailure(); ++seed) {
    const std::string statements = Program(seed).Write();
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + statements);
    const Words module = Shader(statements);
    const int with = Count(FoldChecked(module, {}, 1e-3)).operations;
    const int without = Count(Fold(module, WithoutAlgebra()).words).operations;
    EXPECT_LE(with, without);
    improved += with < without ? 1 : 0;
    FoldChecked(module, {.float_mode = FloatMode::kExact}, 0);
  }
  EXPECT_GT(improved, kPrograms / 2);
}

}  // namespace
}  // namespace spvfold::test
