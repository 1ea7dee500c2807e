#include "differential/generator.h"

#include <span>
#include <utility>

#include "differential/expressions.h"
#include "differential/float_shaders.h"
#include "differential/stages.h"

namespace spvfold::test {
namespace {

constexpr int kMaxNesting = 5;
constexpr int kMaxRepeats = 30;

constexpr const char* kCommonPrelude = R"(#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) readonly buffer Inputs { int inputs[]; };
layout(push_constant) uniform Pushed { int pushed; };
layout(constant_id = 3) const int kSpecial = 2;
struct Inner { int a; vec3 b; float c[2]; };
struct Outer { Inner s; mat2 m; uvec3 u; bool f; };
#define INPUT(i) inputs[SLICE + ((i) & 15)]
int trace = 1;
)";

constexpr const char* kComputePrelude = R"(#define SLICE int(gl_WorkGroupID.x * 16u)
layout(binding = 1) buffer Words { int words[]; };
layout(binding = 2) buffer Reals { float reals[]; };
#define WORD(i) words[SLICE + ((i) & 7)]
#define REAL(i) reals[SLICE + ((i) & 7)]
)";

// The two references may be the same. They pass through a variable, an argument and a result.
constexpr const char* kReferencePrelude = R"(#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Cells { int at[]; };
layout(binding = 3) uniform Addresses { Cells first; Cells second; };
Cells keep(Cells cells) { Cells copy = cells; return copy; }
Cells pick(int i) { if ((i & 8) == 0) return keep(first); return second; }
#undef WORD
#define WORD(i) pick(trace).at[SLICE + ((i) & 7)]
)";

constexpr const char* kUniformPrelude = R"(layout(binding = 4) uniform Knobs { ivec4 knobs[4]; };
int fetch(int i) { return (i & 15) == 9 ? inputs[SLICE] : knobs[(i >> 2) & 3][i & 3]; }
#undef INPUT
#define INPUT(i) fetch(i)
)";

constexpr const char* kPrivatePrelude =
    R"(#define DIGEST vec4(trace & 65535, trace >> 16, reals[0] - reals[1], reals[2] + reals[3])
int words[4] = int[4](1, 2, 3, 4);
float reals[4] = float[4](1.0, 2.0, 3.0, 4.0);
#define WORD(i) words[(i) & 3]
#define REAL(i) reals[(i) & 3]
)";

// Into [-32, 32), exactly for whole numbers.
std::string WrapFunction(GlslType type) {
  const std::string head = type.name() + " wrap(" + type.name() + " x) { ";
  if (type.columns == 1) return head + "return x - 64.0 * floor(x * 0.015625 + 0.5); }\n";
  return head + "for (int i = 0; i < x.length(); ++i) x[i] = wrap(x[i]); return x; }\n";
}

std::string WrapFunctions() {
  std::string text = WrapFunction(kFloat);
  for (int rows = 2; rows <= 4; ++rows) {
    for (int columns = 1; columns <= 4; ++columns)
      text += WrapFunction({Base::kFloat, rows, columns});
  }
  return text;
}

class Generator {
 public:
  explicit Generator(const ShaderRecipe& recipe)
      : recipe_(recipe),
        dice_(recipe.seed),
        make_(dice_, recipe.whole_floats),
        depth_(1 + dice_.Below(3)) {}

  std::string Run() {
    const bool compute = recipe_.stage == Stage::kCompute;
    text_ =
        std::string(kCommonPrelude) + stage_.head + (compute ? kComputePrelude : kPrivatePrelude);
    if (recipe_.uniforms) text_ += kUniformPrelude;
    if (recipe_.switches)
      text_ +=
          "layout(constant_id = 4) const bool kFirst = true;\nlayout(constant_id = 5) const bool "
          "kSecond = false;\n";
    if (recipe_.references) text_ += kReferencePrelude;
    text_ += recipe_.whole_floats
                 ? "#define REAL_INPUT(i) float((INPUT(i) & 15) - 8)\n"
                 : "#define REAL_INPUT(i) (float((INPUT(i) & 4095) - 1500) * 0.003)\n";
    text_ += WrapFunctions();
    for (int i = dice_.Below(4); i > 0; --i) Global();
    for (int i = dice_.Below(4); i > 0; --i) Function();

    result_ = std::nullopt;
    Open("void body()");
    Body(8 + dice_.Below(16));
    Close();
    Main(compute);
    return text_;
  }

