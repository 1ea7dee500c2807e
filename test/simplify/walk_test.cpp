// Inlining, promotion, branches and loops. Every result is validated and run beside its input.

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "rules/rule.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

struct WalkCase {
  const char* name;
  const char* rule;    // If given, switching it off must change the result.
  const char* counts;  // Pairs of an opcode and how often the result has it.
  const char* body;
  const char* globals = "";
};

void PrintTo(const WalkCase& walk, std::ostream* out) { *out << walk.name; }

constexpr const char* kSearch = R"(
  uint find(uint x) {
    for (uint i = 0u; i < (a[1] & 3u); ++i)
      for (uint j = 0u; j < (a[2] & 3u); ++j) if (i + j == x) return i * 8u + j;
    return 99u;
  })";

constexpr WalkCase kCases[] = {
    {"QuaternionFromHelpersIsOneConstant", "inline",
     "OpFunctionCall 0 OpExtInst 0 OpFMul 0 OpStore 1",
     "v[0] = mul(turn(vec3(1, 2, 3), 40.0), turn(vec3(0, 1, 0), 10.0));", R"(
     vec4 turn(vec3 axis, float d) { float h = radians(d) / 2.0; return vec4(normalize(axis) * sin(h), cos(h)); }
     vec4 mul(vec4 p, vec4 q) {
       return vec4(p.w * q.xyz + q.w * p.xyz + cross(p.xyz, q.xyz), p.w * q.w - dot(p.xyz, q.xyz));
     })"},
    {"EarlyReturnBecomesAnArm", "inline", "OpFunctionCall 0 OpSwitch 0", "o[0] = pick(a[0]);",
     "uint pick(uint x) { if (x > 2u) return a[1] / x; o[1] = x; return 5u; }"},
    {"ReturnFromTwoLoops", nullptr, "OpFunctionCall 0 OpLoopMerge 2 OpVariable 4",
     "o[0] = find(a[0] & 3u);", kSearch},
    {"ValueFromALoopThatAReturnLeaves", nullptr, "OpFunctionCall 0 OpVariable 4",
     "o[0] = sum(a[0] & 7u);", R"(
     uint sum(uint n) {
       uint s = 0u, last;
       do { if (s == 3u) return 7u; last = s * a[1] + a[2]; } while (++s < n);
       return last + a[2];
     })"},
    {"OnlyACalleeWithOneExitGoesIntoAContinueConstruct", nullptr, "OpFunctionCall 1",
     "for (uint i = 0u; i < (a[0] & 7u); i = once(next(i))) o[i] = i;", R"(
     uint once(uint i) { return i + 1u; }
     uint next(uint i) { if (i == 2u) return 4u; return i; })"},
    {"StructsAndArraysArePromoted", nullptr, "OpVariable 4 OpIAdd 0",
     "S s; s.m[1] = uvec2(3u, a[0]); s.k = 4u; S t = s; o[0] = t.m[1].x + t.k;",
     "struct S { uvec2 m[2]; uint k; };"},
    {"PrivateInitializerIsKnown", "promote", "OpIMul 0 OpVariable 4", "bump(); o[0] = g * 3u;",
     "uint g = 4u; void bump() { ++g; }"},
    {"DynamicStoreHidesTheArray", nullptr, "OpVariable 5",
     "uint t[3] = uint[](1u, 2u, 3u); t[a[0] % 3u] = 9u; o[0] = t[1];"},
    {"DynamicStoreInALoopIsSeenByTheNextIteration", nullptr, "OpLoopMerge 1",
     "uint t[2] = uint[](1u, 2u); for (uint i = 0u; i < (a[0] & 3u); ++i) { o[i] = t[0]; t[a[i] & "
     "1u] = i + 7u; }"},
    {"DynamicLaneNeedsNoMemory", "promote", "OpVariable 4",
     "uvec4 t = uvec4(a[0]); t[a[1] & 3u] = 1u; o[0] = t[a[2] & 3u];"},
    {"CopiesOfAConstantShareOneTable", "constant-table", "OpVariable 5 OpStore 1",
     "o[0] = t[a[0] % 3u] + t[a[1] % 3u];", "const uint t[3] = uint[](5u, 6u, 8u);"},
    {"FilledArrayBecomesATable", "constant-table", "OpLoopMerge 0 OpStore 1",
     "uint t[100]; for (uint i = 0u; i < 100u; ++i) t[i] = i * i; o[0] = t[a[0] % 100u];"},
    {"KnownBranchLeavesOneArm", "known-branch", "OpBranchConditional 0",
     "uint k = 3u; if (k > 2u) o[0] = 1u; else o[1] = 2u;"},
    {"RepeatedConditionIsKnown", "known-branch", "OpBranchConditional 1",
     "bool c = a[0] > 2u; if (c) { o[0] = 1u; if (!c) o[1] = 2u; }"},
    {"ConditionIsNotKnownAfterItsBranch", nullptr, "OpBranchConditional 2",
     "bool c = a[0] > 2u; if (c) o[0] = 1u; if (c) o[1] = 2u;"},
    {"KnownSwitchFallsThrough", "known-branch", "OpSwitch 0 OpIAdd 0",
     "uint k = 1u, s = 0u; switch (k) { case 0u: s += 1u; case 1u: s += 2u; default: s += 4u; "
     "break; case 2u: s = 9u; } o[0] = s;"},
    {"RunTimeSwitchFallsThrough", nullptr, "OpSwitch 1",
     "uint s = 0u; switch (a[0] & 3u) { case 0u: s += 1u; case 1u: s += 2u; default: s += 4u; "
     "break; case 2u: s = 9u; } o[0] = s;"},
    {"ConstantLoopIsRun", "unroll", "OpLoopMerge 0 OpIAdd 0",
     "uint s = 0u; for (uint i = 0u; i < 5000u; ++i) { if (i % 3u == 0u) continue; s += i; } o[0] "
     "= s;"},
    {"LongLoopStays", nullptr, "OpLoopMerge 1",
     "for (uint i = 0u; i < 40u; ++i) o[i] = a[i] * 3u;"},
    {"MarkedLoopIsUnrolled", "unroll", "OpLoopMerge 0",
     "[[unroll]] for (uint i = 0u; i < 40u; ++i) o[i] = a[i] * 3u;"},
    {"MarkedLoopAroundALoopKeepsItsMark", nullptr, "OpLoopMerge 2 Unroll 1",
     "[[unroll]] for (uint i = 0u; i < 4u; ++i) for (uint j = 0u; j < (a[i] & 3u); ++j) o[j] += "
     "i;"},
    {"OneIterationAroundALoopIsUnrolled", "unroll", "OpLoopMerge 1",
     "for (uint i = 0u; i < 1u; ++i) for (uint j = 0u; j < (a[i] & 3u); ++j) o[j] += i;"},
    {"OneIterationThatCountsInItsBodyIsToo", "unroll", "OpLoopMerge 1",
     "uint i = 0u; while (i < 1u) { for (uint j = 0u; j < (a[i] & 3u); ++j) o[j] += i; ++i; }"},
    {"DontUnrollIsObeyed", nullptr, "OpLoopMerge 1",
     "[[dont_unroll]] for (uint i = 0u; i < 2u; ++i) o[i] = a[i];"},
    {"ShortLoopWithABreakIsUnrolled", "unroll", "OpLoopMerge 0",
     "uint i; for (i = 0u; i < 2u; ++i) if (a[i] > 2u) break; o[0] = i;"},
    {"LoopThatRunsOnceGoes", nullptr, "OpLoopMerge 0",
     "do { if (a[0] > 2u) break; o[0] = 1u; } while (false); o[1] = 2u;"},
    {"ValueThatALoopKeepsIsKnown", "steady-phi", "OpIMul 0 OpPhi 1",
     "uint k = 1u; for (uint i = 0u; i < (a[0] & 3u); ++i) { o[i] = k; k *= k; }"},
    {"ValueThatChangesLateIsNot", nullptr, "OpPhi 3",
     "uint k = 1u, m = 1u; for (uint i = 0u; i < (a[0] & 3u); ++i) { o[i] = k; k = m; m = 2u; }"},
    {"SmallIfIsASelect", "if-to-select", "OpBranchConditional 0 OpSelect 1",
     "uint x = a[0]; if (x > 2u) x += 5u; o[0] = x;"},
    {"DivisionStaysUnderItsGuard", nullptr, "OpBranchConditional 1",
     "uint x = a[0]; if (x != 0u) x = 9u / x; o[0] = x;"},
    {"EqualValuesAreReused", "reuse", "OpIMul 1 OpLoad 2",
     "o[0] = (a[0] * a[1]) / (1u | a[1] * a[0]);"},
    {"LoadIsNotReusedAcrossAStoreThatMayAlias", nullptr, "OpLoad 2", "o[0] = a[0]; o[1] = a[0];"},
    {"InOutParametersArePromoted", nullptr, "OpFunctionCall 0",
     "uint t[2] = uint[](1u, a[0]); swap(t[0], t[1]); o[0] = t[0] - t[1];",
     "void swap(inout uint x, inout uint y) { uint t = x; x = y; y = t; }"},
    {"RepeatedArithmeticIsHoisted", "hoist", "OpIMul 1 OpBitwiseXor 1",
     "uint x = a[0]; if (x > 2u) { if (x < 9u) o[0] = x * x ^ 5u; } else { o[1] = x * x ^ 5u; }"},
    {"RepeatedPushConstantIsLoadedOnce", "hoist", "OpLoad 2",
     "uint x = a[0]; if (x > 2u) o[0] = p.k; if (x == 1u) o[1] = p.k;",
     "layout(push_constant) uniform P { uint k; } p;"},
    {"PhiOfAHoistedValueGoesWithItsBranch", nullptr, "OpBranchConditional 0 OpSelect 0 OpIMul 2",
     "uint x = a[0], y; if (x > 2u) y = x * x * x; else y = x * x * x; o[0] = y;"},
    {"ConstantFromTheAlgebraTakesItsBranch", nullptr, "OpBranchConditional 0",
     "float x = f[0]; if (x * 2.0 + x * 2.0 - x * 4.0 > 1.0) o[0] = 1u; else o[1] = 2u;"},
    {"PrivatePassedToACalleeIsPromoted", nullptr, "OpVariable 4", "g = a[0]; twice(g); o[0] = g;",
     "uint g; void twice(inout uint x) { x *= 2u; }"},
    {"RepeatedDivisionIsNot", nullptr, "OpUDiv 2",
     "uint x = a[0]; if (x > 2u) o[0] = 9u / x; if (x == 1u) o[1] = 9u / x;"},
    {"StoredValueIsNotLoadedBack", "known-memory", "OpLoad 0", "o[0] = 3u; o[1] = o[0] + 1u;"},
    {"StoreThatMayAliasForcesALoad", nullptr, "OpLoad 2",
     "o[0] = 3u; o[a[0] & 1u] = 4u; o[2] = o[0];"},
    {"OtherBufferMayAlias", nullptr, "OpLoad 1", "o[0] = 3u; v[0].x = 1.0; o[2] = o[0];"},
    {"BarrierForcesALoad", nullptr, "OpLoad 1", "s = 3u; barrier(); o[0] = s;", "shared uint s;"},
    {"CoherentIsLoadedEachTime", nullptr, "OpLoad 2", "o[0] = c.x + c.x;",
     "layout(binding = 5) coherent buffer C { uint x; } c;"},
    {"VolatileIsStoredEachTime", nullptr, "OpStore 2", "c.x = 1u; c.x = 2u;",
     "layout(binding = 5) volatile buffer C { uint x; } c;"},
    {"OverwrittenStoreGoes", "overwritten-store", "OpStore 1", "o[0] = 1u; o[0] = 2u;"},
    {"StoreThatMayBeReadStays", nullptr, "OpStore 2", "o[0] = 1u; o[0] = o[a[0] & 1u] + 2u;"},
    {"StoreBeforeAnAtomicStays", nullptr, "OpStore 2",
     "o[0] = 1u; atomicAdd(o[1], 1u); o[0] = 2u;"},
    {"CopiedArrayIsReadInPlace", "read-in-place", "OpVariable 5 OpStore 1",
     "uint t[8] = p.k; o[0] = t[a[0] & 7u];", "layout(binding = 5) uniform P { uint k[8]; } p;"},
    {"OneMemberOfACopyIsLoaded", "narrow-load", "OpLoad 1 OpCompositeExtract 0",
     "S s = p.s; o[0] = s.k;",
     "struct S { mat4 m; uint k; }; layout(push_constant) uniform P { S s; } p;"},
    {"WhatBothArmsDoIsDoneOnce", "common-to-arms", "OpUDiv 1",
     "uint x = a[0], y = a[1] | 1u; if (x > 2u) o[0] = x / y; else o[1] = x / y;"},
    {"BranchBoundsItsValue", "needless-integer-limit", "OpExtInst 0",
     "uint x = a[0]; if (x < 4u) o[0] = min(x, 9u);"},
    {"BoundEndsWithItsBranch", nullptr, "OpExtInst 1",
     "uint x = a[0]; if (x < 4u) o[0] = 1u; o[1] = min(x, 9u);"},
    {"CounterIsBounded", "needless-mask", "OpUMod 0",
     "for (uint i = 0u; i < 100u; ++i) o[i % 128u] = a[i] * a[i + 1u];"},
    {"DeadLoopGoes", nullptr, "OpLoopMerge 0",
     "uint s = 0u; for (uint i = 0u; i < (a[0] & 7u); ++i) s += a[i]; o[0] = 1u;"},
    {"ModfOnAConstantIsAStore", nullptr, "OpExtInst 0",
     "float whole; v[0].x = modf(2.5, whole); v[0].y = whole;"},
};

