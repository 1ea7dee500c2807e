// Legalizing is total: whatever the walk makes of a valid module is written valid and the same.

#include <gtest/gtest.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

struct Shape {
  const char* name;
  const char* body;
};

void PrintTo(const Shape& shape, std::ostream* out) { *out << shape.name; }

void ExpectSameWithAnyRuleOff(const Words& input, Words (*fold)(const Words&, const Options&)) {
  fold(input, {});
  for (const char* rule : {"promote", "unroll", "known-branch", "merge-access-chains"}) {
    SCOPED_TRACE(rule);
    Options options;
    options.disabled_rules = {rule};
    fold(input, options);
  }
}

// Each is the body of `uint f(uint x, uint y)`, with %p for x < 2 and %q for y < 2. %h0 and %h1
// point to 16-bit integers, which the module may only load, store and convert. %alias is %h0
// through a NonWritable variable, so equal loads of it are shared.
constexpr Shape kAssembly[] = {
    {"LoopNeverRepeatsAndCannotDissolve", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %x %start %next %latch
      %half = OpLoad %ushort %h0
      OpLoopMerge %end %latch None
      OpBranchConditional %p %end %latch
      %latch = OpLabel
      %next = OpIAdd %uint %i %y
      OpStore %word %next
      OpBranchConditional %false %loop %end
      %end = OpLabel
      OpStore %h1 %half
      OpReturnValue %i)"},
    {"LoopNeverContinuesAndCannotDissolve", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %x %start %next %latch
      %half = OpLoad %ushort %h0
      OpLoopMerge %end %latch None
      OpBranchConditional %p %end %body
      %body = OpLabel
      OpStore %word %i
      OpBranchConditional %true %end %latch
      %latch = OpLabel
      %next = OpIAdd %uint %i %y
      OpBranch %loop
      %end = OpLabel
      OpStore %h1 %half
      OpReturnValue %i)"},
    {"BackEdgeTakesAValueFromALoopThatAReturnLeaves", R"(
      OpBranch %outer
      %outer = OpLabel
      %i = OpPhi %uint %u0 %start %next %outer_latch
      OpLoopMerge %end %outer_latch None
      OpBranch %inner
      %inner = OpLabel
      %j = OpPhi %uint %i %outer %next %inner_latch
      %found = OpIEqual %bool %j %y
      OpLoopMerge %after %inner_latch None
      OpBranchConditional %found %leave %inner_latch
      %leave = OpLabel
      OpReturnValue %j
      %inner_latch = OpLabel
      %next = OpIAdd %uint %j %u1
      %again = OpULessThan %bool %next %x
      OpBranchConditional %again %inner %after
      %after = OpLabel
      OpBranch %outer_latch
      %outer_latch = OpLabel
      %more = OpULessThan %bool %i %x
      OpBranchConditional %more %outer %end
      %end = OpLabel
      OpReturnValue %u4)"},
    {"StorageOnlyValueLeavesALoopWithAReturn", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %start %next %latch
      %found = OpIEqual %bool %i %y
      OpLoopMerge %end %latch None
      OpBranchConditional %found %leave %latch
      %leave = OpLabel
      OpReturnValue %i
      %latch = OpLabel
      %half = OpLoad %ushort %h0
      %next = OpIAdd %uint %i %u1
      %narrow = OpUConvert %ushort %next
      OpStore %h0 %narrow
      %more = OpULessThan %bool %next %x
      OpBranchConditional %more %loop %end
      %end = OpLabel
      OpStore %h1 %half
      OpReturnValue %u4)"},
    {"PointerAndConversionLeaveALoopWithAReturn", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %start %next %latch
      %found = OpIEqual %bool %i %y
      OpLoopMerge %end %latch None
      OpBranchConditional %found %leave %latch
      %leave = OpLabel
      OpReturnValue %i
      %latch = OpLabel
      %array = OpAccessChain %pair_pointer %halves %u0
      %index = OpBitwiseAnd %uint %i %u1
      %place = OpAccessChain %half_pointer %array %index
      %next = OpIAdd %uint %i %u1
      %narrow = OpUConvert %ushort %next
      %more = OpULessThan %bool %next %x
      OpBranchConditional %more %loop %end
      %end = OpLabel
      OpStore %place %narrow
      OpReturnValue %u4)"},
    {"StorageOnlyLoadRecursAfterASwitchWithAReturn", R"(
      OpSelectionMerge %end None
      OpSwitch %x %rest 3 %leave
      %leave = OpLabel
      OpReturnValue %y
      %rest = OpLabel
      %first = OpLoad %ushort %alias
      %wide = OpUConvert %uint %first
      OpBranch %end
      %end = OpLabel
      %second = OpLoad %ushort %alias
      %narrow = OpUConvert %ushort %y
      OpStore %h0 %narrow
      OpStore %h1 %second
      OpReturnValue %wide)"},
    {"StorageOnlyLoadRecursAfterAScopeWithAReturn", R"(
      OpSelectionMerge %end None
      OpSwitch %u0 %only
      %only = OpLabel
      %first = OpLoad %ushort %alias
      %wide = OpUConvert %uint %first
      OpSelectionMerge %rest None
      OpSwitch %x %rest 3 %leave
      %leave = OpLabel
      OpReturnValue %y
      %rest = OpLabel
      OpSelectionMerge %last None
      OpBranchConditional %q %early %last
      %early = OpLabel
      OpBranch %end
      %last = OpLabel
      OpBranch %end
      %end = OpLabel
      %second = OpLoad %ushort %alias
      %narrow = OpUConvert %ushort %y
      OpStore %h0 %narrow
      OpStore %h1 %second
      OpReturnValue %wide)"},
    {"SelectionIsLeftEarlyBesideABreakAndAReturn", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %start %next %latch
      %more = OpULessThan %bool %i %u2
      OpLoopMerge %end %latch Unroll
      OpBranchConditional %more %body %end
      %body = OpLabel
      OpSelectionMerge %join None
      OpBranchConditional %p %then %join
      %then = OpLabel
      OpBranchConditional %q %join %rest
      %rest = OpLabel
      %found = OpIEqual %bool %i %x
      OpBranchConditional %found %end %leave
      %leave = OpLabel
      OpReturnValue %y
      %join = OpLabel
      %way = OpPhi %uint %u3 %body %u4 %then
      OpStore %word %way
      OpBranch %latch
      %latch = OpLabel
      %next = OpIAdd %uint %i %u1
      OpBranch %loop
      %end = OpLabel
      OpReturnValue %i)"},
    {"SelectionIsLeftEarlyBesideAContinueAndAReturn", R"(
      OpBranch %loop
      %loop = OpLabel
      %i = OpPhi %uint %u0 %start %next %latch
      %more = OpULessThan %bool %i %u1
      OpLoopMerge %end %latch Unroll
      OpBranchConditional %more %body %end
      %body = OpLabel
      OpSelectionMerge %join None
      OpBranchConditional %p %then %join
      %then = OpLabel
      OpBranchConditional %q %join %rest
      %rest = OpLabel
      %found = OpIEqual %bool %i %x
      OpBranchConditional %found %latch %leave
      %leave = OpLabel
      OpReturnValue %y
      %join = OpLabel
      %way = OpPhi %uint %u3 %body %u4 %then
      OpStore %word %way
      OpBranch %latch
      %latch = OpLabel
      %next = OpIAdd %uint %i %u1
      OpBranch %loop
      %end = OpLabel
      OpReturnValue %i)"},
};

