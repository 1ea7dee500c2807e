#include <gmock/gmock.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

Words Sample() { return ComputeShader("uint x = 2u; if (a[0] > x) o[0] = x + x;"); }

TEST(Reader, RefusesEveryTruncation) {
  const Words whole = Sample();
  for (size_t size = 0; size < whole.size(); ++size) {
    const Result result = Fold(std::span(whole).first(size));
    EXPECT_FALSE(result.ok) << size;
    EXPECT_EQ(result.diagnostics.size(), 1U) << size;
  }
}

TEST(Reader, RefusesGarbageAtTheEnd) {
  for (const uint32_t garbage : {0x00000000U, 0x0001abcdU, 0x00010000U, 0xdeadbeefU}) {
    Words words = Sample();
    words.push_back(garbage);
    const Result result = Fold(words);
    ASSERT_FALSE(result.ok) << garbage;
    EXPECT_THAT(result.diagnostics[0].message,
                HasSubstr("at word " + std::to_string(words.size() - 1)));
  }
}

TEST(Reader, TakesEitherByteOrder) {
  Words swapped = Sample();
  for (uint32_t& word : swapped) word = __builtin_bswap32(word);
  EXPECT_EQ(Fold(swapped).words, FoldValid(Sample()));
}

TEST(Reader, LeavesAModuleWithAnUnknownOpcodeUnchanged) {
  Words words = Sample();
  words.insert(words.end() - 2, 0x0001'2345);
  const Result result = Fold(words);
  EXPECT_EQ(result.words, words);
  ASSERT_EQ(result.diagnostics.size(), 1U);
  EXPECT_EQ(result.diagnostics[0].severity, Severity::kWarning);
  EXPECT_THAT(result.diagnostics[0].message, HasSubstr("unknown opcode 9029"));
}

TEST(Reader, GivesEachTargetOfAGroupItsDecorations) {
  const Words output =
      FoldValid(ComputeAssembly("%k = OpIMul %uint %u3 %u2\n%x = OpIAdd %uint %a %k\n%y = OpIMul "
                                "%uint %x %b\nOpStore %out %y\nOpReturn",
                                "OpDecorate %group RelaxedPrecision\n%group = "
                                "OpDecorationGroup\nOpGroupDecorate %group %k %x %y"));
  EXPECT_EQ(Count(output, "RelaxedPrecision"), 2);
}

TEST(Reader, CarriesFullDebugInformationThrough) {
  const Words output = FoldValid(Assemble(R"(
    OpCapability Shader
    OpExtension "SPV_KHR_non_semantic_info"
    %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %name = OpString "x"
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %local = OpTypePointer Function %uint
    %shared = OpTypePointer Workgroup %uint
    %sink = OpVariable %shared Workgroup
    %u0 = OpConstant %uint 0
    %u2 = OpConstant %uint 2
    %u6 = OpConstant %uint 6
    %u32 = OpConstant %uint 32
    %source = OpExtInst %void %debug DebugSource %name
    %unit = OpExtInst %void %debug DebugCompilationUnit %u2 %u2 %source %u2
    %type = OpExtInst %void %debug DebugTypeBasic %name %u32 %u6 %u0
    %about = OpExtInst %void %debug DebugLocalVariable %name %type %source %u0 %u0 %unit %u0
    %expression = OpExtInst %void %debug DebugExpression
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %x = OpVariable %local Function
    %1 = OpExtInst %void %debug DebugDeclare %about %x %expression
    OpStore %x %u6
    %2 = OpLoad %uint %x
    %3 = OpIMul %uint %2 %u2
    OpStore %sink %3
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(Count(output, "OpIMul"), 0);
  // The variable has gone, and the debugger can still see its value.
  EXPECT_EQ(Count(output, "OpStore"), 1);
  EXPECT_EQ(Count(output, "DebugDeclare"), 0);
  EXPECT_EQ(Count(output, "DebugValue"), 1);
}

}  // namespace
}  // namespace spvfold::test