class WalkTest : public testing::TestWithParam<WalkCase> {};

TEST_P(WalkTest, Folds) {
  const WalkCase& walk = GetParam();
  const Words input = ComputeShader(walk.body, walk.globals);
  const Words output = FoldVerified(input);
  std::istringstream counts(walk.counts);
  std::string word;
  for (int count = 0; counts >> word >> count;) {
    EXPECT_EQ(Count(output, word), count) << word << "\n" << Disassemble(output);
  }
  if (walk.rule != nullptr) {
    EXPECT_NE(FoldVerified(input, {.disabled_rules = {walk.rule}}), output);
  }
}

INSTANTIATE_TEST_SUITE_P(Walk, WalkTest, testing::ValuesIn(kCases),
                         [](const auto& walk) { return walk.param.name; });

// The others have tests of their own below.
TEST(PassRules, HaveACaseEach) {
  for (const rules::Rule& rule : rules::Table::Get().rules()) {
    if (!rule.statements.empty() || rule.operation != nullptr ||
        rule.name.starts_with("algebra-") || rule.name.starts_with("preshader-") ||
        rule.name.starts_with("link-") || rule.name == "spec-constant-op" ||
        rule.name == "constant-offset" || rule.name == "unused-capability") {
      continue;
    }
    EXPECT_TRUE(std::any_of(std::begin(kCases), std::end(kCases), [&](const WalkCase& walk) {
      return walk.rule != nullptr && walk.rule == rule.name;
    })) << rule.name;
  }
}

