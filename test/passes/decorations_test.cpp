// What decorations and execution modes forbid, and where they must end up.

#include <gmock/gmock.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

Words Vertex(const std::string& globals, const std::string& body) {
  return CompileGlsl(
      "#version 450\nlayout(location = 0) in vec4 p;\nlayout(location = 0) out vec4 c;\n" +
          globals + "\nvoid main() {" + body + "}",
      Stage::kVertex);
}

TEST(Invariant, ReachesBackThroughMemoryAndCalls) {
  const std::string globals = "vec4 g; void set(vec4 x, out vec4 y) { y = x * 0.0; }";
  const std::string body = "vec4 t; set(p, t); g = t + p.yxzw; gl_Position = g;";
  EXPECT_EQ(Count(FoldValid(Vertex(globals, body)), "OpFAdd"), 0);
  const Words strict = FoldValid(Vertex("invariant gl_Position;" + globals, body));
  EXPECT_EQ(Count(strict, "OpFAdd"), 1);
  EXPECT_EQ(Count(strict, "OpVectorTimesScalar"), 1);
}

TEST(Invariant, LeavesOtherOutputsFree) {
  const Words output = FoldValid(Vertex("invariant gl_Position;", "gl_Position = p; c = p * 0.0;"));
  EXPECT_EQ(Count(output, "OpVectorTimesScalar"), 0);
}

TEST(Precise, ProtectsAnUnmarkedOperand) {
  const std::string sum = "float s = fma(p.x, 1.0, p.y) + p.z; c = vec4(s);";
  EXPECT_EQ(Count(FoldValid(Vertex("", sum)), "Fma"), 0);
  const Words precise = FoldValid(Vertex("", "precise " + sum));
  EXPECT_EQ(Count(precise, "Fma"), 1);
  EXPECT_EQ(Count(precise, "NoContraction"), 1);
}

TEST(RelaxedPrecision, NeverMovesToWhatSurvives) {
  const Words output = FoldValid(ComputeAssembly(
      "%same = OpIMul %uint %a %u1\n%two = OpIAdd %uint %u1 %u1\n%x = OpISub %uint %two %same\n"
      "OpStore %out %x\nOpReturn",
      "OpDecorate %same RelaxedPrecision\nOpDecorate %two RelaxedPrecision"));
  EXPECT_EQ(Count(output, "RelaxedPrecision"), 0);
}

TEST(RelaxedPrecision, StaysOnlyIfEveryMergedInstructionHadIt) {
  const std::string body =
      "%x = OpIMul %uint %a %u3\n%y = OpIMul %uint %x %u4\nOpStore %out %y\nOpReturn";
  const std::string outer = "OpDecorate %y RelaxedPrecision\n";
  EXPECT_EQ(Count(FoldValid(ComputeAssembly(body, outer)), "RelaxedPrecision"), 0);
  EXPECT_EQ(Count(FoldValid(ComputeAssembly(body, outer + "OpDecorate %x RelaxedPrecision")),
                  "RelaxedPrecision"),
            1);
}

TEST(NonUniform, SurvivesInliningAndPromotion) {
  const Words input = CompileGlsl(R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D images[];
    layout(location = 0) flat in int which;
    layout(location = 0) out vec4 color;
    vec4 fetch(int i) { return texture(images[nonuniformEXT(i + 0)], vec2(0.5)); }
    void main() { int i = which; color = fetch(i); })",
                                  Stage::kFragment);
  // The index, the pointer and the image that is sampled.
  EXPECT_GE(Count(FoldValid(input), "NonUniform"), 3);
}

TEST(Volatile, LoadsAreNeitherReusedNorDropped) {
  const Words output =
      FoldValid(ComputeShader("uint unused = w; o[0] = w - w;",
                              "layout(binding = 4) volatile readonly buffer W { uint w; };"));
  EXPECT_EQ(Count(output, "OpLoad"), 3);
}

TEST(Uniform, KeepsItsValueWhereItStands) {
  const std::string body =
      "%x = OpIMul %uint %a %b\n%y = OpIMul %uint %a %b\n%z = OpCopyObject %uint %y\n"
      "OpStore %a_pointer %x\nOpStore %out %z\nOpReturn";
  EXPECT_EQ(Count(FoldValid(ComputeAssembly(body)), "OpIMul"), 1);
  const Words output =
      FoldValid(ComputeAssembly(body, "OpDecorate %y Uniform\nOpDecorate %z Uniform"));
  EXPECT_EQ(Count(output, "OpIMul"), 2);
  EXPECT_EQ(Count(output, "Uniform"), 2);
}

