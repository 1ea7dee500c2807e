// The ranges of random expressions hold every value that the evaluator gives them.

#include <gtest/gtest.h>

#include <cmath>

#include "rulefile/instances.h"

namespace spvfold::test {
namespace {

using rulefile::Instances;
using rulefile::Lanes;
using rulefile::Sample;

using enum Op;
using eval::Kind;
using ir::Id;

struct Opcode {
  Op op;
  int arity;
};

constexpr Opcode kInteger[] = {{OpIAdd, 2},
                               {OpISub, 2},
                               {OpIMul, 2},
                               {OpUDiv, 2},
                               {OpSDiv, 2},
                               {OpUMod, 2},
                               {OpSRem, 2},
                               {OpSMod, 2},
                               {OpBitwiseAnd, 2},
                               {OpBitwiseAnd, 2},
                               {OpBitwiseOr, 2},
                               {OpBitwiseXor, 2},
                               {OpNot, 1},
                               {OpSNegate, 1},
                               {GlslSAbs, 1},
                               {OpBitCount, 1},
                               {GlslUMin, 2},
                               {GlslUMax, 2},
                               {GlslSMin, 2},
                               {GlslSMax, 2},
                               {GlslUClamp, 3},
                               {GlslSClamp, 3},
                               {OpShiftLeftLogical, 2},
                               {OpShiftRightLogical, 2},
                               {OpShiftRightArithmetic, 2}};
constexpr Opcode kFloat[] = {{OpFAdd, 2},        {OpFSub, 2},   {OpFMul, 2},     {OpFDiv, 2},
                             {OpFNegate, 1},     {GlslFAbs, 1}, {GlslFMin, 2},   {GlslFMax, 2},
                             {GlslNMin, 2},      {GlslNMax, 2}, {GlslFClamp, 3}, {GlslNClamp, 3},
                             {GlslFloor, 1},     {GlslCeil, 1}, {GlslFract, 1},  {GlslSqrt, 1},
                             {GlslFSign, 1},     {GlslStep, 2}, {GlslSin, 1},    {GlslExp2, 1},
                             {GlslSmoothStep, 3}};

Id Expression(Instances& t, Kind kind, uint8_t width, int depth) {
  const Id type = t.Type({kind, width});
  if (depth == 0 || t.Below(5) == 0) {
    if (t.Below(3) == 0) return t.Input(type);
    if (t.Below(3) == 0) return t.Constant(type);
    const uint64_t small = t.Below(16);
    return kind == Kind::kInt ? t.builder.Splat(type, small)
                              : t.builder.Float(type, static_cast<double>(small) / 4 - 1);
  }
  if (kind == Kind::kFloat && t.Below(8) == 0)
    return t.Make(t.Below(2) == 0 ? OpConvertUToF : OpConvertSToF, type,
                  {Expression(t, Kind::kInt, width, depth - 1)});
  const std::span<const Opcode> shapes =
      kind == Kind::kInt ? std::span<const Opcode>(kInteger) : kFloat;
  const auto [op, arity] = shapes[t.Below(shapes.size())];
  std::vector<Id> operands(arity);
  for (Id& operand : operands) operand = Expression(t, kind, width, depth - 1);
  return t.Make(op, type, operands);
}

bool Holds(const analysis::Ranges& ranges, Id id, Kind kind, int width, uint64_t bits) {
  if (kind == Kind::kFloat) {
    const analysis::FloatRange range = ranges.Float(id, 0);
    const double value = eval::ToDouble(bits, width);
    return std::isnan(value) ? range.may_be_nan : range.low <= value && value <= range.high;
  }
  const analysis::IntRange range = ranges.Int(id, 0);
  const int64_t value = eval::SignExtend(bits, width);
  return (bits & ~range.maybe_one) == 0 && (bits & range.one) == range.one && range.min <= bits &&
         bits <= range.max && range.low <= value && value <= range.high;
}

TEST(Ranges, HoldEveryValue) {
  Instances t;
  int checked = 0;
  for (int i = 0; i < 6000; ++i) {
    const Kind kind = i % 2 == 0 ? Kind::kInt : Kind::kFloat;
    const auto width = static_cast<uint8_t>(16 << i % 3);
    const Id id = Expression(t, kind, width, 3);
    for (int run = 0; run < 6; ++run) {
      Sample sample{.edges = run % 2 == 0};
      sample.mode.rounding = static_cast<eval::Rounding>(t.Below(4));
      const std::optional<Lanes> value = t.Evaluate(id, sample);
      if (!value) continue;
      ASSERT_TRUE(Holds(t.builder.ranges(), id, kind, width, value->front()))
          << grammar::Info(t.module[id].op).name << " of node " << id.index << " gives "
          << value->front();
      ++checked;
    }
  }
  EXPECT_GT(checked, 15000);
}

}  // namespace
}  // namespace spvfold::test
