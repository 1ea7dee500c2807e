// Operands, decorations and instruction sets that the grammar lacks. SPIRV-Tools lacks them too, so
// they are patched into the words, and out again to validate the result.

#include <gmock/gmock.h>

#include "binary/reader.h"
#include "binary/writer.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

// Adds `amount` to a word of each instruction with this opcode and size.
Words Patched(Words words, Op op, uint32_t size, uint32_t word, uint32_t amount) {
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += words[at] >> 16) {
    if (words[at] == (size << 16 | static_cast<uint32_t>(op))) words[at + word] += amount;
  }
  return words;
}

Words FoldPatched(const Words& input, Op op, uint32_t size, uint32_t word, uint32_t amount) {
  const Result result = Fold(Patched(input, op, size, word, amount));
  EXPECT_TRUE(result.diagnostics.empty());
  Words output = Patched(result.words, op, size, word, -amount);
  EXPECT_EQ(Validate(output), "");
  return output;
}

TEST(Newer, AnOperandKeepsWhatItMayName) {
  const Words input = ComputeAssembly(R"(
    %six = OpIMul %uint %u2 %u3
    %four = OpIAdd %uint %u2 %u2
    OpStore %a_pointer %four
    OpStore %out %six Aligned 4
    OpReturn)");
  // The mask gains an unknown bit, whose parameter is the id of %six.
  Words words = input;
  const auto store = std::find(words.begin(), words.end(), 5 << 16 | uint32_t(Op::OpStore));
  const uint32_t six = store[2];
  store[3] = 0x4000'0000;
  store[4] = six;
  Words output = Fold(words).words;
  const auto kept = std::find(output.begin(), output.end(), 5 << 16 | uint32_t(Op::OpStore));
  ASSERT_NE(kept, output.end());
  EXPECT_THAT(std::span(kept + 2, 3), testing::ElementsAre(six, 0x4000'0000, six));
  kept[3] = MemoryAccess::kAligned;
  kept[4] = 4;
  EXPECT_EQ(Validate(output), "");
  EXPECT_EQ(Count(output, "OpIMul"), 1);
  EXPECT_EQ(Count(output, "OpIAdd"), 0);
}

TEST(Newer, ADecorationBlocksEveryRewriteOfItsTarget) {
  const Words input = ComputeAssembly(R"(
    %x = OpIMul %uint %a %u1
    %y = OpIMul %uint %u2 %u3
    %z = OpIAdd %uint %u2 %u2
    OpStore %a_pointer %x
    OpStore %b_pointer %y
    OpStore %out %z
    OpReturn)",
                                      "OpDecorate %x Uniform\nOpDecorate %y Uniform");
  const Words output = FoldPatched(input, Op::OpDecorate, 3, 2, 0x10'0000);
  EXPECT_EQ(Count(output, "OpIMul"), 2);
  EXPECT_EQ(Count(output, "Uniform"), 2);
  EXPECT_EQ(Count(output, "OpIAdd"), 0);
}

TEST(Newer, AnExecutionModeMayChangeTheRounding) {
  const Words input = ComputeShader("float x = 1.0; v[0] = vec4(x + 1e-30, x * 2.0, f[0] * x, 0);");
  const Words output = FoldPatched(input, Op::OpExecutionMode, 6, 2, 0x10'0000);
  EXPECT_EQ(Count(output, "OpFAdd"), 1);
  EXPECT_EQ(Count(output, "OpFMul"), 1);
}

TEST(Newer, AnInstructionSetStopsNothingElse) {
  const Words input = ComputeShader("uint x = 3u; o[0] = x * 2u; v[0] = sin(v[1]);");
  const Words output = FoldPatched(input, Op::OpExtInstImport, 6, 2, 1);
  EXPECT_EQ(Count(output, "Sin"), 1);
  EXPECT_EQ(Count(output, "OpIMul"), 0);
}

TEST(Writer, NeverPassesTheIdLimit) {
  const Words input = ComputeShader("o[0] = a[1] * a[2];");
  for (const bool room : {true, false}) {
    Words words = input;
    ir::Module module;
    ASSERT_TRUE(Read(words, binary::Bodies::kRegions, module).status.ok());
    words[3] = 1;
    EXPECT_EQ(binary::Write(module, room ? input[3] + 8 : 8).has_value(), room);
  }
}

TEST(Writer, SwizzlesNoConstant) {
  for (const char* value :
       {"vec4(v[1].xyz, 1)", "vec4(0, v[1].zx, 1)", "vec4(v[1].w, 2, v[1].zw)"}) {
    const std::string text =
        Disassemble(FoldVerified(ComputeShader(std::string("v[0] = ") + value + ";")));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("OpVectorShuffle %v4float"))) << value;
  }
}

}  // namespace
}  // namespace spvfold::test
