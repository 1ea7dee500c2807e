// What the algebra leaves alone although Vulkan would allow it, and the decorations that it keeps.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "algebra/harness.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct CareCase {
  const char* name;
  const char* statements;
};

constexpr CareCase kUnchanged[] = {
    {"SquareOfDifference", "o[0].x = (a[0].x - 1000.0) * (a[0].x - 1000.0);"},
    {"RoundingTrick", "o[0] = (a[0] + 12582912.0) - 12582912.0;"},
    {"FarOrigin", "o[0] = vec4(A * (a[0].xyz - vec3(6e6, 1e5, -3e6)), 0);"},
    {"DifferenceIsOneValue", "o[0] = (a[0] - a[1]) * 3.0 + a[1] * 2.0;"},
    {"DifferenceIsNotUndone", "o[0] = (a[0] - a[1]) + a[1];"},
    {"Overflow", "o[0] = abs(a[0] * 1e-36) * 1e30 * 1e30;"},
    {"Underflow", "o[0] = a[0] * 1e-30 * 1e-30;"},
    {"HalfOverflow", "o[0] = vec4(f16vec4(a[0]) * 300.0hf * 300.0hf);"},
    {"HalfSumIsScaledFirst", "o[0] = vec4(f16vec4(a[0]) * 0.25hf + f16vec4(a[1]) * 0.25hf);"},
    {"SmallIsNotZero", "o[0].xy = mat2(2, 1e-20, 1e-20, 3) * a[0].xy;"},
    {"ErrorOfAProduct", "o[0] = fma(a[0], a[1], -(a[0] * a[1]));"},
};

using CareTest = testing::TestWithParam<CareCase>;

TEST_P(CareTest, StaysAsWritten) {
  const Words module = Shader(GetParam().statements);
  EXPECT_EQ(Disassemble(FoldChecked(module)), Disassemble(Fold(module, WithoutAlgebra()).words));
}

INSTANTIATE_TEST_SUITE_P(Algebra, CareTest, testing::ValuesIn(kUnchanged), CaseName());

TEST(DifferenceTest, MatricesMergeButAreNotDistributed) {
  const Words folded = FoldChecked(Shader("o[0] = vec4(B * (A * (a[0].xyz - a[1].xyz)), 0);"));
  EXPECT_EQ(Count(folded).operations, 3 + 15);
}

std::string FoldMediump(const std::string& statements) {
  const std::string source = R"(#version 310 es
    precision mediump float;
    layout(location = 0) in vec4 low;
    layout(location = 1) in highp vec4 high;
    layout(location = 0) out highp vec4 color;
    void main() {)" + statements +
                             "}";
  return Disassemble(FoldChecked(CompileGlsl(source, Stage::kFragment)));
}

// Whether each multiplication is RelaxedPrecision.
std::vector<bool> RelaxedProducts(const std::string& text) {
  const std::regex product(R"((%\w+) = Op(FMul|VectorTimesScalar))");
  std::vector<bool> relaxed;
  for (std::sregex_iterator it(text.begin(), text.end(), product), end; it != end; ++it) {
    relaxed.push_back(text.find("OpDecorate " + it->str(1) + " Relaxed") != std::string::npos);
  }
  return relaxed;
}

TEST(RelaxedTest, StaysIfEveryStepHadIt) {
  EXPECT_EQ(RelaxedProducts(FoldMediump("color = low * 3.0 * 5.0;")), std::vector{true});
}

TEST(RelaxedTest, GoesIfOneStepLackedIt) {
  EXPECT_EQ(RelaxedProducts(FoldMediump("vec4 t = high * 3.0; color = t * 5.0;")),
            std::vector{false});
}

TEST(RelaxedTest, GetsNoConstantOutsideItsRange) {
  EXPECT_THAT(FoldMediump("color = low * 300.0 * 300.0;"), Not(HasSubstr("90000")));
}

// The expression that is stored to gl_Position, with ids replaced by their definitions.
std::string PositionOf(const std::string& declarations, const std::string& before,
                       const std::string& after) {
  const std::string source = R"(#version 450
    layout(binding = 0) uniform Scene { mat4 projection, view; } scene;
    layout(location = 0) in vec3 point;
    layout(location = 0) out vec4 other;
    invariant gl_Position;)" +
                             declarations + "void main() {" + before + R"(
      mat4 both = scene.projection * scene.view;
      vec4 local = vec4(point * 2.0 * 3.0, 1.0);
      gl_Position = both * local;)" +
                             after + "}";
  const std::string text = Disassemble(FoldChecked(CompileGlsl(source, Stage::kVertex)));
  std::smatch match;
  std::regex_search(text, match, std::regex(R"((%\d+) = OpAccessChain %_ptr_Output_v4float)"));
  std::regex_search(text, match, std::regex("OpStore " + match.str(1) + R"( (%\d+))"));
  std::string expression = match.str(1);
  for (const std::regex id(R"(%\d+)"); std::regex_search(expression, match, id);) {
    const size_t start = text.find(match.str() + " = ") + match.length() + 3;
    const std::string definition = text.substr(start, text.find('\n', start) - start);
    expression.replace(match.position(), match.length(), "(" + definition + ")");
  }
  return expression;
}

TEST(InvariantTest, PositionDependsOnNothingElse) {
  const std::string alone = PositionOf("", "", "");
  EXPECT_THAT(alone, HasSubstr("OpMatrixTimesMatrix"));
  EXPECT_EQ(alone, PositionOf("", "", "other = both * local.wzyx + local;"));
  EXPECT_EQ(alone, PositionOf("layout(location = 1) in vec4 tint;",
                              "other = scene.projection * scene.view * vec4(point * 2.0 * 3.0, 1);",
                              "other.xy += (both * tint).xy;"));
}

TEST(CrossCompiling, BringsInNoMatrixThatIsNotSquare) {
  const Words output = FoldChecked(Shader(R"(
    vec2 c = vec2(dot(a[0].xyz, vec3(-0.169, -0.331, 0.5)), dot(a[0].xyz, vec3(0.5, -0.419, -0.081)));
    o[0].xy = mat2(0.8, 0.6, -0.6, 0.8) * c;
    o[1] = m[0] * vec4(a[1].xyz, 1.0);)"));
  for (const char* type : {"%mat3v2", "%mat2v3", "%mat3v4", "%mat4v3"}) {
    EXPECT_EQ(Disassemble(output).find(type), std::string::npos) << type;
  }
}

}  // namespace
}  // namespace spvfold::test
