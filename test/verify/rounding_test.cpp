// Faults that show only on some devices, or on inputs at an edge.
#include "verify/shaders.h"

namespace spvfold::verify {
namespace {

using testing::HasSubstr;

Report CompareScalars(const std::string& first, const std::string& second,
                      Allowance allowance = Allowance::kNoise) {
  return Compare(Fragment("color = vec4(" + first + ");"),
                 Fragment("color = vec4(" + second + ");"), {.allowance = allowance});
}

TEST(Devices, OneFusesProducts) {
  const Report report =
      CompareScalars("sqrt((max(v.x, 0.7) - 0.7) * 5.0)", "sqrt(max(v.x, 0.7) * 5.0 - 3.5)");
  EXPECT_THAT(report, IsDifferent());
  EXPECT_THAT(Describe(report), HasSubstr("on a device that fuses"));
}

TEST(Devices, OneHalvesRelaxedArithmetic) {
  const auto shader = [](const std::string& precision) {
    return test::CompileGlsl("#version 310 es\nprecision " + precision + R"( float;
      layout(location = 0) in float x;
      layout(location = 0) out float y;
      void main() { y = x * 1.37 + 0.1; })",
                             test::Stage::kFragment);
  };
  EXPECT_THAT(Describe(Compare(shader("highp"), shader("mediump"))), HasSubstr("in halves"));
  EXPECT_THAT(Compare(shader("mediump"), shader("highp")), IsSame());
}

TEST(Edges, HaveTheConstantsOfTheModule) {
  EXPECT_THAT(CompareScalars("v.x == 0.731 ? 1.0 : 0.0", "0.0", Allowance::kRounding),
              IsDifferent());
}

TEST(Edges, HaveWhiteTexels) {
  EXPECT_THAT(CompareScalars("1.0 / (1.0 - texture(first, v.xy).r + 1e-8)",
                             "1.0 / (1.0 - texture(first, v.xy).r)"),
              IsDifferent());
}

TEST(Edges, HaveLargeValuesBesideSmallOnes) {
  EXPECT_THAT(CompareScalars("v.y - ((v.x + v.y) - v.x)", "0.0"), IsDifferent());
}

TEST(Edges, HaveInfinitiesThatMustNotBeginToSpread) {
  EXPECT_THAT(CompareScalars("v.x - v.x == 0.0 ? v.x : 0.0", "v.x"), IsDifferent());
  EXPECT_THAT(CompareScalars("v.x * 0.0", "0.0"), IsSame());
}

TEST(Allowances, OnlyOtherToolsMayChangeNoise) {
  const char* const first = "fract(sin((v.x + 1.0) * 12.9898) * 43758.5)";
  const char* const second = "fract(sin(v.x * 12.9898 + 12.9898) * 43758.5)";
  EXPECT_THAT(CompareScalars(first, second, Allowance::kRounding), IsDifferent());
  const Report excused = CompareScalars(first, second);
  EXPECT_THAT(excused, IsSame());
  EXPECT_THAT(Describe(excused), HasSubstr("invocations, excusing "));
}

}  // namespace
}  // namespace spvfold::verify
