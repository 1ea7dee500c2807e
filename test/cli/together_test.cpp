// Files that belong together change together, and never at the cost of an input.
#include <map>

#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class TogetherTest : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    std::filesystem::remove(Path("in.spvasm"));
    const std::string head = R"(#version 450
      layout(constant_id = 0) const bool FOG = false;
      layout(binding = 0) uniform U { mat4 a, b; vec4 tint; };
      layout(location = 0) in vec4 x;
      layout(location = 0) out vec4 y;)";
    Write("v.spv", CompileGlsl(head + "void main() { gl_Position = a * b * x; y = FOG ? x : -x; }",
                               Stage::kVertex));
    std::string body = "y = (FOG ? x : x.yxwz) * sin(FOG ? tint : tint.wzyx) + cos(tint);";
    for (int i = 0; i < 300; ++i) body += "y = sin(y) * x;";
    Write("f.spv", CompileGlsl(head + "void main() {" + body + "}", Stage::kFragment));
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(Path("."))) {
      if (entry.is_regular_file()) files[entry.path()] = Read(entry.path());
    }
    return files;
  }

  Finished Untouching(const std::string& command) const {
    const std::map<std::string, std::string> before = Files();
    Finished finished = Shell(command);
    EXPECT_TRUE(Files() == before) << command;
    return finished;
  }
};

// It lets all but the fragment shader through.
constexpr char kSmallFiles[] = "prlimit --fsize=8000 ";

TEST_F(TogetherTest, AFailureToWriteOneFileChangesNone) {
  for (const std::string command :
       {"--link v.spv f.spv --out-dir out", "--link f.spv v.spv --out-dir out --preshader l.h",
        "f.spv -o f.out --preshader p.h",
        "v.spv f.spv --out-dir set --vary 'tint=[[1,2,3,4],[4,3,2,1]]' --manifest m.json"}) {
    ASSERT_EQ(Shell("spirv-fold --set FOG=true " + command).status, 0);
    EXPECT_THAT(Untouching(kSmallFiles + ("spirv-fold --set FOG=false " + command)),
                FailsWith(1, "File too large"));
  }
  EXPECT_THAT(Untouching("spirv-fold f.spv -o no/f.out --preshader p.h"), FailsWith(1, "no/f.out"));
  EXPECT_THAT(Untouching("spirv-fold f.spv -o out --preshader p.h"), FailsWith(1, "directory"));
  EXPECT_THAT(Untouching("spirv-fold f.spv -o /dev/full --preshader p.h"), FailsWith(1, "space"));
}

TEST_F(TogetherTest, NoInputIsOverwritten) {
  Write("list", "f.spv\n");
  Write("flags.h", "--strip-debug\n");
  Write("values", "{}");
  ASSERT_EQ(Shell("mkdir d && cp v.spv d/g.spv && ln -s ../v.spv d/f.spv").status, 0);
  for (const std::string command :
       {"@list --out-dir out --manifest list", "@list -o ./list",
        "-Oconfig=flags.h f.spv -o flags.h",
        "-Oconfig=flags.h f.spv -o out.spv --preshader flags.h",
        "f.spv --values values -o d/../values", "f.spv v.spv --out-dir d",
        "f.spv -o out.spv --preshader f.spv"})
    EXPECT_THAT(Untouching("spirv-fold " + command), FailsWith(2, "would be written over"));
}

TEST_F(TogetherTest, ASecondRunInPlaceChangesNothing) {
  const std::string split =
      "spirv-fold f.spv v.spv --out-dir . --preshader p.h --fold --strip-debug";
  const std::string varied = "spirv-fold . --out-dir . --vary 'FOG=[false,true]' --manifest m.json";
  ASSERT_EQ(Shell(varied).status, 0);
  EXPECT_EQ(Untouching(varied).status, 0);
  ASSERT_THAT(Shell(split), SucceedsQuietly());
  EXPECT_THAT(Untouching(split), FailsWith(0, "f.spv: left unchanged: it already reads"));
  EXPECT_THAT(Untouching("spirv-fold --link v.spv f.spv --out-dir . --preshader v.pre.h"),
              FailsWith(1, "it already reads the preshader v.pre.h"));
}

