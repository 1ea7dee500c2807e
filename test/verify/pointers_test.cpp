// Buffer addresses, variable pointers and handles as values.
#include "verify/shaders.h"

namespace spvfold::verify {
namespace {

const Options kBrief{.invocations = 256};

test::Words WithAddresses(const std::string& body, const std::string& qualifier = "") {
  return Compute(body, R"(
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 16) )" +
                           qualifier + R"( buffer Node { uint x; uint y; Node next; };
    layout(binding = 2) uniform Roots { Node first; Node second; uint64_t raw; };)");
}

Report CompareAddressed(const std::string& first, const std::string& second,
                        const std::string& qualifier = "") {
  return Compare(WithAddresses(first, qualifier), WithAddresses(second, qualifier), kBrief);
}

TEST(Addresses, NameMemoryThatIsCompared) {
  EXPECT_THAT(CompareAddressed("first.x = 1; first.x = second.y;", "first.x = second.y;"),
              IsSame());
  EXPECT_THAT(CompareAddressed("first.x = 1;", "second.x = 1;"), IsDifferent());
  EXPECT_THAT(CompareAddressed("first.x = 1;", "first.y = 1;"), IsDifferent());
  EXPECT_THAT(CompareAddressed("r[0] = first.next.x;", "r[0] = first.x;"), IsDifferent());
}

TEST(Addresses, AreIntegers) {
  EXPECT_THAT(CompareAddressed("r[0] = first.y;", "r[0] = Node(uint64_t(first) + 4).x;"), IsSame());
  EXPECT_THAT(CompareAddressed("Node(raw)[2].x = 7;", "Node(unpack32(raw + 32)).x = 7;"), IsSame());
  EXPECT_THAT(CompareAddressed("Node(raw)[2].x = 7;", "Node(raw + 16).x = 7;"), IsDifferent());
}

TEST(Addresses, OverlapUnlessRestricted) {
  const std::string stores = "Node f = first, s = second; f.x = 1; s.x = 2;";
  EXPECT_THAT(CompareAddressed(stores + "r[0] = f.x;", stores + "r[0] = 1;"), IsDifferent());
  const std::string apart = "restrict " + stores;
  EXPECT_THAT(CompareAddressed(apart + "r[0] = f.x;", apart + "r[0] = 1;", "restrict"), IsSame());
}

TEST(Addresses, ListsEnd) {
  const test::Words words =
      WithAddresses("for (Node n = first; uint64_t(n) != 0; n = n.next) r[0] += n.x;");
  const Report report = Compare(words, test::SpirvOpt(words), kBrief);
  EXPECT_THAT(report, IsSame());
  EXPECT_EQ(report.over_budget_trials, 0);
}

// The body has %p0, %p1 and %w0, %w1 (elements of a buffer and of shared memory) and the condition
// %c, and defines %t.
test::Words WithVariablePointers(const std::string& body) {
  test::Words words = test::Assemble(R"(
    OpCapability Shader
    OpCapability VariablePointers
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer %shared
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %array ArrayStride 4
    OpDecorate %ptr ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %u0 = OpConstant %uint 0
    %u1 = OpConstant %uint 1
    %u2 = OpConstant %uint 2
    %array = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %array
    %pair = OpTypeArray %uint %u2
    %block_ptr = OpTypePointer StorageBuffer %block
    %pair_ptr = OpTypePointer Workgroup %pair
    %ptr = OpTypePointer StorageBuffer %uint
    %wptr = OpTypePointer Workgroup %uint
    %holder = OpTypePointer Function %ptr
    %null = OpConstantNull %ptr
    %buffer = OpVariable %block_ptr StorageBuffer
    %shared = OpVariable %pair_ptr Workgroup
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %local = OpVariable %holder Function
    %p0 = OpAccessChain %ptr %buffer %u0 %u0
    %p1 = OpAccessChain %ptr %buffer %u0 %u1
    %p2 = OpAccessChain %ptr %buffer %u0 %u2
    %w0 = OpAccessChain %wptr %shared %u0
    %w1 = OpAccessChain %wptr %shared %u1
    %x = OpLoad %uint %p0
    %y = OpLoad %uint %p1
    OpStore %w0 %x
    OpStore %w1 %y
    %c = OpULessThan %bool %x %y
    )" + body + R"(
    OpStore %p2 %t
    OpReturn
    OpFunctionEnd)",
                                     "spv1.4");
  EXPECT_EQ(test::Validate(words), "") << body;
  return words;
}

TEST(VariablePointers, EachWayToChooseGivesTheSmallerValue) {
  const test::Words smaller = WithVariablePointers("%t = OpSelect %uint %c %x %y");
  const test::Words larger = WithVariablePointers("%t = OpSelect %uint %c %y %x");
  for (const char* body : {
           "%q = OpSelect %ptr %c %p0 %p1 %t = OpLoad %uint %q",
           "%q = OpSelect %wptr %c %w0 %w1 %t = OpLoad %uint %q",
           "%q = OpSelect %wptr %c %w1 %w0 OpStore %q %x %t = OpLoad %uint %w1",
           "%i = OpSelect %uint %c %u0 %u1 %q = OpPtrAccessChain %ptr %p0 %i %t = OpLoad %uint %q",
           "%i = OpSelect %uint %c %u0 %u1 %q = OpPtrAccessChain %wptr %w0 %i %t = OpLoad %uint %q",
           "%q = OpSelect %ptr %c %p0 %p1 OpStore %local %q %s = OpLoad %ptr %local "
           "%t = OpLoad %uint %s",
           "%q = OpSelect %ptr %c %null %p1 %n = OpPtrEqual %bool %q %null "
           "%t = OpSelect %uint %n %x %y",
           "%q = OpSelect %ptr %c %p1 %p2 %d = OpPtrDiff %uint %q %p1 "
           "%s = OpAccessChain %ptr %buffer %u0 %d %t = OpLoad %uint %s",
           "OpSelectionMerge %end None OpBranchConditional %c %then %end %then = OpLabel "
           "OpBranch %end %end = OpLabel %q = OpPhi %ptr %p0 %then %p1 %entry %t = OpLoad %uint %q",
       }) {
    const test::Words words = WithVariablePointers(body);
    EXPECT_THAT(Compare(smaller, words, kBrief), IsSame()) << body;
    EXPECT_THAT(Compare(larger, words, kBrief), IsDifferent()) << body;
  }
}

TEST(VariablePointers, NullAndPastTheEndAreUndefined) {
  const test::Words plain = WithVariablePointers("%t = OpCopyObject %uint %x");
  for (const char* body : {"%q = OpSelect %ptr %c %p0 %null %t = OpLoad %uint %q",
                           "%i = OpSelect %uint %c %u0 %u2 %q = OpPtrAccessChain %wptr %w0 %i "
                           "OpStore %q %x %t = OpCopyObject %uint %x"}) {
    EXPECT_THAT(Compare(WithVariablePointers(body), plain, kBrief), IsSame()) << body;
    EXPECT_THAT(Compare(plain, WithVariablePointers(body), kBrief), IsDifferent()) << body;
  }
}

}  // namespace
}  // namespace spvfold::verify
