// Stock passes on modules with full debug information.
#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class DebugInfoTest : public ProgramTest {
 protected:
  std::string Result(const std::string& flags) const {
    const Finished run = Shell("spirv-fold a.spv -o out.spv " + flags);
    EXPECT_THAT(run, SucceedsQuietly()) << flags;
    if (run.status != 0) return "";
    EXPECT_EQ(Validate(ReadWords("out.spv")), "") << flags;
    return Disassemble(ReadWords("out.spv"));
  }

  // Whether the installed glslang gave a valid a.spv.
  bool Compile(const std::string& flags, const std::string& statement) const {
    Write("a.frag", R"(#version 450
      #extension GL_EXT_debug_printf : enable
      layout(location = 0) in vec4 tint;
      layout(location = 0) out vec4 color;
      float shade(float x) { if (x < 0.0) return 0.0; return x * x; }
      void main() { float gain = shade(tint.x); color = tint * gain; )" +
                        statement + " }\n");
    return Shell("'" SPVFOLD_GLSLANG "' -V a.frag -o a.spv " + flags).status == 0 &&
           Validate(ReadWords("a.spv")).empty();
  }
};

const auto kStripped = Not(ContainsRegex("DebugInfo|OpName|OpLine|OpSource|a[.]frag"));

TEST_F(DebugInfoTest, StripDebugRemovesWhatGlslangWrites) {
  for (const std::string style : {"-g", "-gV", "-gVS", "-gVS --target-env vulkan1.3"}) {
    if (!Compile(style, "")) GTEST_SKIP() << "glslang gives no valid module for " << style;
    for (const std::string flags : {"--strip-debug", "--strip-debug -O", "-O --strip-debug",
                                    "--fold --strip-debug --strip-debug"}) {
      EXPECT_THAT(Result(flags),
                  AllOf(kStripped, Not(ContainsRegex("OpString|OpExtension")), HasSubstr("OpFMul")))
          << style << " " << flags;
    }
  }
}

TEST_F(DebugInfoTest, StripDebugKeepsPrintf) {
  for (const std::string style : {"", "--target-env vulkan1.3", "-gVS"}) {
    if (!Compile(style, R"(debugPrintfEXT("gain %f", gain);)")) {
      GTEST_SKIP() << "glslang gives no valid module for " << style;
    }
    for (const std::string flags : {"--strip-debug", "-O --strip-debug"}) {
      EXPECT_THAT(Result(flags),
                  AllOf(kStripped, HasSubstr("OpString \"gain %f\""), HasSubstr("OpExtInst %void")))
          << style << " " << flags;
    }
  }
}

TEST_F(DebugInfoTest, StripNonSemanticRemovesItToo) {
  if (!Compile("-gVS", "")) GTEST_SKIP() << "glslang gives no valid module";
  EXPECT_THAT(Result("--strip-nonsemantic"), Not(HasSubstr("NonSemantic")));
}

// SPIR-V 1.6 needs no extension for non-semantic sets.
TEST_F(DebugInfoTest, StripDebugRemovesOpenClDebugInfoAndWhatRefersToIt) {
  Write("a.spv", Assemble(R"(
    OpCapability Shader
    %debug = OpExtInstImport "OpenCL.DebugInfo.100"
    %notes = OpExtInstImport "NonSemantic.Notes"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %file = OpString "a.frag"
    %name = OpString "main"
    %text = OpString "a note"
    OpName %source "source"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %source = OpExtInst %void %debug DebugSource %file
    %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %source HLSL
    %type = OpExtInst %void %debug DebugTypeFunction FlagIsPublic %void
    %about = OpExtInst %void %debug DebugFunction %name %type %source 1 1 %unit %name FlagIsPublic 1 %main
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %scope = OpExtInst %void %debug DebugScope %about
    OpLine %file 1 1
    %gone = OpExtInst %void %notes 1 %unit
    %kept = OpExtInst %void %notes 2 %text
    OpReturn
    OpFunctionEnd)",
                          "spv1.6"));
  EXPECT_THAT(Shell("spirv-fold --strip-nonsemantic a.spv -S -o -").out,
              HasSubstr("DebugCompilationUnit"));
  EXPECT_THAT(Result("--strip-debug"), AllOf(kStripped, HasSubstr("OpString \"a note\""),
                                             ContainsRegex("OpExtInst %void %[0-9]+ 2 "),
                                             Not(ContainsRegex("OpExtInst %void %[0-9]+ 1 "))));
}

}  // namespace
}  // namespace spvfold::test
