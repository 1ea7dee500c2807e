#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// a.spv has COUNT, SCALE and pc.gain; b.spv has pc.bias.
class ValuesTest : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    Write("a.spv", CompileGlsl(R"(#version 450
      layout(constant_id = 0) const int COUNT = 2;
      layout(constant_id = 1) const float SCALE = 10;
      layout(push_constant) uniform Push { vec2 gain; } pc;
      layout(binding = 0) buffer Data { float d; };
      void main() { d = pc.gain.y * COUNT * SCALE; })"));
    Write("b.spv", CompileGlsl(R"(#version 450
      layout(push_constant) uniform Push { float bias; } pc;
      layout(binding = 0) buffer Data { float d; };
      void main() { d = pc.bias; })"));
  }

  std::string Baked(const std::string& flags) const {
    const Finished run = Shell("spirv-fold --validate-after-all -S -o - " + flags + " a.spv");
    EXPECT_THAT(run, SucceedsQuietly());
    return run.out;
  }
};

TEST_F(ValuesTest, SetOverridesFilesAndFreezingTakesTheRest) {
  Write("v.json", R"({"COUNT": 5, "pc.gain": [0, 7]})");
  EXPECT_THAT(Baked("--set COUNT=3 --values v.json --freeze-spec-const"), HasSubstr("%float_210"));
  EXPECT_THAT(Baked("--set 'pc.gain=[1, 4]' --set=1=0.5"), HasSubstr("%COUNT SpecId 0"));
}

TEST_F(ValuesTest, Utf16File) {
  std::string bytes = "\xff\xfe";
  for (const char letter : std::string("{\"COUNT\": 5}\r\n")) bytes += {letter, '\0'};
  Write("v.json", bytes);
  EXPECT_EQ(Baked("--values v.json"), Baked("--set COUNT=5"));
}

TEST_F(ValuesTest, StockPassesComeAfterTheValuesAndAroundTheFreezing) {
  EXPECT_THAT(Baked("--strip-debug --set pc.gain.y=3 --set-spec-const-default-value 0:4 "
                    "--freeze-spec-const -O"),
              AllOf(HasSubstr("%float_120"), Not(HasSubstr("Spec"))));
}

TEST_F(ValuesTest, MistakesWriteNothing) {
  Write("v.json", "{\n  \"COUNT\": 1.5\n}");
  EXPECT_THAT(Shell("spirv-fold a.spv -o out --values v.json"),
              FailsWith(1, "a.spv: v.json: line 2: `COUNT` has type int"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out --values none.json"), FailsWith(1, "none.json"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out --set CONT=1"), FailsWith(1, "did you mean `COUNT`"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out --set COUNT"), FailsWith(2, "NAME=VALUE"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out --report=xml"), FailsWith(2, "text and json"));
  EXPECT_THAT(List(), Not(testing::Contains("out")));
}

TEST_F(ValuesTest, InABatchANameNeedsOnlyOneModule) {
  const std::string batch = "spirv-fold -S --out-dir out a.spv b.spv in.spv ";
  EXPECT_THAT(Shell(batch + R"(--set COUNT=1 --set 'pc={"bias": 9, "gains": [1, 2]}')"),
              FailsWith(1, "unknown name `pc.gains`; did you mean `pc.gain`"));
  EXPECT_THAT(Shell(batch + "--set COUNT=1.5 --set typo=1"), FailsWith(1, "unknown name `typo`"));
  EXPECT_THAT(List(), Not(testing::Contains("out")));
  EXPECT_THAT(Shell(batch + R"(--set COUNT=1 --set 'pc={"bias": 9, "gain": [1, 2]}')"),
              SucceedsQuietly());
  EXPECT_THAT(Read("out/b.spvasm"), HasSubstr("%float_9"));
}

TEST_F(ValuesTest, ListsConstants) {
  const Finished run = Shell("spirv-fold --list-constants a.spv");
  EXPECT_THAT(run, SucceedsQuietly());
  EXPECT_THAT(run.out, AllOf(ContainsRegex("COUNT +0 +specialization +int +2\n"),
                             ContainsRegex("pc.gain +push.0 +push-constant +vec2 +-\n")));
}

TEST_F(ValuesTest, ReportGoesToStandardErrorWithALineForEachModule) {
  const Finished text = Shell("spirv-fold --report a.spv -o out");
  EXPECT_THAT(text, FailsWith(0, "depends on"));
  EXPECT_EQ(text.out, "");
  EXPECT_THAT(Shell("spirv-fold --report=json --out-dir dir a.spv b.spv").err,
              testing::MatchesRegex("[{][^\n]*\"a.spv\"[^\n]*\n[{][^\n]*\"b.spv\"[^\n]*\n"
                                    "spirv-fold: in all: .* of 2\n.*"));
}

}  // namespace
}  // namespace spvfold::test
