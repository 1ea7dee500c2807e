// Answers that are known without an oracle, and edge cases that random operands would miss.
#include <gtest/gtest.h>

#include <cmath>

#include "eval/call.h"

namespace spvfold::eval {
namespace {

using enum Op;
constexpr double kInf = INFINITY;

struct Floats {
  Floats(double x) : lanes{x} {}
  Floats(std::initializer_list<double> list) : lanes(list) {}
  Floats(uint8_t column_count, std::vector<double> list)
      : lanes(std::move(list)), columns(column_count) {}

  Value ToValue(uint8_t width) const {
    Value value{{Kind::kFloat, width, static_cast<uint8_t>(lanes.size() / columns), columns}, {}};
    for (size_t i = 0; i < lanes.size(); ++i) value.lanes[i] = FromDouble(lanes[i], width);
    return value;
  }

  std::vector<double> lanes;
  uint8_t columns = 1;
};

Floats Columns(uint8_t count, std::vector<double> lanes) { return {count, std::move(lanes)}; }

struct Case {
  Op op;
  std::vector<Floats> operands;
  Floats result;
  Outcome outcome = Outcome::kDone;
};

void Check(const Case& test, uint8_t width, const Context& context = {}) {
  const Value result = test.result.ToValue(width);
  Call call{context, {}, {result.shape}};
  for (const Floats& operand : test.operands) call.operands.push_back(operand.ToValue(width));
  const Answer answer = call.Evaluate(test.op);
  ASSERT_EQ(answer.outcome, test.outcome) << call.Describe(test.op);
  for (size_t i = 0; i < answer.lanes.size(); ++i) {
    EXPECT_EQ(answer.lanes[i], result.lanes[i]) << call.Describe(test.op) << ", lane " << i;
  }
}

void CheckAtEveryWidth(const std::vector<Case>& cases, const Context& context = {}) {
  for (const Case& test : cases) {
    for (const uint8_t width : {16, 32, 64}) Check(test, width, context);
  }
}

TEST(KnownAnswerTest, ExactResultsFoldInEveryMode) {
  const Floats m = Columns(4, {1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4});
  const std::vector<Case> cases = {
      {OpVectorTimesMatrix, {{1, 2, 3, 4}, m}, {30, 30, 30, 30}},
      {OpMatrixTimesVector, {m, {1, 2, 3, 4}}, {10, 20, 30, 40}},
      {OpVectorTimesMatrix, {{1, 2}, Columns(3, {1, 2, 3, 4, 5, 6})}, {5, 11, 17}},
      {GlslDeterminant, {Columns(3, {0, 2, 1, 3, -1, 4, 5, 2, -3})}, 69},
      {GlslMatrixInverse, {Columns(2, {0, 2, -4, 0})}, Columns(2, {0, -0.25, 0.5, 0})},
      {GlslCross, {{1, 2, 3}, {4, 5, 6}}, {-3, 6, -3}},
      {GlslLength, {{2, -3, 6}}, 7},
      {GlslLength, {-2.5}, 2.5},
      {GlslNormalize, {{0, -49, 0}}, {0, -1, 0}},
      {GlslRefract, {{0.75, -0.5}, {0, 1}, 2}, {0, 0}},
      {GlslSmoothStep, {1, 5, 2}, 0.15625},
      {OpFMod, {-5.5, 4}, 2.5},
      {OpFRem, {-5.5, 4}, -1.5},
      {GlslExp2, {3}, 8},
      {GlslPow, {2, 10}, 1024},
      {GlslPow, {6.25, 1.5}, 15.625},
      {GlslSqrt, {4}, 2},
      {GlslInverseSqrt, {0.0625}, 4},
      {GlslSin, {0}, 0},
      {GlslCos, {0}, 1},
      {GlslAcos, {1}, 0},
      {GlslLog2, {8}, 3},
      {ClLog10, {1000}, 3},
      {ClExp10, {4}, 10000},
      {ClCbrt, {-27}, -3},
      {ClHypot, {5, 12}, 13},
      {ClCospi, {0.5}, 0},
      {ClTanpi, {0.75}, -1},
      {ClAtan2pi, {2, -2}, 0.75},
      {ClTgamma, {6}, 120},
      {ClLgamma, {2}, 0},
  };
  for (const Rounding rounding : {Rounding::kNearestEven, Rounding::kTowardZero,
                                  Rounding::kTowardPositive, Rounding::kTowardNegative}) {
    Context context;
    context.modes.fill({rounding});
    CheckAtEveryWidth(cases, context);
  }
}

TEST(KnownAnswerTest, PowersThatAreTiesGoToEven) {
  Check({GlslPow, {47, 2}, 2208}, 16);
  Check({GlslPow, {4097, 2}, 16785408}, 32);
  Check({GlslExp2, {-150}, 0}, 32);
}

TEST(KnownAnswerTest, RoundsOnce) {
  Context toward_zero;
  toward_zero.modes.fill({Rounding::kTowardZero});
  Check({OpFSub, {1, 0x1p-90}, 0x1.fffffep-1}, 32, toward_zero);
  Check({OpFMul, {0x1p127, 4}, 0x1.fffffep127}, 32, toward_zero);
  Check({OpFmaKHR, {4097, 4097, 0x1p-60}, 16785410}, 32);
  const Value integer{{Kind::kInt, 64}, {(uint64_t{1} << 60) + (uint64_t{1} << 36) + 1}};
  const Call convert{{}, {integer}, {{Kind::kFloat, 32}}};
  EXPECT_EQ(convert.Evaluate(OpConvertUToF).lanes.at(0), FromDouble(0x1.000002p60, 32));
}

TEST(KnownAnswerTest, LengthsNeitherOverflowNorUnderflow) {
  for (const auto& [width, scale] : {std::pair<uint8_t, double>{16, 0x1p12},
                                     {32, 0x1p120},
                                     {32, 0x1p-140},
                                     {64, 0x1p1000},
                                     {64, 0x1p-1070}}) {
    Check({ClLength, {{3 * scale, 4 * scale}}, 5 * scale}, width);
    Check({ClNormalize, {{0, scale}}, {0, 1}}, width);
  }
  CheckAtEveryWidth({{ClNormalize, {{-kInf, 5}}, {-1, 0}}, {ClLength, {{-kInf, 5}}, kInf}});
}

TEST(KnownAnswerTest, UndefinedResultsAreDeclinedInEveryContext) {
  CheckAtEveryWidth({
      {GlslPow, {-2, 2}, 0, Outcome::kUndefined},
      {GlslPow, {0, 0}, 0, Outcome::kUndefined},
      {GlslAtan2, {0, 0}, 0, Outcome::kUndefined},
      {GlslFClamp, {0, 2, 1}, 0, Outcome::kUndefined},
      {GlslSmoothStep, {1, 1, 2}, 0, Outcome::kUndefined},
      {GlslNormalize, {{0, 0}}, {0, 0}, Outcome::kUndefined},
      {GlslMatrixInverse,
       {Columns(2, {1, 2, 2, 4})},
       Columns(2, {0, 0, 0, 0}),
       Outcome::kUndefined},
      {OpFMod, {1, 0}, 0, Outcome::kUndefined},
  });
}

TEST(KnownAnswerTest, OnlyNewNansAndInfinitiesAreAssumedAway) {
  Context fast;
  fast.assume_not_nan = fast.assume_not_inf = true;
  for (Case test : {Case{OpFDiv, {1, 0}, kInf}, Case{GlslLog, {0}, -kInf},
                    Case{GlslSqrt, {-1}, NAN}, Case{OpFMul, {0, kInf}, NAN}}) {
    CheckAtEveryWidth({test});
    test.outcome = Outcome::kUndefined;
    CheckAtEveryWidth({test}, fast);
  }
  CheckAtEveryWidth({{OpFAdd, {kInf, 1}, kInf}, {OpFAdd, {NAN, 1}, NAN}}, fast);
  Check({OpQuantizeToF16, {1e6}, kInf}, 32, fast);
}

TEST(KnownAnswerTest, ARemainderThatDevicesDisagreeOnIsLeftToThem) {
  Check({OpFMod, {1, 0.1}, 0, Outcome::kUncertain}, 32);
  Check({OpFMod, {1e10, 3}, 0, Outcome::kUncertain}, 32);
  CheckAtEveryWidth({{OpFMod, {6, 3}, 0}, {OpFMod, {-6, 3}, 0}});
  Context kernel;
  kernel.opencl = true;
  Check({OpFMod, {1, 0.1}, 1 - 9 * static_cast<double>(0.1F)}, 32, kernel);
}

}  // namespace
}  // namespace spvfold::eval
