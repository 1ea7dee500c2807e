// Past a limit comes a clear refusal; past a budget, right code that is less folded.

#include <gmock/gmock.h>

#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

std::string NestedIfs(int depth) {
  std::string opening = "%c = OpULessThan %bool %a %b\n";
  std::string closing;
  for (int i = 0; i < depth; ++i) {
    const std::string n = std::to_string(i);
    opening.append("OpSelectionMerge %m")
        .append(n)
        .append(" None\nOpBranchConditional %c %t")
        .append(n);
    opening.append(" %m").append(n).append("\n%t").append(n).append(" = OpLabel\n");
    closing.insert(
        0, std::string("OpBranch %m").append(n).append("\n%m").append(n).append(" = OpLabel\n"));
  }
  return opening + "OpStore %out %a\n" + closing + "OpReturn";
}

TEST(Limits, NestingUpToTheLimitFolds) {
  const Result result = Fold(ComputeAssembly(NestedIfs(1023)));
  ASSERT_TRUE(result.ok);
  EXPECT_EQ(Count(result.words, "OpSelectionMerge"), 1);
}

TEST(Limits, DeeperNestingIsRefused) {
  const Result result = Fold(ComputeAssembly(NestedIfs(1024)));
  ASSERT_FALSE(result.ok);
  EXPECT_THAT(result.diagnostics[0].message, HasSubstr("1023"));
}

TEST(Limits, AHugeIdBoundIsOnlyAClaim) {
  const Words honest = ComputeShader("uint x = 2u; o[0] = x + x;");
  Words boastful = honest;
  boastful[3] = 0xffffffff;
  EXPECT_EQ(Fold(boastful).words, FoldValid(honest));
}

TEST(Limits, AHugeNullArrayIsNotSpelledOut) {
  const Words output = FoldValid(ComputeAssembly(
      "%changed = OpCompositeInsert %huge %a %null 7\n%x = OpCompositeExtract %uint %changed 9\n"
      "OpStore %out %x\nOpReturn",
      "",
      "%size = OpConstant %uint 2000000000\n%huge = OpTypeArray %uint %size\n%null = "
      "OpConstantNull %huge"));
  EXPECT_LT(output.size(), 200U);
}

TEST(Limits, VariablesThatWouldNeedTooManyPhisStayInMemory) {
  constexpr int kCount = 300;
  std::string declared, assigned, stored;
  for (int i = 0; i < kCount; ++i) {
    const std::string n = std::to_string(i);
    declared.append("uint x").append(n).append(" = 0u;");
    assigned.append("x").append(n).append(" = i + 1u; if (a[i] == ").append(n).append("u) break;");
    stored.append("o[").append(n).append("] = x").append(n).append(";");
  }
  const Words input =
      ComputeShader(declared + "for (uint i = 0u; i < a[9] % 3u; ++i) {" + assigned + "}" + stored);
  const Words output = FoldValid(input);
  EXPECT_LT(output.size(), 2 * input.size());
  EXPECT_EQ(Compare(input, output, {.invocations = 64}).verdict, Verdict::kSame);
}

TEST(Limits, AnEndlessConstantLoopStaysALoop) {
  const Words output = FoldValid(ComputeShader("uint i = 0u; while (i != 1u) i += 2u; o[0] = i;"));
  EXPECT_EQ(Count(output, "OpLoopMerge"), 1);
}

TEST(Limits, NestedLoopsOfTwoTripsDoNotDoubleAtEachLevel) {
  std::string body = "x = sin(x) * x + f[1];";
  for (int level = 0; level < 12; ++level) {
    body =
        std::string("{ int i = 0; do ").append("{ ").append(body).append(" } while (++i < 2); }");
  }
  const Words output = FoldValid(ComputeShader("float x = f[0];" + body + "v[0].x = x;"));
  // The innermost few are no larger unrolled. All twelve would leave 4,096.
  EXPECT_LE(Count(output, "Sin"), 32);
}

TEST(Limits, RecursionStaysACall) {
  const Words input = ComputeAssembly("%1 = OpFunctionCall %void %again\nOpReturn", "", "", R"(
    %again = OpFunction %void None %signature
    %2 = OpLabel
    %3 = OpFunctionCall %void %again
    OpReturn
    OpFunctionEnd)");
  EXPECT_EQ(Count(FoldValid(input), "OpFunctionCall"), 2);
}

std::string Callers(int count, const std::string& call) {
  std::string functions = "uint g0(uint x) { return x * x + 1u; }\n";
  for (int i = 1; i <= count; ++i) {
    functions.append("#undef G\n#define G g").append(std::to_string(i - 1)).append("\nuint g");
    functions.append(std::to_string(i)).append("(uint x) { return ").append(call).append("; }\n");
  }
  return functions;
}

TEST(Limits, ADeepChainOfCallsIsInlinedInStretches) {
  const Words output =
      FoldVerified(ComputeShader("o[0] = g200(a[0]);", Callers(200, "G(x ^ 5u) * 3u")));
  EXPECT_EQ(Count(output, "OpFunctionCall"), 3);
}

TEST(Limits, ATreeOfCallsIsNotInlinedWhole) {
  const Words output =
      FoldValid(ComputeShader("o[0] = g24(a[0]);", Callers(24, "G(x * x) ^ G(x ^ 9u)")));
  EXPECT_GT(Count(output, "OpFunctionCall"), 0);
  EXPECT_LT(output.size(), 200'000U);
}

}  // namespace
}  // namespace spvfold::test