TEST_F(TogetherTest, APreshaderIsToldByItsMark) {
  ASSERT_EQ(Shell("mkdir d && cp v.spv d/f.pre.spv && cp f.spv d && spirv-fold f.spv -o /dev/null "
                  "--preshader d/a.spv --preshader d/b.spvasm")
                .status,
            0);
  ASSERT_THAT(Shell("spirv-fold d --out-dir out"), SucceedsQuietly());
  EXPECT_THAT(List("out"), testing::ElementsAre("f.pre.spv", "f.spv"));
  EXPECT_THAT(Untouching("spirv-fold d --out-dir d --preshader p.spv"),
              FailsWith(2, "d/f.pre.spv"));
}

TEST_F(TogetherTest, StagesFoldedApartGetBindingsOfTheirOwn) {
  ASSERT_THAT(Shell("spirv-fold v.spv f.spv --out-dir out --preshader p.h"), SucceedsQuietly());
  EXPECT_THAT(Read("out/v.pre.h"), HasSubstr("v_pre_BINDING 240u"));
  EXPECT_THAT(Read("out/f.pre.h"), HasSubstr("f_pre_BINDING 244u"));
  const std::string named =
      "spirv-fold v.spv f.spv --out-dir out --preshader p.h --preshader-binding 1.0";
  EXPECT_THAT(Shell(named), FailsWith(0, "v.spv and f.spv each get results of their own at 1.0"));
  EXPECT_THAT(Shell(named + " --link"), SucceedsQuietly());
}

TEST_F(TogetherTest, TheBlockDoesNotFollowAnArrayOfVariableLength) {
  Write("f.spv", CompileGlsl(R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform U { int i; float t; };
    layout(binding = 1) uniform sampler2D textures[];
    layout(location = 0) out vec4 y;
    void main() { y = texture(textures[i], gl_FragCoord.xy) * sin(t); })",
                             Stage::kFragment));
  ASSERT_THAT(Shell("spirv-fold f.spv -o out.spv --preshader p.h"), SucceedsQuietly());
  EXPECT_THAT(Read("p.h"), HasSubstr("p_SET 1u"));
}

TEST_F(TogetherTest, NamesInOtherScriptsStayApart) {
  ASSERT_THAT(Shell("cp f.spv 天空.spv && cp f.spv 地面.spv && "
                    "spirv-fold 天空.spv 地面.spv --out-dir out --embed out/all.h --preshader p.h"),
              SucceedsQuietly());
  EXPECT_THAT(Read("out/all.h"), HasSubstr("xe5xa4xa9xe7xa9xba_spv_find"));
  EXPECT_THAT(Shell("cat out/*.h | " SPVFOLD_CC " -fsyntax-only -xc -"), SucceedsQuietly());
}

TEST_F(TogetherTest, TheNameOfAssemblyGetsAssembly) {
  ASSERT_THAT(Shell("spirv-fold in.spv -o out.spvasm"), SucceedsQuietly());
  EXPECT_THAT(Read("out.spvasm"), StartsWith("; SPIR-V"));
}

TEST_F(TogetherTest, AnArrayOfCIsHexadecimalText) {
  ASSERT_EQ(
      Shell(SPVFOLD_GLSLANG " -V --vn code " SPVFOLD_EXAMPLES_DIR "/rotate.vert -o words.h").status,
      0);
  EXPECT_THAT(Shell("spirv-fold words.h -o -").out, StartsWith("\x03\x02\x23\x07"));
  std::string array = "unsigned char in_spv[] = { /* {1} */";
  for (const unsigned char byte : Read("in.spv")) {
    array += std::string(array.ends_with("*/") ? "\n  0x" : ", 0x") +
             "0123456789abcdef"[byte >> 4] + "0123456789abcdef"[byte & 15];
  }
  array += "\n};\nunsigned int in_spv_len = 123;\n";
  Write("bytes.h", array);
  EXPECT_EQ(Shell("spirv-fold bytes.h -o -").out, Expected());
  Write("two.h", array + array);
  EXPECT_THAT(Shell("spirv-fold two.h -o -"), FailsWith(1, "expected one module, as `glslang -x`"));
}

}  // namespace
}  // namespace spvfold::test
