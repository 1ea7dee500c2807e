#include "grammar/grammar.h"

#include <gtest/gtest.h>

namespace spvfold::grammar {
namespace {

// One letter for each operand word: l for a literal, i for an id, ? if it is not known.
std::string Classes(Op op, const std::vector<uint32_t>& operands) {
  std::vector<Word> kinds;
  if (ClassifyOperands(op, operands, kinds) == Match::kMalformed) return "malformed";
  std::string letters;
  for (const Word kind : kinds) letters += "li?"[static_cast<int>(kind)];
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
}

TEST(Grammar, MarksWhatIsNewer) {
  EXPECT_EQ(Classes(Op::OpDecorate, {7, 999999, 8}), "il?");
  EXPECT_EQ(Classes(Op::OpLoad, {7, 0x2 | 0x4000'0000, 16, 9}), "ill?");
  EXPECT_EQ(Classes(Op::OpReportIntersectionKHR, {7, 8, 9}), "ii?");
}

TEST(Grammar, KeepsTheThreeOpcodeRangesApart) {
  EXPECT_STREQ(Info(ExtendedOp(kFirstGlslOp, 13)).name, "Sin");
  EXPECT_STREQ(Info(ExtendedOp(kFirstClOp, 57)).name, "sin");
  EXPECT_FALSE(Info(CoreOp(uint32_t(Op::GlslSin))).known());
  EXPECT_FALSE(Info(ExtendedOp(kFirstGlslOp, kFirstClOp - kFirstGlslOp + 57)).known());
}

}  // namespace
}  // namespace spvfold::grammar
