// Each flag keeps its promise beside each other flag, in either order.
#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

MATCHER(HasNoGapsInItsIds, "") {
  const size_t bound = std::stoul(arg.substr(arg.find("; Bound: ") + 9));
  size_t defined = 0;
  for (size_t at = 0; (at = arg.find(" = Op", at + 1)) != std::string::npos;) ++defined;
  return defined + 1 == bound;
}

struct Flag {
  std::string text;
  testing::Matcher<std::string> module = testing::_;  // Its disassembly.
  testing::Matcher<std::string> log = testing::_;
};

std::vector<Flag> Flags() {
  const auto absent = [](const char* pattern) { return Not(ContainsRegex(pattern)); };
  return {
      {"--verify --invocations=32", testing::_, HasSubstr("a.spv: verified")},
      {"--set COUNT=5", AllOf(absent("SpecId 0"), absent("OpSpecConstant %int"))},
      {"--values v.json", absent("OpLoad %float")},
      {"--freeze-spec-const", absent("SpecId|OpSpecConstant")},
      {"--set-spec-const-default-value=1:0.75", absent("OpSpecConstant %float 1.5")},
      {"--compact-ids", HasNoGapsInItsIds()},
      {"--strip-debug", absent("OpName|OpSource")},
      {"--remove-unused-interface-variables", absent("OpEntryPoint[^\n]*( %[a-zA-Z0-9_]+){3}\n")},
      {"-O", absent("OpFunctionCall")},
      {"--legalize-hlsl", absent("OpFunctionCall")},
      {"--fold", absent("OpFunctionCall")},
      {"--float-mode=exact"},
      {"--report=json", testing::_, HasSubstr("\"a.spv\"")},
      {"--time-report", testing::_, HasSubstr("fold: ")},
      {"--validate-after-all"},
      {"--skip-validation"},
      {"--target-env=vulkan1.1"},
      {"--preserve-bindings", HasSubstr("Binding 3")},
      {"--preserve-spec-constants"},
      {"--cpu-path=reference"},
      {"-S"},
  };
}

class PairsTest : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    Write("v.json", R"({"pc.gain": 4})");
    Write("a.spv", CompileGlsl(R"(#version 450
      layout(constant_id = 0) const int COUNT = 2;
      layout(constant_id = 1) const float SCALE = 1.5;
      layout(push_constant) uniform Push { float gain; } pc;
      layout(binding = 3) uniform sampler2D unused;
      layout(location = 0) in vec4 tint;
      layout(location = 1) in vec4 never;
      layout(location = 0) out vec4 color;
      float twice(float x) { return x + x; }
      void main() {
        color = tint * pc.gain * SCALE * twice(float(COUNT));
        if (twice(1.0) > 3.0) color += never;
      })",
                               Stage::kFragment));
  }

  void Check(const Flag& first, const Flag& second) const {
    const std::string flags = first.text + " " + second.text;
    const Finished run = Shell("spirv-fold a.spv -o out " + flags);
    ASSERT_THAT(run, FailsWith(0, "")) << flags;
    const bool is_text = first.text == "-S" || second.text == "-S";
    const Words words = is_text ? Assemble(Read("out")) : ReadWords("out");
    EXPECT_EQ(Validate(words, "vulkan1.1"), "") << flags;
    const std::string text =
        is_text ? Read("out") : "; Bound: " + std::to_string(words[3]) + "\n" + Disassemble(words);
    EXPECT_THAT(text, AllOf(first.module, second.module)) << flags;
    EXPECT_THAT(run.err, AllOf(first.log, second.log)) << flags;
  }
};

TEST_F(PairsTest, EachFlagKeepsItsPromise) {
  const std::vector<Flag> flags = Flags();
  for (const Flag& first : flags) {
    for (const Flag& second : flags) Check(first, second);
  }
}

TEST_F(PairsTest, CanonicalIdsAreThoseOfTheFinalModule) {
  if (Shell("spirv-fold a.spv -o out --canonicalize-ids").status == 2) {
    GTEST_SKIP() << "this SPIRV-Tools lacks the pass";
  }
  const Words canonical = ReadWords("out");
  EXPECT_EQ(Disassemble(SpirvOpt(canonical, {"--canonicalize-ids"})), Disassemble(canonical));
}

}  // namespace
}  // namespace spvfold::test