TEST(Speculation, NeverReadsPastTheEnd) {
  const std::string block = "layout(push_constant) uniform P { int n; float x[2]; };";
  const auto guarded = [&](const char* index) {
    return FoldValid(Vertex(block, std::string("int i = ") + index +
                                       "; float r = 0.0; if (i < n) r = x[i]; c = vec4(r);"));
  };
  EXPECT_EQ(Count(guarded("1"), "OpBranchConditional"), 0);
  EXPECT_EQ(Count(guarded("2"), "OpBranchConditional"), 1);
}

TEST(Invariant, EvaluatesOnlyWhatEveryDeviceAgreesOn) {
  const Words output = FoldValid(
      Vertex("invariant gl_Position;",
             "float x = 3.0; gl_Position = vec4(x * 0.5 - 1.5, x * 0.1, sin(x), x / 2.0);"));
  EXPECT_EQ(Count(output, "OpFSub"), 0);
  for (const char* kept : {"OpFMul", "Sin", "OpFDiv"}) EXPECT_EQ(Count(output, kept), 1) << kept;
}

TEST(Precise, EvaluatesAnFmaOnlyIfFusingChangesNothing) {
  const std::string sum = "float s = fma(x, 2.0, 1.0) + fma(x, x, -16785408.0); c = vec4(s);";
  EXPECT_EQ(Count(FoldValid(Vertex("", "float x = 4097.0; " + sum)), "Fma"), 0);
  EXPECT_EQ(Count(FoldValid(Vertex("", "float x = 4097.0; precise " + sum)), "Fma"), 1);
}

TEST(Sweep, KeepsALoopThatWaitsForAnotherInvocation) {
  const Words output = FoldValid(ComputeShader(
      "while (flag == 0u) {} o[0] = 1u;", "layout(binding = 4) coherent buffer W { uint flag; };"));
  EXPECT_EQ(Count(output, "OpLoopMerge"), 1);
}

TEST(StorageOnlyTypes, GetNoConstant) {
  const Words output = FoldValid(CompileGlsl(R"(#version 450
    #extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) buffer H { float16_t h; };
    void main() { float x = 1.5; h = float16_t(x * 2.0); })"));
  EXPECT_EQ(Count(output, "OpFConvert"), 1);
  EXPECT_EQ(Count(output, "OpFMul"), 0);
}

// A function that is not inlined, and that two entry points call under different rounding modes.
TEST(FloatControls, FoldOnlyWhatEveryCallerAgreesOn) {
  const Words output = FoldValid(Assemble(R"(
    OpCapability Shader
    OpCapability RoundingModeRTZ
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %first "first" %sink
    OpEntryPoint GLCompute %second "second" %sink
    OpExecutionMode %first LocalSize 1 1 1
    OpExecutionMode %second LocalSize 1 1 1
    OpExecutionMode %second RoundingModeRTZ 32
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Workgroup %float
    %sink = OpVariable %pointer Workgroup
    %one = OpConstant %float 1
    %tiny = OpConstant %float 1e-30
    %shared = OpFunction %void DontInline %signature
    %1 = OpLabel
    %inexact = OpFSub %float %one %tiny
    OpStore %sink %inexact Volatile
    %exact = OpFAdd %float %one %one
    OpStore %sink %exact Volatile
    OpReturn
    OpFunctionEnd
    %first = OpFunction %void None %signature
    %2 = OpLabel
    %3 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd
    %second = OpFunction %void None %signature
    %4 = OpLabel
    %5 = OpFunctionCall %void %shared
    OpReturn
    OpFunctionEnd)",
                                          "spv1.4"));
  EXPECT_EQ(Count(output, "OpFSub"), 1);
  EXPECT_EQ(Count(output, "OpFAdd"), 0);
}

TEST(Interface, SurvivesUnused) {
  const std::string text =
      Disassemble(FoldValid(ComputeShader("", "layout(constant_id = 7) const int unused = 1;")));
  EXPECT_THAT(text, HasSubstr("SpecId 7"));
  EXPECT_THAT(text, HasSubstr("\"unused\""));
  EXPECT_THAT(text, HasSubstr("Binding 3"));
}

}  // namespace
}  // namespace spvfold::test
