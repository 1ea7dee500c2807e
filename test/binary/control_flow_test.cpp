// Shapes of control flow that no front end at hand produces must come through as well.

#include <gmock/gmock.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

struct FlowCase {
  const char* name;
  const char* body;  // Its one OpIMul is on constants, and must fold.
};

void PrintTo(const FlowCase& flow, std::ostream* out) { *out << flow.name; }

constexpr FlowCase kCases[] = {
    {"LoopOfOneBlock", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %entry %next %loop
      %step = OpIMul %uint %u1 %u2
      %next = OpIAdd %uint %i %step
      %more = OpULessThan %bool %next %a
      OpLoopMerge %end %loop None
      OpBranchConditional %more %loop %end
      %end = OpLabel
      OpStore %out %next
      OpReturn)"},
    {"MergeBlockIsALoopHeader", R"(
      %c = OpULessThan %bool %a %b
      OpSelectionMerge %loop None
      OpBranchConditional %c %then %loop
      %then = OpLabel
      %k = OpIMul %uint %u1 %u2
      OpStore %out %k
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %entry %k %then %next %latch
      %more = OpULessThan %bool %i %a
      OpLoopMerge %end %latch None
      OpBranchConditional %more %latch %end
      %latch = OpLabel
      %next = OpIAdd %uint %i %u3
      OpBranch %loop
      %end = OpLabel
      OpStore %out %i
      OpReturn)"},
    {"ConditionalBranchToASelectionMerge", R"(
      %c = OpULessThan %bool %a %u2
      %d = OpULessThan %bool %b %u2
      OpSelectionMerge %end None
      OpBranchConditional %c %then %end
      %then = OpLabel
      OpStore %a_pointer %u4
      OpBranchConditional %d %end %rest
      %rest = OpLabel
      %k = OpIMul %uint %u3 %u2
      OpBranch %end
      %end = OpLabel
      %x = OpPhi %uint %u0 %entry %u1 %then %k %rest
      OpStore %out %x
      OpReturn)"},
    {"ValueLeaksFromALoopWithTwoBreaks", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %entry %next %latch
      %leak = OpIAdd %uint %i %b
      %more = OpULessThan %bool %i %u2
      OpLoopMerge %end %latch Unroll
      OpBranchConditional %more %body %end
      %body = OpLabel
      %found = OpIEqual %bool %i %a
      OpBranchConditional %found %end %latch
      %latch = OpLabel
      %step = OpIMul %uint %u1 %u1
      %next = OpIAdd %uint %i %step
      OpBranch %loop
      %end = OpLabel
      OpStore %out %leak
      OpReturn)"},
    {"UnreachableContinueAndMerge", R"(
      OpBranch %loop
      %loop = OpLabel
      OpLoopMerge %end %latch None
      OpBranch %body
      %body = OpLabel
      %k = OpIMul %uint %u3 %u2
      OpStore %out %k
      OpReturn
      %latch = OpLabel
      OpBranch %loop
      %end = OpLabel
      OpUnreachable
      %orphan = OpLabel
      OpReturn)"},
    {"CasesShareBlocksAndFallThroughWithPhis", R"(
      OpSelectionMerge %end None
      OpSwitch %a %end 0 %first 3 %first 1 %second
      %first = OpLabel
      %k = OpIMul %uint %u3 %u2
      OpBranch %second
      %second = OpLabel
      %x = OpPhi %uint %b %entry %k %first
      OpBranch %end
      %end = OpLabel
      %y = OpPhi %uint %u4 %entry %x %second
      OpStore %out %y
      OpReturn)"},
    {"SwitchBreaksAndContinuesItsLoop", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %a %entry %next %latch
      OpLoopMerge %end %latch None
      OpBranch %body
      %body = OpLabel
      OpSelectionMerge %after None
      OpSwitch %i %after 1 %skip 4 %stop
      %skip = OpLabel
      OpBranch %latch
      %stop = OpLabel
      OpBranch %end
      %after = OpLabel
      OpStore %out %i
      OpBranch %latch
      %latch = OpLabel
      %step = OpIMul %uint %u1 %u1
      %next = OpIAdd %uint %i %step
      OpBranch %loop
      %end = OpLabel
      OpReturn)"},
};

