#include "grammar/grammar.h"

#include <gtest/gtest.h>

namespace spvfold::grammar {
namespace {

// One letter for each operand word: i for an id, l for a literal.
std::string Classes(Op op, const std::vector<uint32_t>& operands) {
  std::vector<uint8_t> is_id;
  const Match match = ClassifyOperands(op, operands, is_id);
  if (match != Match::kOk) return match == Match::kMalformed ? "malformed" : "unknown";
  std::string letters;
  for (const uint8_t flag : is_id) letters += flag != 0 ? 'i' : 'l';
  return letters;
}

TEST(Grammar, TellsIdsFromLiterals) {
  EXPECT_EQ(Classes(Op::OpVectorShuffle, {7, 8, 0, 5}), "iill");
  EXPECT_EQ(Classes(Op::OpImageSampleExplicitLod, {7, 8, 0x2 | 0x8, 9, 10}), "iilii");
  EXPECT_EQ(Classes(Op::OpLoad, {7, 0x2 | 0x10, 16, 9}), "illi");
  EXPECT_EQ(Classes(Op::OpEntryPoint, {5, 4, 0x6e69616d, 0, 9}), "lilli");
  EXPECT_EQ(Classes(Op::OpSpecConstantOp, {uint32_t(Op::OpCompositeExtract), 7, 1}), "lil");
  EXPECT_EQ(Classes(Op::OpName, {7, 0x69006d61}), "il");
  EXPECT_EQ(Classes(Op::ClVloadn, {7, 8, 4}), "iil");
}

TEST(Grammar, RefusesWrongCounts) {
  EXPECT_EQ(Classes(Op::OpFAdd, {7}), "malformed");
  EXPECT_EQ(Classes(Op::OpFAdd, {7, 8, 9}), "malformed");
  EXPECT_EQ(Classes(Op::OpName, {7, 0x6e69616d}), "malformed");
  EXPECT_EQ(Classes(Op::OpDecorate, {7, 999999}), "unknown");
}

TEST(Grammar, KeepsTheThreeOpcodeRangesApart) {
  EXPECT_STREQ(Info(GlslOp(13)).name, "Sin");
  EXPECT_STREQ(Info(ClOp(57)).name, "sin");
  EXPECT_FALSE(Info(CoreOp(uint32_t(Op::GlslSin))).known());
  EXPECT_FALSE(Info(GlslOp(kFirstClOp - kFirstGlslOp + 57)).known());
}

}  // namespace
}  // namespace spvfold::grammar