class LegalizeAssembly : public testing::TestWithParam<Shape> {};

TEST_P(LegalizeAssembly, KeepsItValidAndTheSame) {
  const std::string callee = std::string(R"(
    %f = OpFunction %uint None %binary
    %x = OpFunctionParameter %uint
    %y = OpFunctionParameter %uint
    %start = OpLabel
    %p = OpULessThan %bool %x %u2
    %q = OpULessThan %bool %y %u2
    %word = OpAccessChain %word_pointer %buffer %u1
    %h0 = OpAccessChain %half_pointer %halves %u0 %u0
    %h1 = OpAccessChain %half_pointer %halves %u0 %u1
    %alias = OpAccessChain %half_pointer %view %u0 %u0
    )") + GetParam().body + "\nOpFunctionEnd";
  const Words input =
      ComputeAssembly("%result = OpFunctionCall %uint %f %a %b\nOpStore %out %result\nOpReturn", R"(
    OpDecorate %pair ArrayStride 2
    OpDecorate %half_block Block
    OpMemberDecorate %half_block 0 Offset 0
    OpDecorate %halves DescriptorSet 0
    OpDecorate %halves Binding 1
    OpDecorate %halves Aliased
    OpDecorate %view DescriptorSet 0
    OpDecorate %view Binding 1
    OpDecorate %view Aliased
    OpDecorate %view NonWritable)",
                      R"(
    %binary = OpTypeFunction %uint %uint %uint
    %ushort = OpTypeInt 16 0
    %pair = OpTypeArray %ushort %u2
    %half_block = OpTypeStruct %pair
    %half_block_pointer = OpTypePointer StorageBuffer %half_block
    %pair_pointer = OpTypePointer StorageBuffer %pair
    %half_pointer = OpTypePointer StorageBuffer %ushort
    %view = OpVariable %half_block_pointer StorageBuffer
    %halves = OpVariable %half_block_pointer StorageBuffer)",
                      callee, "OpCapability StorageBuffer16BitAccess");
  ExpectSameWithAnyRuleOff(input, FoldVerified);
}