class FlowTest : public testing::TestWithParam<FlowCase> {};

TEST_P(FlowTest, ComesThrough) {
  const Words input = ComputeAssembly(GetParam().body);
  EXPECT_EQ(Count(FoldVerified(input), "OpIMul"), 0);

  // With every rule off, the reader and the writer are an identity.
  Options options;
  for (const RuleInfo& rule : ListRules()) options.disabled_rules.push_back(rule.name);
  EXPECT_EQ(Count(FoldVerified(input, options), "OpIMul"), 1);
}

INSTANTIATE_TEST_SUITE_P(Flow, FlowTest, testing::ValuesIn(kCases),
                         [](const auto& flow) { return flow.param.name; });

TEST(Flow, AnUnstructuredKernelFoldsInPlace) {
  const Words output = FoldValid(Assemble(R"(
    OpCapability Kernel
    OpCapability Addresses
    OpMemoryModel Physical32 OpenCL
    OpEntryPoint Kernel %main "main"
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %uint
    %local = OpTypePointer Function %uint
    %signature = OpTypeFunction %void %pointer %uint
    %u3 = OpConstant %uint 3
    %main = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %n = OpFunctionParameter %uint
    %entry = OpLabel
    %fixed = OpVariable %local Function
    %counter = OpVariable %local Function
    OpStore %fixed %u3
    OpStore %counter %u3
    %c = OpULessThan %bool %n %u3
    OpBranchConditional %c %left %right
    %left = OpLabel
    %i = OpLoad %uint %counter
    %k = OpLoad %uint %fixed
    %nine = OpIMul %uint %k %k
    %next = OpIAdd %uint %i %nine
    OpStore %counter %next
    OpBranch %right
    %right = OpLabel
    %x = OpPhi %uint %n %entry %next %left
    OpStore %out %x
    %again = OpULessThan %bool %x %n
    OpBranchConditional %again %left %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd)"));
  EXPECT_EQ(Count(output, "OpIMul"), 0);
  EXPECT_EQ(Count(output, "OpIAdd"), 1);
  EXPECT_EQ(Count(output, "OpVariable"), 1);
}

TEST(Flow, AKillIsInlinedAndSampledImagesStayWithTheirUsers) {
  const Words output = FoldValid(CompileGlsl(R"(#version 450
    layout(binding = 0) uniform texture2D image;
    layout(binding = 1) uniform sampler filtering;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    vec2 clip(vec2 p) { if (p.x < 0.0) discard; return p.yx; }
    void main() {
      color = texture(sampler2D(image, filtering), uv) + texture(sampler2D(image, filtering), clip(uv));
    })",
                                             Stage::kFragment));
  EXPECT_EQ(Count(output, "OpFunctionCall"), 0);
  EXPECT_EQ(Count(output, "OpKill"), 1);
  EXPECT_EQ(Count(output, "OpSampledImage"), 2);
}

TEST(Lines, FollowTheirInstructions) {
  const std::string text = Disassemble(FoldValid(ComputeAssembly(
      "OpLine %file 7 0\n%k = OpIMul %uint %u3 %u2\nOpLine %file 8 0\n%x = OpIAdd %uint %a %k\n"
      "OpNoLine\nOpStore %out %x\nOpReturn",
      "%file = OpString \"a.comp\"")));
  EXPECT_THAT(text, testing::ContainsRegex("OpLine %[0-9]+ 8 0\n[^\n]*OpIAdd[^\n]*\n *OpNoLine"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr(" 7 0")));
}

}  // namespace
}  // namespace spvfold::test