TEST(ImageOperands, AnOffsetThatBecomesConstantIsConstOffset) {
  const Words input = CompileGlsl(R"(#version 450
    layout(binding = 0) uniform sampler2D image;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { ivec2 step = ivec2(1, 2); color = textureGatherOffset(image, uv, step); })",
                                  Stage::kFragment);
  const Words output = FoldVerified(input);
  EXPECT_EQ(Count(output, "ConstOffset"), 1);
  EXPECT_EQ(Count(output, "ImageGatherExtended"), 0);
  for (const char* rule : {"constant-offset", "unused-capability"})
    EXPECT_EQ(Count(FoldValid(input, {.disabled_rules = {rule}}), "ImageGatherExtended"), 1)
        << rule;
}

TEST(SpecConstants, FoldOnlyWhereNoDefaultIsInvolved) {
  const Words input = ComputeAssembly(
      "%sum = OpIAdd %uint %plain %open\n%x = OpIMul %uint %sum %spec\nOpStore %out %x\nOpReturn",
      "OpDecorate %spec SpecId 3",
      R"(%spec = OpSpecConstant %uint 1
         %plain = OpSpecConstantOp %uint IMul %u3 %u4
         %open = OpSpecConstantOp %uint IAdd %spec %u2)");
  const Words output = FoldVerified(input);
  EXPECT_EQ(Count(output, "OpSpecConstantOp"), 1);
  EXPECT_EQ(Count(output, "OpIMul"), 1);
  EXPECT_EQ(
      Count(FoldVerified(input, {.disabled_rules = {"spec-constant-op"}}), "OpSpecConstantOp"), 2);
}

