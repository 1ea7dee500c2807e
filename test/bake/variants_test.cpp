// Variants of a prepared module, at each effort.
#include <gmock/gmock.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

const Words& Uber() {
  static const Words module = ComputeShader(R"(
    vec4 x = v[0];
    for (int i = 0; i < LIGHTS; ++i) x += sin(x) * cos(x.yzwx) + tan(v[i + 1]) * exp(x) - x.wzyx;
    switch (MODE) { case 1: x = sqrt(x); break; case 2: x = log(x); break; }
    for (int i = 0; i < int(a[0] & 7u); ++i) { if (MODE == 2) break; x = abs(x) - f[i]; }
    v[0] = x * GAIN * 3.0 + u.bias * exp2(GAIN);)",
                                            R"(
    layout(constant_id = 0) const int LIGHTS = 1;
    layout(constant_id = 1) const int MODE = 0;
    layout(constant_id = 2) const float GAIN = 1;
    layout(binding = 7) uniform U { float bias; } u;)");
  return module;
}

Words Variant(const std::vector<NamedValue>& values, Effort effort) {
  static const PreparedModule prepared(Uber());
  const Options options{.values = values, .effort = effort};
  Words words = FoldValid(Uber(), options);
  EXPECT_EQ(prepared.Fold(options).words, words);
  Options reporting = options;
  reporting.report = ReportFormat::kText;
  EXPECT_EQ(prepared.Fold(reporting).words, words);
  const Comparison comparison = Compare(Uber(), words, {.values = values});
  EXPECT_EQ(comparison.verdict, Verdict::kSame) << comparison.text;
  return words;
}

class Variants : public testing::TestWithParam<Effort> {};

TEST_P(Variants, TakeBranchesAndDropLoopsThatNeverRun) {
  const Words words = Variant({{"LIGHTS", "0"}, {"MODE", "1"}}, GetParam());
  EXPECT_EQ(Count(words, "Sin") + Count(words, "Log") + Count(words, "OpSwitch"), 0);
  EXPECT_EQ(Count(words, "Sqrt"), 1);
}

TEST_P(Variants, TakeABranchThatLeavesALoop) {
  EXPECT_EQ(Count(Variant({{"LIGHTS", "0"}, {"MODE", "2"}}, GetParam()), "OpLoopMerge"), 0);
}

TEST_P(Variants, FoldFloatsAndMembers) {
  const Words words = Variant({{"GAIN", "3"}, {"bias", "0.5"}}, GetParam());
  EXPECT_EQ(Count(words, "Exp2"), 0);
  EXPECT_THAT(Disassemble(words), testing::HasSubstr("OpConstant %float 4\n"));
}

INSTANTIATE_TEST_SUITE_P(Prepared, Variants, testing::Values(Effort::kFull, Effort::kQuick));

TEST(FullEffort, RunsTheAlgebraOnNewCoefficients) {
  EXPECT_THAT(Disassemble(Variant({{"GAIN", "5"}}, Effort::kFull)),
              testing::HasSubstr("OpConstant %float 15\n"));
}

TEST(FullEffort, RunsALoopThatBecomesConstant) {
  const Words input =
      ComputeShader("float s = 0; for (int i = 0; i < N; ++i) s += exp(float(i)); v[0].x = s;",
                    "layout(constant_id = 0) const int N = 1;");
  EXPECT_EQ(Count(FoldValid(input, {.values = {{"N", "9"}}}), "OpLoopMerge"), 0);
}

TEST(QuickEffort, InlinesAndFoldsButLeavesTheAlgebra) {
  const Words input = ComputeShader("v[0] = turn(2.0) * turn(1.0 + 2.0) * v[1] * 3.0 * 5.0;",
                                    "mat4 turn(float k) { return mat4(sin(k)); }");
  const Words quick = FoldVerified(input, {.effort = Effort::kQuick});
  EXPECT_EQ(
      Count(quick, "OpFunctionCall") + Count(quick, "Sin") + Count(quick, "OpMatrixTimesMatrix"),
      0);
  EXPECT_GT(quick.size(), FoldValid(input).size());
}

TEST(BakedArrays, GiveEachLoadItsOwnIndex) {
  const Words input =
      ComputeShader("o[0] = t[a[0] & 1u][a[0] & 1u].x; o[1] = t[a[1] & 1u][a[2] & 1u].x;",
                    "layout(binding = 7) uniform T { uvec4 t[2][2]; };");
  const std::vector<NamedValue> values = {{"t[0]", "[[1,0,0,0],[2,0,0,0]]"}, {"t[1][0].x", "3"}};
  EXPECT_EQ(Compare(input, FoldValid(input, {.values = values}), {.values = values}).verdict,
            Verdict::kSame);
}

}  // namespace
}  // namespace spvfold::test