 private:
  void Line(const std::string& line) {
    text_ += std::string(2 * scopes_.size(), ' ') + line + "\n";
  }
  std::string Fill(std::string_view pattern, GlslType type = kInt) {
    return make_.Fill(pattern, type, depth_);
  }
  std::string NewName(const char* prefix) { return prefix + std::to_string(names_++); }

  void Open(const std::string& head) {
    Line(head + " {");
    scopes_.push_back(make_.variables.size());
  }

  void Close(const std::string& tail = "") {
    make_.variables.resize(scopes_.back());
    scopes_.pop_back();
    Line("}" + tail);
  }

  void Global() {
    const Variable variable{NewName("g"), make_.AnyType(), !dice_.OneIn(5)};
    Line((variable.writable ? "" : "const ") + variable.type.name() + " " + variable.name + " = " +
         make_.Literal(variable.type) + ";");
    make_.variables.push_back(variable);
  }

  void Function() {
    Callee callee{NewName("f")};
    if (!dice_.OneIn(4)) callee.result = dice_.OneIn(2) ? kInt : make_.AnyType();
    std::string list;
    std::vector<Variable> outs;
    for (int i = dice_.Below(4); i > 0; --i) {
      const std::string_view qualifier = dice_.Pick({"", "", "const ", "inout ", "inout ", "out "});
      const Variable parameter{NewName("p"), make_.AnyType(), qualifier.ends_with("out ")};
      list += (list.empty() ? "" : ", ") + std::string(qualifier) + parameter.type.name() + " " +
              parameter.name;
      callee.parameters.push_back(parameter);
      if (qualifier == "out ") outs.push_back(parameter);
    }
    result_ = callee.result;
    Open((result_ ? result_->name() : "void") + " " + callee.name + "(" + list + ")");
    for (const Variable& out : outs) Line(out.name + " = " + make_.Literal(out.type) + ";");
    make_.variables.insert(make_.variables.end(), callee.parameters.begin(),
                           callee.parameters.end());
    Body(2 + dice_.Below(9));
    if (result_) Return();
    Close();
    callee.cost = make_.cost + 1;
    make_.callees.push_back(callee);
  }

  void Body(int statements) {
    make_.cost = 0;
    statements_left_ = statements;
    for (int i = 1 + dice_.Below(3); i > 0; --i) Declaration();
    while (statements_left_ > 0) Statement();
    ObserveScope();
  }

  void Main(bool compute) {
    Open("void main()");
    // Whatever the buffer held, it now holds small whole numbers.
    if (compute && recipe_.whole_floats)
      Line("for (int i = 0; i < 8; ++i) REAL(i) = REAL_INPUT(i);");
    if (*stage_.start) Line(stage_.start);
    Line("body();");
    for (const Variable& global : make_.variables) Observe(global.name, global.type);
    if (compute) {
      Line("words[SLICE + 8] = trace;");
    } else {
      Line("trace += words[0] * 3 + words[1] * 5 + words[2] * 7 + words[3] * 11;");
      Line(stage_.finish);
    }
    Close();
  }

  // Makes the shader's result depend on some parts of the value.
  void Observe(const std::string& value, GlslType type) {
    const auto parts = type.parts();
    for (int i = 0; i < 2 && !parts.empty(); ++i) {
      const auto& [selector, part] = parts[dice_.Below(parts.size())];
      Observe(value + selector, part);
    }
    if (!parts.empty()) return;
    if (type == kFloat && !recipe_.whole_floats) {
      const std::string slot = "REAL(" + std::to_string(dice_.Below(8)) + ")";
      Line(slot + (dice_.OneIn(2) ? " += " : " = ") + value + ";");
    } else {
      Line("trace = trace * 31 + int(" + value + ");");
    }
  }

  void ObserveScope() {
    for (const Variable& variable : std::span(make_.variables).subspan(scopes_.back())) {
      if (!dice_.OneIn(4)) Observe(variable.name, variable.type);
    }
  }

