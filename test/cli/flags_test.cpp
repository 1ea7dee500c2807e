// Our own flags, and standing in for spirv-opt.
#include <algorithm>
#include <map>
#include <sstream>

#include "cli/program.h"
#include "spvfold/spvfold.h"
#include "verify/batch_kernels.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using FlagsTest = ProgramTest;

TEST_F(FlagsTest, HelpFitsOnTwoScreens) {
  const Finished run = Shell("spirv-fold --help");
  EXPECT_THAT(run, SucceedsQuietly());
  EXPECT_THAT(run.out, AllOf(HasSubstr("--out-dir DIR"), HasSubstr("--float-mode")));
  EXPECT_LE(std::count(run.out.begin(), run.out.end(), '\n'), 80);
  EXPECT_EQ(Shell("spirv-fold -h").out, run.out);
}

TEST_F(FlagsTest, VersionNamesSpirvToolsToo) {
  EXPECT_THAT(Shell("spirv-fold --version").out,
              AllOf(StartsWith("spirv-fold "), HasSubstr("SPIRV-Tools")));
}

TEST_F(FlagsTest, AShortFlagTakesItsValueAfterAnEqualsSignToo) {
  EXPECT_THAT(Shell("spirv-fold in.spv -j=2 -o=out.spv"), SucceedsQuietly());
  EXPECT_THAT(List(), testing::Contains("out.spv"));
}

TEST_F(FlagsTest, BadUsageSaysWhatToDo) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "no input"},
      {"in.spv", "-o FILE"},
      {"in.spv -o", "-o"},
      {"in.spv -o a -o b", "-o"},
      {"in.spv in.spvasm -o out", "use --out-dir"},
      {"in.spv -o a --out-dir b", "not both"},
      {"--list-constants in.spv -o a", "only prints"},
      {"--out-dir out", "at least one input"},
      {"--out-dir out -", "standard input"},
      {"--out-dir out -j 0 in.spv", "-j"},
      {"in.spv -o out --strip-debgu", "did you mean --strip-debug?"},
      {"in.spv -o out --skip-valid", "did you mean --skip-validation?"},
      {"in.spv -o out -fold", "did you mean --fold?"},
      {"in.spv -o out --loop-fission=x", "positive integer"},
      {"in.spv -o out --float-mode=fast", "module,exact"},
      {"in.spv -o out --target-env=vulkan1.25", "vulkan1.25"},
      {"in.spv -o out --max-id-bound=7", "--max-id-bound"},
      {"in.spv -o out --cpu-path=abacus", "it has auto, reference"},
      {"in.spv -o out -Oconfig=none.cfg", "none.cfg: No such file"},
  };
  for (const auto& [arguments, message] : cases) {
    EXPECT_THAT(Shell("spirv-fold " + arguments), FailsWith(2, message)) << arguments;
  }
  EXPECT_THAT(List(), testing::ElementsAre("in.spv", "in.spvasm"));
}

TEST_F(FlagsTest, TwoDashesEndTheFlags) {
  Write("-O", Read("in.spv"));
  EXPECT_EQ(Shell("spirv-fold -o - -- -O").out, Expected());
}

TEST_F(FlagsTest, EveryCpuPathGivesTheSameBytes) {
  for (const std::string& path : verify::PathNames()) {
    EXPECT_EQ(Shell("spirv-fold in.spv -o - --cpu-path=" + path).out, Expected()) << path;
  }
}