// Each defines `uint g(uint x, uint y, bool yes)`, which is called with `yes` true.
constexpr Shape kGlsl[] = {
    {"ReturnFromASwitchInNestedLoops", R"({
      for (uint i = 0u; i < x; ++i)
        for (uint j = 0u; j < 2u; ++j)
          switch (i + j + y) { case 1u: continue; case 2u: return i; case 3u: o[1] += j; default: break; }
      return 9u; })"},
    {"ReturnFromNestedDoWhiles", R"({
      uint i = 0u, s = 0u;
      do { do { if (i == y) return s; s += a[i++]; } while (i < x); } while (i < x + 2u);
      return s + i; })"},
    {"OnlyAReturnEndsTheLoop", R"({
      for (uint i = 0u; yes; ++i) { do { if (i >= x) return i + y; } while (!yes); }
      return 9u; })"},
    {"LoopBecomesEndless", R"({
      if (x > 5u) { while (yes) o[1]++; }
      return y; })"},
    {"DoWhileBecomesEndless", R"({
      if (x > 5u) { do { o[1]++; } while (yes); }
      return y; })"},
    {"NoArmOfAnIfGoesOnInASwitch", R"({
      switch (x) {
        case 1u: if (y < 2u) { o[1] += 1u; if (yes) break; } else { o[2] += 2u; break; }
        default: o[3] += 3u;
      }
      return y; })"},
    {"NoArmOfAnIfGoesOnInALoopThatRunsOnce", R"({
      do {
        switch (x) { case 1u: continue; case 2u: o[3] += 3u; }
        if (y < 2u) { o[1] += 1u; if (yes) break; } else { o[2] += 2u; break; }
        o[4] += 4u;
      } while (false);
      return y; })"},
    {"NoCaseGoesOnInALoopThatRunsOnce", R"({
      do {
        switch (x) { case 1u: o[1] += 1u; continue; default: if (yes) continue; }
        o[2] += 2u;
      } while (false);
      return y; })"},
    {"KnownCaseFallsThroughPastABreakAndAReturn", R"({
      switch (yes ? 1 : 0) {
        case 1: if (x == 0u) break; o[1] += 1u;
        case 2: for (uint i = 0u; i < x; ++i) if (i == y) return 7u;
        default: o[2] += 2u;
      }
      return y; })"},
};

