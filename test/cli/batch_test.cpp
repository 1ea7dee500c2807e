#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

using BatchTest = ProgramTest;

TEST_F(BatchTest, ThreadsDoNotChangeTheResults) {
  for (int i = 0; i < 40; ++i) Write("many/" + std::to_string(i) + ".spv", Read("in.spv"));
  for (const std::string threads : {"-j 1", "-j8", ""}) {
    ASSERT_THAT(Shell("rm -rf out; spirv-fold --out-dir out/new many/* " + threads),
                SucceedsQuietly());
    ASSERT_EQ(List("out/new"), List("many"));
    for (const std::string& name : List("many")) EXPECT_EQ(Read("out/new/" + name), Expected());
  }
}

TEST_F(BatchTest, ABadFileDoesNotStopTheOthers) {
  Write("empty.spv", "");
  Write("last.spv", Read("in.spv"));
  const Finished run = Shell("spirv-fold -j 4 --out-dir out empty.spv in.spv none.spv last.spv");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.err,
            "spirv-fold: error: empty.spv: the file is empty\n"
            "spirv-fold: error: none.spv: No such file or directory\n"
            "spirv-fold: error: 2 of 4 modules were not written\n");
  EXPECT_THAT(List("out"), ElementsAre("in.spv", "last.spv"));
}

TEST_F(BatchTest, TwoInputsWithOneNameAreRefusedBeforeAnyWrite) {
  Write("other/in.spv", Read("in.spv"));
  EXPECT_THAT(Shell("spirv-fold --out-dir out in.spv other/in.spv"),
              FailsWith(2, "in.spv and other/in.spv would both be written to out/in.spv"));
  EXPECT_THAT(Shell("spirv-fold --out-dir out in.spv in.spvasm"), FailsWith(2, "would both"));
  EXPECT_THAT(List(), ElementsAre("in.spv", "in.spvasm", "other"));
}

TEST_F(BatchTest, ExtensionsFollowTheFormat) {
  Write("a b.bin", Read("in.spv"));
  ASSERT_THAT(Shell("spirv-fold --out-dir out in.spvasm 'a b.bin' &&"
                    "spirv-fold --out-dir out -S in.spv 'a b.bin'"),
              SucceedsQuietly());
  EXPECT_THAT(List("out"), ElementsAre("a b.bin", "a b.bin.spvasm", "in.spv", "in.spvasm"));
}

TEST_F(BatchTest, RunsStockPassesOnEveryModule) {
  for (int i = 0; i < 8; ++i) Write("many/" + std::to_string(i), Read("in.spv"));
  ASSERT_THAT(Shell("spirv-fold -j 4 --strip-debug --out-dir out many/*"), SucceedsQuietly());
  const std::string expected = Shell("spirv-fold --strip-debug in.spv -o -").out;
  for (const std::string& name : List("many")) EXPECT_EQ(Read("out/" + name), expected);
}

TEST_F(BatchTest, ShowsProgressOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  Write("second.spv", Read("in.spv"));
  EXPECT_EQ(Shell("spirv-fold --out-dir out *.spv 2> " + std::string(ptsname(terminal))).status, 0);
  std::string shown;
  for (char letter = 0; read(terminal, &letter, 1) == 1;) shown += letter;
  close(terminal);
  EXPECT_THAT(shown, AllOf(HasSubstr("folded 1/2"), EndsWith("\r          \r")));
}

}  // namespace
}  // namespace spvfold::test
