// What moves to a preshader, and what stays.
#include <gmock/gmock.h>

#include <bit>

#include "driver/measure.h"
#include "spvfold/spvfold_c.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

Words Shader(const std::string& body, const std::string& globals = "") {
  return CompileGlsl(R"(#version 450
    layout(binding = 0) uniform U { mat4 P, V; layout(row_major) mat4 M; vec4 q; float a, b; int n, d; vec4 list[4]; };
    layout(push_constant) uniform Push { float pushed; };
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 o;
    )" + globals + "void main() {" +
                         body + "}",
                     Stage::kVertex);
}

struct Split {
  explicit Split(const Words& input, Options options = {}) {
    options.preshader.enabled = true;
    result = Fold(input, options);
    EXPECT_TRUE(result.diagnostics.empty());
    EXPECT_EQ(Validate(result.words, "vulkan1.1"), "");
    EXPECT_EQ(Validate(result.preshader, "vulkan1.0"), "");
    const Comparison comparison =
        Compare(input, result.words, {.values = options.values, .preshader = result.preshader});
    EXPECT_EQ(comparison.verdict, Verdict::kSame) << comparison.text;
  }

  uint32_t size() const { return Preshader(result.preshader).size(); }
  uint64_t work() const { return driver::MeasureModule(result.words).machine_instructions; }
  int count(std::string_view word) const { return Count(result.words, word); }

  Result result;
};

TEST(Preshader, LeavesOneProductOfAMatrixChain) {
  const Split split(Shader("o = P * V * M * v;"));
  EXPECT_EQ(split.size(), 64);
  EXPECT_EQ(split.work(), 16);
  EXPECT_EQ(Split(Shader("o = P * (V * (M * v));")).work(), 16);
}

TEST(Preshader, TurnsAUniformQuaternionIntoAMatrix) {
  EXPECT_EQ(
      Split(Shader("o = vec4(v.xyz + 2.0 * cross(q.xyz, cross(q.xyz, v.xyz) + q.w * v.xyz), 1);"))
          .work(),
      9);
}

TEST(Preshader, GathersFactorsAndInvertsDivisors) {
  const Words input = Shader("o = v * a * pushed / b;");
  EXPECT_EQ(Split(input).work(), 4);
  EXPECT_EQ(Split(input).size(), 4);
  const Words sum = Shader("o = (v * a + v.wzyx * q) * b + v * pushed;");
  EXPECT_LT(Split(sum).work(), Split(sum, {.disabled_rules = {"preshader-form"}}).work());
  const Words quotient = Shader("o = mod(v, a) / q;");
  EXPECT_LT(Split(quotient).work(),
            Split(quotient, {.disabled_rules = {"preshader-parts"}}).work());
  EXPECT_EQ(Split(input, {.float_mode = FloatMode::kExact}).count("OpFDiv"), 1);
}

TEST(Preshader, CarriesNoNaNToAnotherLane) {
  const Split split(Shader("o.xyz = v.xyz * (mat3(2, 3, 0, 5, 7, 9, 4, 6, 8) * sqrt(q.xyz));"));
  EXPECT_GT(split.size(), 0);
  EXPECT_THAT(split.result.preshader_header, testing::Not(HasSubstr("* 0.0f")));
}

TEST(Preshader, TakesWholeBranchesAndLoops) {
  const Split split(
      Shader("float s = 0; for (int i = 0; i < (n & 7); ++i) { if (list[i & 3].x > a) s += sin(b * "
             "i); } o = v * s;"));
  EXPECT_EQ(split.count("OpLoopMerge"), 0);
  EXPECT_EQ(split.work(), 4);
}

TEST(Preshader, SeesIntoAStructThatIsLoadedWhole) {
  const Split split(Shader("Light l = sun; o = l.tint * exp(l.power) * dot(normalize(l.d), v.xyz);",
                           "struct Light { vec3 d; float power; vec4 tint; };"
                           "layout(binding = 1) uniform L { Light sun; };"));
  EXPECT_EQ(split.count("Exp") + split.count("Normalize") + split.count("InverseSqrt"), 0);
}

TEST(Preshader, LeavesWhatMustStay) {
  EXPECT_EQ(Split(Shader("precise vec4 x = v * (a * b + pushed); o = x;")).size(), 0);
  EXPECT_EQ(Split(Shader("gl_Position = P * V * v;", "invariant gl_Position;")).size(), 0);
  EXPECT_EQ(
      Split(Shader("o = v * sin(s.x);", "layout(binding = 1) readonly buffer S { float x; } s;"))
          .size(),
      0);
  const Words special = Shader("o = v * sin(a * K);", "layout(constant_id = 0) const float K = 2;");
  EXPECT_EQ(Split(special).size(), 0);
  EXPECT_EQ(Split(special, {.values = {{"K", "3"}}}).size(), 4);
}

