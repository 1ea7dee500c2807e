// What the program reads, what it refuses, and that it never harms an output.
#include <csignal>

#include "cli/program.h"

namespace spvfold::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string Replaced(const std::string& text, char from, std::string_view to) {
  std::string result;
  for (const char letter : text) letter == from ? result += to : result += letter;
  return result;
}

std::string Utf16(const std::string& ascii, bool big_endian) {
  std::string result = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : ascii) {
    result += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  }
  return result;
}

class InputTest : public ProgramTest {
 protected:
  std::string FoldOf(std::string_view bytes) const {
    Write("case", bytes);
    const Finished run = Shell("spirv-fold case -o -");
    EXPECT_THAT(run, SucceedsQuietly());
    return run.out;
  }

  void ExpectRefused(std::string_view bytes, const std::string& cause) const {
    Write("bad.spv", bytes);
    Write("out.spv", "old");
    for (const std::string flags : {"", "--skip-validation", "--skip-validation -O"}) {
      EXPECT_THAT(Shell("spirv-fold bad.spv -o out.spv " + flags),
                  AllOf(FailsWith(1, "error: bad.spv: "), FailsWith(1, cause)))
          << bytes.size() << " bytes with " << flags;
    }
    EXPECT_EQ(Read("out.spv"), "old");
  }
};

TEST_F(InputTest, FoldsTheExample) {
  ASSERT_THAT(Shell("spirv-fold in.spv -o out.spv"), SucceedsQuietly());
  EXPECT_EQ(Validate(ReadWords("out.spv"), "vulkan1.0"), "");
  EXPECT_THAT(Disassemble(ReadWords("out.spv")),
              AllOf(HasSubstr("1.732"), Not(HasSubstr("OpMatrixTimesMatrix")),
                    Not(HasSubstr("OpExtInst ")), Not(HasSubstr("OpFunctionCall"))));
}

TEST_F(InputTest, TakesEitherByteOrder) {
  Words words = ReadWords("in.spv");
  for (uint32_t& word : words) word = __builtin_bswap32(word);
  Write("swapped.spv", words);
  EXPECT_EQ(FoldOf(Read("swapped.spv")), Expected());
}

TEST_F(InputTest, TakesAssemblyAsEditorsSaveIt) {
  const std::string text = Read("in.spvasm");
  EXPECT_EQ(FoldOf(text), Expected());
  EXPECT_EQ(FoldOf("\xEF\xBB\xBF" + text), Expected());
  EXPECT_EQ(FoldOf("\n\t \n" + text + "\n\n"), Expected());
  EXPECT_EQ(FoldOf(Replaced(text, '\n', "\r\n")), Expected());
  EXPECT_EQ(FoldOf(Replaced(text, '\n', "\r")), Expected());
  EXPECT_EQ(FoldOf(Utf16(Replaced(text, '\n', "\r\n"), false)), Expected());
  EXPECT_EQ(FoldOf(Utf16(text, true)), Expected());
}

TEST_F(InputTest, AssemblyWithoutAVersionCommentFollowsTheEnvironment) {
  const std::string command = "grep -v '^;' in.spvasm | spirv-fold -S -o -";
  EXPECT_THAT(Shell(command).out, HasSubstr("; Version: 1.6"));
  EXPECT_THAT(Shell(command + " --target-env=vulkan1.1").out, HasSubstr("; Version: 1.3"));
}

TEST_F(InputTest, ReadsPipes) {
  EXPECT_EQ(Shell("cat in.spv | spirv-fold - -o -").out, Expected());
  EXPECT_EQ(Shell("cat in.spvasm | spirv-fold -o -").out, Expected());
  // Longer than the first buffer.
  EXPECT_EQ(Shell("{ cat in.spvasm; yes '; note' | head -n 50000; } | spirv-fold -o -").out,
            Expected());
  EXPECT_THAT(Shell("spirv-fold - -o -"), FailsWith(1, "standard input: the file is empty"));
}

TEST_F(InputTest, NamesWhatCannotBeRead) {
  EXPECT_THAT(Shell("spirv-fold none.spv -o out.spv"), FailsWith(1, "none.spv: No such file"));
  EXPECT_THAT(Shell("mkdir d; spirv-fold d -o out.spv"), FailsWith(1, "d: Is a directory"));
}

TEST_F(InputTest, RefusesWhatIsNotAModule) {
  ExpectRefused("", "empty");
  ExpectRefused("; only a comment\n", "no instructions");
  ExpectRefused(std::string(64, '\0'), "magic number");
  ExpectRefused("Dear reader,\n", "neither a SPIR-V binary nor assembly");
  ExpectRefused("\n$ spirv-dis\n" + Read("in.spvasm"), "line 2 does not start with an instruction");
  ExpectRefused("\x1b[1;30m" + Read("in.spvasm"), "--no-color");
  ExpectRefused("// A shader.\n#version 450\nvoid main() {}\n", "through a compiler first");
  ExpectRefused("float4 main() : SV_Target { return 1; }", "through a compiler first");
  ExpectRefused("OpCapability Shader\r\n\r\nOpCapability Shadr\r\n", "line 3: ");
  ExpectRefused(std::string("\xFF\xFEO\0\0\xD8p\0", 8), "UTF-16");
}