class LegalizeGlsl : public testing::TestWithParam<Shape> {};

TEST_P(LegalizeGlsl, KeepsItValidAndTheSame) {
  const std::string callee = std::string("uint g(uint x, uint y, bool yes)") + GetParam().body;
  for (const char* caller : {
           "o[0] = g(a[0] & 3u, a[1] & 3u, true);",
           "for (uint i = 0u; i < (a[0] & 3u); o[0] += g(i++, a[1] & 3u, true)) o[5] += i;",
           "uint i = 0u; do o[5] += i; while (g(i, a[1] & 3u, true) + ++i < (a[0] & 3u));",
       }) {
    SCOPED_TRACE(caller);
    const Words input = ComputeShader(caller, callee);
    ExpectSameWithAnyRuleOff(input, FoldVerified);
    ExpectSameWithAnyRuleOff(SpirvOpt(input, {"--ssa-rewrite"}), FoldVerified);
  }
}

constexpr auto kName = [](const auto& shape) { return shape.param.name; };
INSTANTIATE_TEST_SUITE_P(Shapes, LegalizeAssembly, testing::ValuesIn(kAssembly), kName);
INSTANTIATE_TEST_SUITE_P(Shapes, LegalizeGlsl, testing::ValuesIn(kGlsl), kName);

TEST(Legalize, KeepsAKillOutOfAContinueConstruct) {
  const Words input = CompileGlsl(R"(#version 450
    layout(location = 0) flat in uint n;
    layout(location = 0) out uint color;
    uint clip(uint i) { if (i == 2u) discard; return i + 1u; }
    uint step(uint i) { return clip(i); }
    void main() { color = 0u; for (uint i = 0u; i < (n & 3u); i = step(i)) color += i; })",
                                  Stage::kFragment);
  ExpectSameWithAnyRuleOff(input, FoldVerified);
  EXPECT_EQ(Count(FoldValid(input), "OpFunctionCall"), 1);
}

TEST(Legalize, RepeatsAnImageAfterASwitchWithAReturn) {
  const Words input = CompileGlsl(R"(#version 450
    layout(binding = 0) uniform texture2D images[4];
    layout(binding = 1) uniform sampler filtering;
    layout(push_constant) uniform P { uint n; };
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    vec4 fetch(uint i) {
      vec4 sum;
      switch (i) {
        case 0u: return vec4(0);
        default: sum = textureLod(sampler2D(images[i ^ 1u], filtering), uv, 0.0);
      }
      return sum + textureLod(sampler2D(images[i ^ 1u], filtering), uv.yx, 0.0);
    }
    void main() { color = fetch(n & 3u); })",
                                  Stage::kFragment);
  ExpectSameWithAnyRuleOff(input, FoldVerified);
  EXPECT_EQ(Count(FoldValid(input), "OpFunctionCall"), 0);
}

TEST(Legalize, CarriesABufferReferencePastAReturn) {
  const Words input = CompileGlsl(R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node { Node next; uint value; };
    layout(binding = 0) buffer B { Node head; uint n, result; };
    uint find() {
      Node node = head;
      uint i = 0u;
      do { if (node.value == n) return i; node = node.next; } while (++i < (n & 3u));
      switch (i) { case 1u: return 9u; default: i += node.next.value; }
      return i + node.next.value;
    }
    void main() { result = find(); })");
  ExpectSameWithAnyRuleOff(input, FoldValid);
  ExpectSameWithAnyRuleOff(SpirvOpt(input, {"--ssa-rewrite"}), FoldValid);
}

}  // namespace
}  // namespace spvfold::test