  void Declaration() {
    const Variable variable{NewName("v"), make_.AnyType()};
    const std::string head = variable.type.name() + " " + variable.name;
    if (dice_.OneIn(8)) {  // Undefined for a while.
      Line(head + ";");
      Line(Fill("if ($B) " + variable.name + " = $K; else " + variable.name + " = $L;",
                variable.type));
    } else {
      Line(head + " = " +
           (dice_.OneIn(2) ? make_.Literal(variable.type) : Fill("$L", variable.type)) + ";");
    }
    make_.variables.push_back(variable);
  }

  void Assignment() {
    for (int tries = 0; tries < 8; ++tries) {
      const GlslType type = make_.AnyType();
      const std::optional<std::string> place = make_.Place(type, true, depth_);
      if (!place) continue;
      const char* pattern = " = $L;";
      if (!type.is_aggregate() && (type.base == Base::kInt || type.base == Base::kUint)) {
        pattern =
            dice_.Pick({" = $T;", " = $K;", " += $T;", " -= $T;", " *= $T;", " ^= $T;", "++;"});
      } else if (!type.is_aggregate() && type.base == Base::kFloat && !recipe_.whole_floats) {
        pattern = dice_.Pick({" = $L;", " = $K;", " += $L;", " -= $L;", " *= 0.5;"});
      }
      return Line(*place + Fill(pattern, type));
    }
  }

  void Return() { Line(result_ ? Fill("return $L;", *result_) : "return;"); }

  void Jump() {
    const int roll = dice_.Below(10);
    if (roll < 4 && in_breakable_) return Line("break;");
    if (roll < 7 && in_loop_) return Line("continue;");
    if (roll == 9 && recipe_.stage == Stage::kFragment) return Line("discard;");
    Return();
  }

  void Statements(int jump_odds) {
    for (int i = dice_.Below(4); i >= 0 && statements_left_ > 0; --i) Statement();
    ObserveScope();
    if (dice_.OneIn(jump_odds)) Jump();
  }

  bool Switches() { return recipe_.switches && dice_.OneIn(2); }

  void If() {
    Open(Fill(Switches() ? dice_.Pick({"if (kFirst)", "if (kSecond)", "if (kSpecial > 1)",
                                       "if (kFirst != kSecond)", "if (kSecond && $B)"})
                         : dice_.Pick({"if ($B)", "if ($B)", "if ($B)", "[[flatten]] if ($B)"})));
    Statements(3);
    Close();
    if (dice_.OneIn(2)) return;
    Open(dice_.OneIn(4) ? Fill("else if ($B)") : "else");
    Statements(4);
    Close();
  }

  void Switch() {
    const bool was_breakable = std::exchange(in_breakable_, true);
    Open(Fill(Switches()
                  ? "switch (kSpecial)"
                  : dice_.Pick({"switch ($I & 3)", "switch ($K)", "switch (($I & 7) - 2)"})));
    std::vector<std::string> labels = {"default", "case 0", "case 1",
                                       "case 2",  "case 3", "case -1"};
    for (int left = 1 + dice_.Below(5); left > 0; --left) {
      const auto label = labels.begin() + dice_.Below(labels.size());
      const std::string head = *label + ":";
      labels.erase(label);
      if (left > 1 && dice_.OneIn(5)) {
        Line(head);
        continue;
      }
      Open(head);
      Line("trace += " + std::to_string(left) + ";");
      Statements(4);
      Close(dice_.OneIn(3) ? "" : " break;");
    }
    Close();
    in_breakable_ = was_breakable;
  }

