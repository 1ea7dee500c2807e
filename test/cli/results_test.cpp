// Exit status 0 means a valid module, and a failure names its cause.
#include "cli/program.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ResultTest : public ProgramTest {
 protected:
  // Standard error of a run that must fail and keep the old output.
  std::string Refusal(const std::string& flags) const {
    Write("out.spv", "old");
    const Finished run = Shell("spirv-fold a.spv -o out.spv " + flags);
    EXPECT_THAT(run, FailsWith(1, "a.spv: ")) << flags;
    EXPECT_EQ(Read("out.spv"), "old") << flags;
    return run.err;
  }

  void WriteCompute(const std::string& globals, const std::string& body) const {
    Write("a.spv", Assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %void = OpTypeVoid
      %int = OpTypeInt 32 1
      %signature = OpTypeFunction %void
      )" + globals + R"(
      %main = OpFunction %void None %signature
      %entry = OpLabel
      )" + body + R"(
      OpReturn
      OpFunctionEnd)"));
  }
};

TEST_F(ResultTest, NamesThePassWithinARecipe) {
  Write("a.spv", CompileGlsl(R"(#version 450
    #extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) buffer Data { uint16_t tag; };
    void main() { uint kind = 3u; tag = uint16_t(kind); })"));
  if (Validate(SpirvOpt(ReadWords("a.spv"))).empty()) GTEST_SKIP() << "this -O gets it right";
  EXPECT_THAT(Refusal("--merge-blocks -O --strip-debug"),
              AllOf(HasSubstr("a.spv: -O failed"), HasSubstr("after pass ccp")));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out.spv --skip-validation -O"), SucceedsQuietly());
}

// Only the validator checks a scope's value.
TEST_F(ResultTest, NamesOnlyTheValueThatBreaksTheModule) {
  Write("a.spv", Assemble(R"(
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical32 OpenCL
    OpEntryPoint Kernel %main "main"
    OpName %scope "SCOPE"
    OpName %order "ORDER"
    OpDecorate %scope SpecId 0
    OpDecorate %order SpecId 1
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %scope = OpSpecConstant %uint 2
    %order = OpSpecConstant %uint 0
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpControlBarrier %scope %scope %order
    OpReturn
    OpFunctionEnd)"));
  for (const std::string flags : {"", " --strip-debug", " --freeze-spec-const"}) {
    EXPECT_THAT(Refusal("--set SCOPE=99 --set ORDER=0" + flags),
                HasSubstr("a.spv: baking `SCOPE` gives an invalid module"));
  }
  EXPECT_THAT(Refusal("--set-spec-const-default-value=0:99 --freeze-spec-const"),
              HasSubstr("a.spv: --freeze-spec-const gives an invalid module"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out.spv --set SCOPE=3"), SucceedsQuietly());
}

TEST_F(ResultTest, AnInputThatAwaitsLegalizationMustComeOutLegal) {
  WriteCompute(R"(
      %pointer = OpTypePointer Private %int
      %holder = OpTypePointer Private %pointer
      %value = OpVariable %pointer Private
      %held = OpVariable %holder Private)",
               "OpStore %held %value\n%read = OpLoad %pointer %held Volatile");
  EXPECT_THAT(Refusal(""), HasSubstr("invalid module"));
  EXPECT_THAT(Refusal("--before-hlsl-legalization"), HasSubstr("still needs --legalize-hlsl"));
  EXPECT_THAT(Shell("spirv-fold a.spv -o out.spv --before-hlsl-legalization --skip-validation"),
              FailsWith(0, ""));
}

// The pass follows a pointer that is not there.
TEST_F(ResultTest, ACrashInAStockPassLosesOnlyItsModule) {
  WriteCompute("", "%read = OpLoad %int %nowhere");
  const std::string flags = "--skip-validation --strip-debug --ssa-rewrite";
  EXPECT_THAT(Refusal(flags),
              AllOf(HasSubstr("a.spv: --ssa-rewrite failed"), HasSubstr("crashed")));
  Write("last.spv", Read("in.spv"));
  for (const char* const threads : {" -j1", " -j2"}) {
    EXPECT_THAT(
        Shell("rm -rf out; spirv-fold --out-dir out in.spv a.spv last.spv " + flags + threads),
        FailsWith(1, "a.spv: --ssa-rewrite failed"));
    EXPECT_THAT(List("out"), ElementsAre("in.spv", "last.spv"));
  }
}

}  // namespace
}  // namespace spvfold::test