// Adding zero turns -0 into +0.
TEST_F(FlagsTest, ExactModeKeepsWhatWouldChangeBits) {
  Write("add.spv", CompileGlsl(R"(#version 450
    layout(binding = 0) buffer Data { float x; float y; };
    void main() { y = x + 0.0; })"));
  EXPECT_THAT(Shell("spirv-fold add.spv -S -o -").out,
              AllOf(HasSubstr("OpStore"), Not(HasSubstr("OpFAdd"))));
  EXPECT_THAT(Shell("spirv-fold add.spv -S -o - --float-mode=exact").out, HasSubstr("OpFAdd"));
}

TEST_F(FlagsTest, ListedRulesCanBeDisabled) {
  const std::string listing = "\n" + Shell("spirv-fold --list-rules").out;
  std::string flags;
  for (const RuleInfo& rule : ListRules()) {
    EXPECT_THAT(listing, HasSubstr("\n" + rule.name + " "));
    flags += " --disable-rule " + rule.name;
  }
  EXPECT_THAT(Shell("spirv-fold" + flags + " in.spv -S -o -").out, HasSubstr(" Cos "));

  const std::string name = ListRules().front().name;
  EXPECT_THAT(Shell("spirv-fold in.spv -o - --disable-rule=" + name + "_"),
              FailsWith(2, "did you mean " + name + "?"));
}

class StockTest : public ProgramTest {
 protected:
  Words Run(const std::string& flags) const {
    EXPECT_THAT(Shell("spirv-fold in.spv -o out.spv " + flags), SucceedsQuietly()) << flags;
    return ReadWords("out.spv");
  }
};

TEST_F(StockTest, FoldingComesLastUnlessPlaced) {
  const Words in = ReadWords("in.spv");
  for (const std::string recipe : {"-O", "-Os", "--legalize-hlsl"}) {
    EXPECT_EQ(Run(recipe), Fold(SpirvOpt(in, {recipe})).words) << recipe;
    EXPECT_EQ(Run("--fold " + recipe), SpirvOpt(Fold(in).words, {recipe})) << recipe;
  }
  EXPECT_EQ(
      Run("--merge-return --fold --strip-debug --validate-after-all --compact-ids"),
      SpirvOpt(Fold(SpirvOpt(in, {"--merge-return"})).words, {"--strip-debug", "--compact-ids"}));
}

TEST_F(StockTest, APassTakesItsArgumentInEitherForm) {
  Write("in.spv", CompileGlsl(R"(#version 450
    layout(constant_id = 7) const int kCount = 1;
    layout(binding = 0) buffer Data { int x; };
    void main() { x = kCount; })"));
  for (const std::string separator : {"=", " "}) {
    EXPECT_THAT(Disassemble(Run("--set-spec-const-default-value" + separator + "'7:42 8:1'")),
                HasSubstr("OpSpecConstant %int 42"));
  }
}

TEST_F(StockTest, AConfigFileStandsForItsFlags) {
  Write("my flags.cfg",
        "\xEF\xBB\xBF# Recipe\r\n--fold\t--strip-debug \r\n\r\n  --compact-ids # x");
  EXPECT_EQ(Run("--merge-return '-Oconfig=my flags.cfg'"),
            Run("--merge-return --fold --strip-debug --compact-ids"));
  Write("loop.cfg", "-Oconfig=loop.cfg");
  EXPECT_THAT(Shell("spirv-fold -Oconfig=loop.cfg in.spv -o -"), FailsWith(2, "nested"));
}

TEST_F(StockTest, PreserveOptionsReachThePasses) {
  Write("in.spv", CompileGlsl(R"(#version 450
    layout(constant_id = 7) const int kUnused = 1;
    layout(binding = 3) uniform sampler2D unused;
    void main() {})"));
  EXPECT_THAT(Disassemble(Run("-O")), AllOf(Not(HasSubstr("Binding 3")), Not(HasSubstr("SpecId"))));
  EXPECT_THAT(Disassemble(Run("-O --preserve-bindings")), HasSubstr("Binding 3"));
  EXPECT_THAT(Disassemble(Run("-O --preserve-spec-constants")), HasSubstr("SpecId 7"));
}

TEST_F(StockTest, LayoutOptionsReachTheValidator) {
  Write("in.spv", CompileGlsl(R"(#version 450
    #extension GL_EXT_scalar_block_layout : require
    layout(scalar, binding = 0) buffer Data { vec3 a; vec3 b; };
    void main() { a = b; })"));
  const std::string command = "spirv-fold --target-env=vulkan1.1 in.spv -o out.spv";
  EXPECT_THAT(Shell(command), FailsWith(1, "layout"));
  EXPECT_THAT(Shell(command + " --skip-block-layout"), SucceedsQuietly());
  EXPECT_THAT(Shell(command + " --scalar-block-layout -O --validate-after-all"), SucceedsQuietly());
  EXPECT_THAT(Shell(command + " --skip-validation --validate-after-all"),
              FailsWith(1, "invalid after folding"));
}

TEST_F(StockTest, PrintAllAndTimeReportCoverFolding) {
  EXPECT_THAT(Shell("spirv-fold --strip-debug --print-all --time-report in.spv -o out.spv").err,
              AllOf(HasSubstr("; IR before pass strip-debug"), HasSubstr("; IR before pass fold"),
                    HasSubstr("\nfold: ")));
}

TEST_F(StockTest, TakesEveryFlagThatSpirvOptLists) {
  const std::map<std::string, std::string> arguments = {
      {"-Oconfig", "=/dev/null"},
      {"--convert-to-sampled-image", "=0:1"},
      {"--loop-fission", " 10"},
      {"--loop-fusion", " 10"},
      {"--loop-peeling-threshold", " 10"},
      {"--loop-unroll-partial", " 2"},
      {"--max-id-bound", "=5000000"},
      {"--modify-maximal-reconvergence", "=remove"},
      {"--set-spec-const-default-value", " 1:2"},
      {"--struct-packing", "=Block:std140"},
      {"--switch-descriptorset", "=0:1"},
      {"--target-env", "=vulkan1.2"},
  };
  std::istringstream flags(
      Shell("'" SPVFOLD_SPIRV_OPT "' --help | grep -oE '^  -[-A-Za-z0-9]+'").out);
  int count = 0;
  for (std::string flag; flags >> flag; ++count) {
    if (flag.size() > 4) {
      EXPECT_THAT(Shell("spirv-fold " + flag + "_"), FailsWith(2, "did you mean " + flag));
    }
    if (arguments.contains(flag)) flag += arguments.at(flag);
    const std::string rest = " " + flag + " in.spv -o out.spv";
    // Left to itself, spirv-opt also writes an invalid result.
    EXPECT_EQ(Shell("spirv-fold" + rest).status,
              Shell("'" SPVFOLD_SPIRV_OPT "' --validate-after-all" + rest).status)
        << flag;
  }
  EXPECT_GT(count, 70);
}

}  // namespace
}  // namespace spvfold::test