  // In the patterns, @ is the counter and # the number of trips, which is at most 4.
  void Loop() {
    struct Form {
      const char* head;
      const char* first = "";
      const char* tail = "";
    };
    constexpr Form kForms[] = {
        {"for (@ = 0; @ < #; ++@)"},
        {"for (@ = 0; @ < #; ++@)"},
        {"for (@ = #; @ > 0; --@)"},
        {"for (@ = 1; @ <= # * 2; @ += 2)"},
        {"for (@ = 0; @ != # && $B; @++)"},
        {"for (@ = 0; @ < #; ++@, trace ^= $I)"},
        {"for (@ = 0; @ < #; @ += $B ? 1 : 2)"},
        {"for (;;)", "if (@++ >= #) break;"},
        {"while (@++ < #)"},
        {"while (@ < # && $B)", "++@;"},
        {"do", "", " while (++@ < #);"},
        {"do", "", " while (++@ < # && $B);"},
        {"do", "", " while (false);"},
    };
    const Form form = kForms[dice_.Below(std::size(kForms))];
    const std::string counter = NewName("i");
    std::string trips = dice_.Pick({"0", "1", "2", "2", "3", "3", "4"});
    if (dice_.OneIn(3)) {
      trips = NewName("n");
      Line(Fill("int " + trips +
                dice_.Pick({" = $I & 3;", " = INPUT(6) & 3;", " = min(kSpecial, 4);"})));
    }
    if (Switches()) trips = "kSpecial";
    const auto spell = [&](std::string_view pattern) {
      std::string text;
      for (char c : pattern) text += c == '@' ? counter : c == '#' ? trips : std::string(1, c);
      return Fill(text);
    };

    Line("int " + counter + " = 0;");
    make_.variables.push_back({counter, kInt, false});
    const int repeats = std::exchange(make_.repeats, make_.repeats * 3);
    const bool was_loop = std::exchange(in_loop_, true);
    const bool was_breakable = std::exchange(in_breakable_, true);
    const std::string tail = spell(form.tail);
    const std::string hint = dice_.Pick({"", "", "[[unroll]] ", "[[unroll]] ", "[[dont_unroll]] "});
    Open(hint + spell(form.head));
    if (*form.first) Line(spell(form.first));
    Statements(8);
    Close(tail);
    make_.repeats = repeats;
    in_loop_ = was_loop;
    in_breakable_ = was_breakable;
  }

  void CallStatement() {
    if (make_.callees.empty()) return Assignment();
    const Callee callee = make_.callees[dice_.Below(make_.callees.size())];
    const std::optional<std::string> call = make_.Call(callee, depth_);
    if (!call) return Assignment();
    if (!callee.result) return Line(*call + ";");
    make_.variables.push_back({NewName("v"), *callee.result});
    Line(callee.result->name() + " " + make_.variables.back().name + " = " + *call + ";");
  }

  void Statement() {
    --statements_left_;
    make_.cost += make_.repeats;
    const int roll = dice_.Below(scopes_.size() < kMaxNesting ? 22 : 13);
    if (*stage_.effect && roll < 13 && dice_.OneIn(6)) return Line(Fill(stage_.effect));
    if (roll < 2) return Declaration();
    if (roll < 7) return Assignment();
    if (roll < 9) return CallStatement();
    if (roll < 10) {
      return Line(Fill(dice_.Pick({"WORD($I) = $I;", "WORD(0) += $I;", "WORD(1) = $I;",
                                   "WORD(1) = $I; WORD($I) = 5; trace += WORD(1);",
                                   "WORD(2) = $I; trace ^= WORD($I); WORD(2) = $I;",
                                   "trace += WORD(3); WORD(4) = 7; WORD(4) = WORD(3);"})));
    }
    if (roll < 11) return Line(Fill(dice_.Pick({"REAL($I) = $L;", "REAL(0) = $L;"}), kFloat));
    if (roll < 12) return Line(Fill("trace = trace * 33 + $I;"));
    if (roll < 13) {
      Open(Fill(Switches() ? "if (kSecond)" : "if ($B)"));
      Jump();
      return Close();
    }
    if (roll < 16) return If();
    if (roll < 18) return Switch();
    return make_.repeats * 3 <= kMaxRepeats ? Loop() : If();
  }

  ShaderRecipe recipe_;
  const StageText& stage_ = TextOf(recipe_.stage);
  Dice dice_;
  Expressions make_;
  int depth_;  // Of expressions.
  std::string text_;
  std::vector<size_t> scopes_;  // How many variables each open block found in scope.
  int names_ = 0;
  int statements_left_ = 0;
  std::optional<GlslType> result_;
  bool in_loop_ = false;
  bool in_breakable_ = false;
};

}  // namespace

std::string GenerateShader(const ShaderRecipe& recipe) {
  if (!recipe.only_floats) return Generator(recipe).Run();
  const FloatShaders shaders = GenerateFloatShaders(recipe.seed);
  return recipe.stage == Stage::kVertex ? shaders.vertex : shaders.fragment;
}

}  // namespace spvfold::test
