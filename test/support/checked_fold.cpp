#include "support/checked_fold.h"

#include <gtest/gtest.h>

#include <sstream>

#include "verify/verify.h"

namespace spvfold::test {

Words ComputeShader(const std::string& body, const std::string& globals) {
  return CompileGlsl(R"(#version 450
    #extension GL_EXT_control_flow_attributes : require
    layout(binding = 0) readonly buffer A { uint a[]; };
    layout(binding = 1) readonly buffer F { float f[]; };
    layout(binding = 2) buffer O { uint o[]; };
    layout(binding = 3) buffer V { vec4 v[]; };
    )" + globals + "\nvoid main() {" +
                     body + "}");
}

Words ComputeAssembly(const std::string& body, const std::string& decorations,
                      const std::string& globals, const std::string& functions,
                      const std::string& capabilities) {
  return Assemble(capabilities + R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    )" + decorations +
                  R"(
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 4
    OpMemberDecorate %block 2 Offset 8
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %block = OpTypeStruct %uint %uint %uint
    %block_pointer = OpTypePointer StorageBuffer %block
    %word_pointer = OpTypePointer StorageBuffer %uint
    %buffer = OpVariable %block_pointer StorageBuffer
    %true = OpConstantTrue %bool
    %false = OpConstantFalse %bool
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %u3 = OpConstant %uint 3
    %u4 = OpConstant %uint 4
    )" + globals + R"(
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %a_pointer = OpAccessChain %word_pointer %buffer %u0
    %b_pointer = OpAccessChain %word_pointer %buffer %u1
    %out = OpAccessChain %word_pointer %buffer %u2
    %a_word = OpLoad %uint %a_pointer
    %b_word = OpLoad %uint %b_pointer
    %a = OpBitwiseAnd %uint %a_word %u3
    %b = OpBitwiseAnd %uint %b_word %u3
    )" + body + "\nOpFunctionEnd\n" +
                  functions);
}

Words FoldValid(const Words& input, const Options& options) {
  EXPECT_EQ(Validate(input), "") << "in the input";
  const Result result = Fold(input, options);
  for (const Diagnostic& diagnostic : result.diagnostics) ADD_FAILURE() << diagnostic.message;
  if (!result.ok) return input;
  EXPECT_EQ(Validate(result.words), "");
  return result.words;
}

Words FoldVerified(const Words& input, const Options& options) {
  Words output = FoldValid(input, options);
  const verify::Report report = verify::Compare(
      input, output, {.invocations = 128, .allowance = verify::Allowance::kRounding});
  EXPECT_EQ(report.verdict, verify::Verdict::kSame) << Describe(report) << Disassemble(output);
  return output;
}

int Count(const Words& module, std::string_view word) {
  std::istringstream text(Disassemble(module));
  int count = 0;
  for (std::string found; text >> found;) count += found == word ? 1 : 0;
  return count;
}

}  // namespace spvfold::test