TEST(AccessChains, AreMerged) {
  const Words input = ComputeAssembly(R"(
    %row = OpAccessChain %row_pointer %grid %a
    %cell = OpAccessChain %cell_pointer %row %b
    OpStore %cell %u1
    OpReturn)",
                                      "", R"(
    %row_type = OpTypeArray %uint %u4
    %grid_type = OpTypeArray %row_type %u4
    %grid_pointer = OpTypePointer Workgroup %grid_type
    %row_pointer = OpTypePointer Workgroup %row_type
    %cell_pointer = OpTypePointer Workgroup %uint
    %grid = OpVariable %grid_pointer Workgroup)");
  const int merged = Count(FoldValid(input), "OpAccessChain");
  EXPECT_EQ(Count(FoldValid(input, {.disabled_rules = {"merge-access-chains"}}), "OpAccessChain"),
            merged + 1);
}

TEST(AccessChains, NeverGetANegativeConstantIndex) {
  const Words output = FoldValid(ComputeShader("int i = 2; i -= 3; if (a[0] > 9u) o[i] = 1u;"));
  EXPECT_EQ(Count(output, "OpCopyObject"), 1);
}

TEST(AccessChains, NorOneThatTheAlgebraMakes) {
  const Words output = FoldValid(
      ComputeShader("int x = int(a[1]); if (a[0] > 9u) o[x * 2 + x * 3 - x * 5 - 1] = 1u;"));
  EXPECT_EQ(Count(output, "OpCopyObject"), 1);
}

TEST(Folding, ChangesNothingTheSecondTime) {
  const Words once = FoldValid(ComputeShader("o[0] = find(a[0] & 3u);", kSearch));
  EXPECT_EQ(FoldValid(once), once);
}

}  // namespace
}  // namespace spvfold::test