TEST_F(InputTest, RefusesEveryTruncation) {
  const std::string whole = Read("in.spv");
  for (size_t size = 1; size < whole.size(); ++size) {
    Write("cut/" + std::to_string(size), whole.substr(0, size));
  }
  for (const std::string flags : {"", "--skip-validation", "--skip-validation -O"}) {
    EXPECT_EQ(Shell("spirv-fold --out-dir out cut/* " + flags).status, 1) << flags;
    EXPECT_THAT(List("out"), ElementsAre()) << flags;
  }
  ExpectRefused(whole.substr(0, 3), "truncated");
  ExpectRefused(whole.substr(0, whole.size() - 2), "truncated");
  ExpectRefused(whole.substr(0, whole.size() - 4), "truncated");
}

TEST_F(InputTest, RefusesGarbageAtTheEnd) {
  const std::string whole = Read("in.spv");
  for (const std::string& garbage :
       {std::string("\n"), std::string("junk"), std::string(8, '\0'), std::string(4, '\xFF'),
        std::string("\xFF\xEE\x01\x00", 4), whole}) {
    ExpectRefused(whole + garbage, "garbage");
  }
}

TEST_F(InputTest, ValidationCanBeSkipped) {
  // Vulkan has no OpenGL-style origin, but the module is well-formed.
  Write("origin.spvasm", R"(OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main"
    OpExecutionMode %main OriginLowerLeft
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %entry = OpLabel
    OpReturn
    OpFunctionEnd)");
  const std::string command = "spirv-fold origin.spvasm -o out.spv --target-env=vulkan1.2";
  EXPECT_THAT(Shell(command), AllOf(FailsWith(1, "OriginLowerLeft"), FailsWith(1, "SPIRV-Tools "),
                                    FailsWith(1, "too old"), FailsWith(1, "--skip-validation")));
  EXPECT_THAT(Shell(command + " --skip-validation"), SucceedsQuietly());
}

TEST_F(InputTest, RefusesWhatIsOverTheSizeLimit) {
  Write("huge.spv", Read("in.spv"));
  fs::resize_file(Path("huge.spv"), (256 << 20) + 4);
  EXPECT_THAT(Shell("spirv-fold huge.spv -o out.spv"), FailsWith(1, "limit of 256 MB"));
  EXPECT_THAT(Shell("yes | spirv-fold - -o out.spv"), FailsWith(1, "limit of 256 MB"));
}

using OutputTest = ProgramTest;

TEST_F(OutputTest, MayBeTheInput) {
  const std::string expected = Expected();
  ASSERT_THAT(Shell("spirv-fold in.spv -o in.spv"), SucceedsQuietly());
  EXPECT_EQ(Read("in.spv"), expected);
}

// With the signal ignored, a write past the size limit fails as it does on a full disk.
TEST_F(OutputTest, AFullDiskLeavesTheOldFile) {
  const std::string old = Read("in.spvasm");
  EXPECT_THAT(Shell("trap '' XFSZ; ulimit -f 1; spirv-fold in.spvasm -S -o in.spvasm"),
              FailsWith(1, "cannot write in.spvasm: File too large"));
  EXPECT_EQ(Read("in.spvasm"), old);
  EXPECT_THAT(List(), ElementsAre("in.spv", "in.spvasm"));
}

TEST_F(OutputTest, NamesWhatCannotBeWritten) {
  EXPECT_THAT(Shell("spirv-fold in.spv -o no/out.spv"), FailsWith(1, "no/out.spv: No such file"));
  EXPECT_THAT(Shell("spirv-fold in.spv -o ."), FailsWith(1, "Is a directory"));
  EXPECT_THAT(Shell("spirv-fold in.spv -o - > /dev/full"),
              FailsWith(1, "standard output: No space left"));
}

TEST_F(OutputTest, KeepsLinksAndPermissions) {
  Write("dir/real.spv", "old");
  ASSERT_THAT(Shell("chmod 640 dir/real.spv; ln -s real.spv dir/link; ln -s new.spv dir/dangling;"
                    "spirv-fold in.spv -o dir/link && spirv-fold in.spv -o dir/dangling"),
              SucceedsQuietly());
  EXPECT_EQ(Read("dir/real.spv"), Expected());
  EXPECT_EQ(Read("dir/new.spv"), Expected());
  EXPECT_TRUE(fs::is_symlink(Path("dir/link")));
  EXPECT_EQ(fs::status(Path("dir/real.spv")).permissions(), static_cast<fs::perms>(0640));
}

TEST_F(OutputTest, WritesIntoPipesAndDevices) {
  EXPECT_EQ(Shell("mkfifo fifo; spirv-fold in.spv -o fifo & cat fifo").out, Expected());
  EXPECT_EQ(Shell("printf x; spirv-fold in.spv -o /dev/stdout").out, "x" + Expected());
}

TEST_F(OutputTest, AnUnchangedResultStillMovesTheTimeStamp) {
  Write("out.spv", Expected());
  const fs::file_time_type old = fs::last_write_time(Path("out.spv")) - std::chrono::hours(1);
  fs::last_write_time(Path("out.spv"), old);
  ASSERT_THAT(Shell("spirv-fold in.spv -o out.spv"), SucceedsQuietly());
  EXPECT_GT(fs::last_write_time(Path("out.spv")), old);
}

TEST_F(OutputTest, ReplacesAnotherFileOfTheSameSize) {
  Write("out.spv", std::string(Expected().size(), 'x'));
  ASSERT_THAT(Shell("spirv-fold in.spv -o out.spv"), SucceedsQuietly());
  EXPECT_EQ(Read("out.spv"), Expected());
}

}  // namespace
}  // namespace spvfold::test
