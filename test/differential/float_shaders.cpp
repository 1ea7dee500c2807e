#include "differential/float_shaders.h"

#include <algorithm>
#include <vector>

#include "differential/expressions.h"

namespace spvfold::test {
namespace {

constexpr int kVaryings = 4;  // Number i has i + 1 lanes.

constexpr char kHead[] = R"(#version 450
layout(binding = 0) uniform Scene { mat4 um4, un4; mat3 um3; mat2 um2; vec4 u4; vec3 u3; vec2 u2; };
layout(push_constant) uniform Push { float u1, k1; };
)";

std::string TypeName(int rows, bool matrix = false) {
  return rows == 1 ? "float" : (matrix ? "mat" : "vec") + std::to_string(rows);
}

// Arguments are braced lists throughout, since only those are evaluated in order.
std::string Join(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

class FloatGenerator {
 public:
  explicit FloatGenerator(uint64_t seed) : dice_(seed) {}

  void Reseed(uint64_t seed) { dice_ = Dice(seed); }

  std::string Inputs(const char* stem) {
    std::string text;
    for (int rows = 1; rows <= kVaryings; ++rows) {
      names_.push_back({stem + std::to_string(rows), rows});
      text += Declare("in", names_.back().text, rows);
    }
    return text;
  }

  static std::string Declare(const char* direction, const std::string& name, int rows) {
    return Join({"layout(location = ", std::to_string(rows - 1), ") ", direction, " ",
                 TypeName(rows), " ", name, ";\n"});
  }

  std::string Statements() {
    std::string text;
    for (int left = 2 + dice_.Below(6); left > 0; --left) text += Statement();
    return text;
  }

  std::string Vector(int rows, int depth) {
    if (depth == 0 || dice_.OneIn(6)) return Leaf(rows);
    const auto same = [&] { return Vector(rows, depth - 1); };
    const auto scalar = [&] { return Vector(1, depth - 1); };
    switch (dice_.Below(12)) {
      case 0:
      case 1:
      case 2:
        return Join({"(", same(), dice_.Pick({" + ", " + ", " - "}), same(), ")"});
      case 3:
        return Join({"(", same(), " * ", same(), ")"});
      case 4:
      case 5:
        if (rows == 1 || dice_.OneIn(2)) return Join({"(", scalar(), " * ", same(), ")"});
        return Combination(rows);
      case 6:
        return Join({"(", same(), dice_.Pick({" * ", " / ", " + ", " - "}), Number(), ")"});
      case 7:
        return Swizzle(Vector(4, depth - 1), 4, rows);
      case 8:
        return Call(rows, depth - 1);
      default:
        return rows == 1 ? Reduction(depth - 1) : Geometry(rows, depth - 1);
    }
  }

 private:
  struct Name {
    std::string text;
    int rows = 1;
    bool matrix = false;
    bool writable = false;
  };

  // Never 0, so that it may divide.
  std::string Number() {
    return dice_.Pick({"0.5", "2.0", "1.0", "-1.0", "0.7", "3.0", "-0.25", "1.7", "0.1", "5.0"});
  }

  std::string Swizzle(const std::string& vector, int from, int rows) {
    std::string text = vector + ".";
    for (int i = 0; i < rows; ++i) text += "xyzw"[dice_.Below(from)];
    return text;
  }

  // The latest names are the likeliest, so that values build on each other.
  const Name& AnyName() {
    return names_[dice_.OneIn(2) ? names_.size() - 1 - dice_.Below(2) : dice_.Below(names_.size())];
  }

  std::string Leaf(int rows) {
    if (dice_.OneIn(8)) {
      std::string text = TypeName(rows) + "(";
      for (int i = 0; i < rows; ++i)
        text += (i == 0 ? "" : ", ") + (dice_.OneIn(4) ? "0.0" : Number());
      return text + ")";
    }
    const Name name = AnyName();
    std::string vector =
        name.matrix ? name.text + "[" + std::to_string(dice_.Below(name.rows)) + "]" : name.text;
    if (name.rows == rows && !dice_.OneIn(4)) return vector;
    return name.rows == 1 ? TypeName(rows) + "(" + vector + ")" : Swizzle(vector, name.rows, rows);
  }

  // The lanes of one variable weigh vectors, as in the ray of a camera.
  std::string Combination(int rows) {
    const Name weights = AnyName();
    std::string text;
    for (int i = 0; i < std::max(weights.rows, 2); ++i) {
      const std::string lane =
          weights.text + (weights.matrix ? "[0]." : ".") + "xyzw"[i % weights.rows];
      text += Join({i == 0 ? "(" : dice_.Pick({" + ", " + ", " - "}), lane, " * ",
                    dice_.Pick({"(", "(", "normalize("}), Leaf(rows), ")"});
    }
    return text + ")";
  }

  std::string Call(int rows, int depth) {
    const auto same = [&] { return Vector(rows, depth); };
    switch (dice_.Below(10)) {
      case 0:
        return Join({"mix(", same(), ", ", same(), ", ", Vector(1, depth), ")"});
      case 1:
        return Join({dice_.Pick({"min(", "max("}), same(), ", ", Number(), ")"});
      case 2:
        return Join({"clamp(", same(), ", 0.0, 1.0)"});
      case 3:
        return Join({"sqrt(max(", same(), ", 0.0))"});
      case 4:
        return Join({"(", same(), " / (abs(", Vector(1, depth), ") + 0.5))"});
      case 5:
        return Join({"pow(abs(", same(), ") + 0.5, ", TypeName(rows), "(", Number(), "))"});
      case 6:
        return Join({"smoothstep(-1.0, abs(u1) + 0.5, ", same(), ")"});
      default:
        return Join({dice_.Pick({"(-", "(-", "abs(", "sin(", "floor(", "fract("}), same(), ")"});
    }
  }

  std::string Reduction(int depth) {
    const int rows = 2 + dice_.Below(3);
    if (dice_.OneIn(3)) return Join({"length(", Vector(rows, depth), ")"});
    return Join({"dot(", Vector(rows, depth), ", ", Vector(rows, depth), ")"});
  }

  std::string Geometry(int rows, int depth) {
    const auto same = [&] { return Vector(rows, depth); };
    switch (dice_.Below(7)) {
      case 0:
      case 1:
        return Join({"normalize(", same(), ")"});
      case 2:
        return Join({"(", Matrix(rows, depth), " * ", same(), ")"});
      case 3:
        return Join({"(", same(), " * ", Matrix(rows, depth), ")"});
      case 4:
        return Join({rows == 3 ? "cross(" : "reflect(", same(), ", ", same(), ")"});
      default:
        return Join({TypeName(rows), "(", Vector(rows - 1, depth), ", ",
                     dice_.OneIn(2) ? dice_.Pick({"0.0", "1.0"}) : Vector(1, depth), ")"});
    }
  }

  std::string Matrix(int rows, int depth) {
    const std::string type = TypeName(rows, true);
    switch (dice_.Below(depth == 0 ? 3 : 7)) {
      case 0: {
        std::string text = type + "(";
        for (int i = 0; i < rows; ++i) text += (i == 0 ? "" : ", ") + Leaf(rows);
        return text + ")";
      }
      case 3:
      case 4:
        return Join({"(", Matrix(rows, depth - 1), " * ", Matrix(rows, depth - 1), ")"});
      case 5:
        return Join({"transpose(", Matrix(rows, depth - 1), ")"});
      case 6:
        return Join({"(", Matrix(rows, depth - 1), " * ", Vector(1, depth - 1), ")"});
      default:
        for (;;) {
          const Name& name = names_[dice_.Below(names_.size())];
          if (name.matrix && name.rows >= rows) return type + "(" + name.text + ")";
        }
    }
  }

  std::string Statement() {
    const Name target = AnyName();
    if (!target.writable || dice_.OneIn(3)) {
      const int rows = 1 + dice_.Below(4);
      const bool matrix = rows > 1 && dice_.OneIn(5);
      const std::string value = matrix ? Matrix(rows, 2) : Vector(rows, 1 + dice_.Below(3));
      names_.push_back({"t" + std::to_string(names_.size()), rows, matrix, true});
      return Join({"  ", TypeName(rows, matrix), " ", names_.back().text, " = ", value, ";\n"});
    }
    const std::string write = Write(target);
    if (dice_.OneIn(8)) return Join({"  if (", Leaf(1), " > 0.25)", write});
    return dice_.OneIn(12) ? "  for (int i = 0; i < 2; ++i)" + write : write;
  }

  // To some lanes of the variable.
  std::string Write(const Name& target) {
    std::string place = target.text;
    if (target.matrix) place += "[" + std::to_string(dice_.Below(target.rows)) + "]";
    const int count = 1 + dice_.Below(target.rows);
    const int first = dice_.Below(target.rows);
    if (target.rows > 1) place += ".";
    for (int i = 0; i < count && target.rows > 1; ++i) place += "xyzw"[(first + i) % target.rows];
    return Join({"  ", place, dice_.Pick({" = ", " *= ", " *= ", " += ", " -= "}),
                 Vector(count, dice_.Below(3)), ";\n"});
  }

  Dice dice_;
  std::vector<Name> names_ = {{"um4", 4, true}, {"un4", 4, true}, {"um3", 3, true},
                              {"um2", 2, true}, {"u4", 4},        {"u3", 3},
                              {"u2", 2},        {"u1", 1},        {"k1", 1}};
};

std::string VertexShader(uint64_t seed, uint64_t other_uses) {
  FloatGenerator generator(seed);
  std::string text = kHead + generator.Inputs("a");
  std::string body = generator.Statements();
  body += "  gl_Position = " + generator.Vector(4, 3) + ";\n";
  generator.Reseed(seed * 31 + other_uses);
  if (other_uses != 0) body += generator.Statements();
  for (int rows = 1; rows <= kVaryings && other_uses != 0; ++rows) {
    const std::string name = "v" + std::to_string(rows);
    text += FloatGenerator::Declare("out", name, rows);
    body += Join({"  ", name, " = ", generator.Vector(rows, rows % 3), ";\n"});
  }
  return text + "void main() {\n" + body + "}\n";
}

std::string FragmentShader(uint64_t seed) {
  FloatGenerator generator(~seed);
  return Join({kHead, generator.Inputs("v"), FloatGenerator::Declare("out", "tint", 3),
               FloatGenerator::Declare("out", "glow", 4), "void main() {\n", generator.Statements(),
               "  tint = ", generator.Vector(3, 3), ";\n  glow = ", generator.Vector(4, 2),
               ";\n}\n"});
}

}  // namespace

FloatShaders GenerateFloatShaders(uint64_t seed, uint64_t other_uses) {
  return {VertexShader(seed, other_uses), FragmentShader(seed)};
}

}  // namespace spvfold::test