TEST(Preshader, SaysSoWhereNothingMoves) {
  const Words input = Shader("o = v * a;");
  const Split split(input);
  EXPECT_THAT(split.result.preshader_header, HasSubstr("#define preshader_SIZE 0u"));
  EXPECT_EQ(split.result.words, Fold(input).words);
}

TEST(Preshader, FillsASmallBlockWithWhatSavesMost) {
  const Split split(Shader("o = v * (a + b) + v.yzwx * tan(exp(pushed));"),
                    {.preshader = {.max_size = 4}});
  EXPECT_EQ(split.size(), 4);
  EXPECT_EQ(split.count("Tan"), 0);
}

TEST(Preshader, TakesAFreeBinding) {
  const Words input = Shader("o = v * sin(a);",
                             "layout(binding = 1) uniform sampler2D unused;"
                             "layout(binding = 240) uniform sampler2D also_unused;");
  EXPECT_EQ(Preshader(Split(input).result.preshader).binding().binding, 254);
  EXPECT_EQ(
      Preshader(Split(input, {.preshader = {.binding = {{3, 1}}}}).result.preshader).binding().set,
      3);
  const Result clash = Fold(input, {.preshader = {true, {{0, 1}}}});
  ASSERT_FALSE(clash.ok);
  EXPECT_THAT(clash.diagnostics[0].message, HasSubstr("binding 0.1"));
}

TEST(Preshader, IsNeededToCompare) {
  const Words input = Shader("o = v * sin(a);");
  EXPECT_EQ(Compare(input, Split(input).result.words).verdict, Verdict::kDifferent);
}

TEST(SavedPreshader, RunsFromC) {
  const Words input = Shader("o = v * (pushed * pushed + 1.0);");
  spvfold_options* const options = spvfold_options_create();
  spvfold_options_set_preshader(options, 64, "9 \"odd\" name");
  spvfold_options_set_preshader_binding(options, 2, 5);
  spvfold_result* const result = spvfold_fold(input.data(), input.size(), options);
  EXPECT_THAT(spvfold_result_preshader_header(result), HasSubstr("void preshader_9_odd_name_run("));
  size_t count = 0;
  const uint32_t* const words = spvfold_result_preshader(result, &count);
  spvfold_preshader* const preshader = spvfold_preshader_load(words, count);
  ASSERT_EQ(spvfold_preshader_error(preshader), nullptr);
  EXPECT_EQ(spvfold_preshader_result(preshader).binding, 5);

  spvfold_block source{};
  ASSERT_TRUE(spvfold_preshader_source(preshader, 0, &source));
  EXPECT_TRUE(source.push_constants);
  EXPECT_FALSE(spvfold_preshader_source(preshader, 1, &source));
  const float pushed = 3;
  float computed = 0;
  spvfold_bytes bytes{&pushed, sizeof pushed};
  EXPECT_TRUE(spvfold_preshader_run(preshader, &bytes, 1, &computed, sizeof computed));
  EXPECT_EQ(computed, 10);
  bytes.size = 3;
  EXPECT_FALSE(spvfold_preshader_run(preshader, &bytes, 1, &computed, sizeof computed));
  spvfold_preshader_destroy(preshader);
  spvfold_result_destroy(result);
  spvfold_options_destroy(options);
}

TEST(SavedPreshader, RefusesOtherModulesAndSurvivesDamage) {
  const Words input =
      Shader("float s = 0; for (int i = 0; i < (n & 7); ++i) s += list[i].x; o = v * s;");
  EXPECT_NE(Preshader(input).error(), "");
  const Words saved = Split(input).result.preshader;
  const std::vector<std::byte> block(1024, std::byte{3});
  int refused = 0;
  for (size_t i = 0; i < saved.size(); ++i) {
    EXPECT_NE(Preshader(std::span(saved).first(i)).error(), "") << i;
    Words damaged = saved;
    damaged[i] += 0x40;
    const Preshader preshader(damaged);
    std::vector<std::byte> result(preshader.size());
    refused +=
        preshader.Run(std::vector<std::span<const std::byte>>(preshader.sources().size(), block),
                      result)
            ? 0
            : 1;
  }
  EXPECT_GT(refused, std::ssize(saved) / 2);
}

}  // namespace
}  // namespace spvfold::test
