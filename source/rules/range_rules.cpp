// Rules that the ranges of the operands decide.

#include <bit>

#include "ir/constants.h"
#include "rules/builder.h"
#include "rules/notation.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using namespace notation;
using analysis::IntRange;
using analysis::Relation;
using ir::Id;
using ir::Value;

template <typename Test>
bool EveryLane(Value value, Test test) {
  for (int lane = 0; lane < value.shape().lanes(); ++lane) {
    if (!test(lane)) return false;
  }
  return true;
}

// A constant, if `bits` knows each lane.
template <typename Bits>
Id KnownLanes(Builder& b, Value inst, Bits bits) {
  eval::Value result;
  result.shape = inst.shape();
  const bool known = EveryLane(inst, [&](int lane) {
    const auto found = bits(lane);
    result.lanes[lane] = found.value_or(0);
    return found.has_value();
  });
  return known ? MakeConstant(b.module(), inst.type_id(), result) : Id{};
}

Id AllBitsKnown(Builder& b, const Match& m) {
  return KnownLanes(b, m, [&](int lane) {
    const IntRange range = b.ranges().Int(m, lane);
    return range.complete() ? std::optional(range.one) : std::nullopt;
  });
}

// `kResult`, if the integers `kFirst` and `kSecond` pass the test in every lane.
template <Variable kResult, Variable kFirst, Variable kSecond, auto kTest>
Id IfBits(Builder& b, const Match& m) {
  const bool holds = EveryLane(m, [&](int lane) {
    return kTest(b.ranges().Int(m[kFirst], lane), b.ranges().Int(m[kSecond], lane));
  });
  return holds ? m[kResult].id() : Id{};
}

bool IsWithin(const IntRange& a, const IntRange& b) { return (a.maybe_one & ~b.one) == 0; }
bool IsDisjoint(const IntRange& a, const IntRange& b) { return (a.maybe_one & b.maybe_one) == 0; }
bool IsBelow(const IntRange& a, const IntRange& b) { return a.max < b.min; }
bool IsBelowSigned(const IntRange& a, const IntRange& b) { return a.low >= 0 && a.high < b.low; }

// (x | y) & c, where the mask drops all of y.
Id MaskOneSide(Builder& b, const Match& m) {
  if (!IfBits<x, y, c, IsDisjoint>(b, m)) return {};
  return b.Make(OpBitwiseAnd, m.type_id(), {m[x], m[c]});
}

// A carry only goes up.
bool IsAbove(const IntRange& a, const IntRange& b) {
  return (a.maybe_one & eval::LowBits(static_cast<int>(std::bit_width(b.maybe_one)))) == 0;
}

bool AddsAConstant(const Match& m) { return m[y].constant(); }

// (x + y) & c, likewise.
Id MaskOneTerm(Builder& b, const Match& m) {
  if (!IfBits<x, y, c, IsAbove>(b, m)) return {};
  return b.Make(OpBitwiseAnd, m.type_id(), {m[x], m[c]});
}

Id DecideComparison(Builder& b, const Match& m) {
  const std::optional<Relation> relation = analysis::RelationOf(m);
  if (!relation || m.attributes().has(ir::Attributes::kRelaxed)) return {};
  if (m[x].constant() && m[y].constant()) return {};  // That is for the evaluator.
  // One that only a NaN can fail is there to catch it.
  return KnownLanes(b, m,
                    [&](int lane) { return b.ranges().Decide(*relation, lane, /*no_nan=*/false); });
}

// Whatever the instruction permits, only what makes NaN impossible counts.
Id NeverNan(Builder& b, const Match& m) {
  const bool never =
      EveryLane(m, [&](int lane) { return !b.ranges().Float(m[x], lane).may_be_nan; });
  return never ? b.Splat(m.type_id(), 0) : Id{};
}

bool IsAtMost(const Builder& b, Value inst, Id left, Id right) {
  const Op op = inst.op();
  const bool is_signed = op == GlslSMin || op == GlslSMax || op == GlslSClamp;
  const Relation relation{left, right, Relation::Kind::kAtMost,
                          inst.type().is(eval::Kind::kFloat) ? Relation::Domain::kFloat
                          : is_signed                        ? Relation::Domain::kSigned
                                                             : Relation::Domain::kUnsigned};
  // NMin and its kin are there to stop a NaN.
  const bool no_nan = op < GlslNMin;
  return EveryLane(inst,
                   [&](int lane) { return b.ranges().Decide(relation, lane, no_nan) == true; });
}

Id Lesser(Builder& b, const Match& m) { return IsAtMost(b, m, m[x], m[y]) ? m[x].id() : Id{}; }
Id Greater(Builder& b, const Match& m) { return IsAtMost(b, m, m[y], m[x]) ? m[x].id() : Id{}; }

Id Clamped(Builder& b, const Match& m) {
  return IsAtMost(b, m, m[y], m[x]) && IsAtMost(b, m, m[x], m[z]) ? m[x].id() : Id{};
}

Id NotNegative(Builder& b, const Match& m) {
  const bool holds = EveryLane(m, [&](int lane) {
    return m.is(GlslFAbs) ? b.ranges().Float(m[x], lane).low >= 0
                          : b.ranges().Int(m[x], lane).low >= 0;
  });
  return holds ? m[x].id() : Id{};
}

constexpr Pattern IntegerComparison =
    AnyOf(OpIEqual, OpINotEqual, OpULessThan, OpUGreaterThan, OpULessThanEqual, OpUGreaterThanEqual,
          OpSLessThan, OpSGreaterThan, OpSLessThanEqual, OpSGreaterThanEqual);
constexpr Pattern FloatComparison =
    AnyOf(OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan,
          OpFUnordLessThan, OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual,
          OpFUnordLessThanEqual, OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual);

// clang-format off
constexpr Statement kRangeRules[] = {
    Rewrite("known-bits", "A result whose every bit is known is a constant.", kExact,
            AnyOf(OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical, OpShiftRightLogical,
                  OpShiftRightArithmetic, OpUDiv, OpSDiv, OpUMod)(x, c), AllBitsKnown),
    Also(AnyOf(OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic)(0, x), 0),
    Rewrite("needless-mask", "A mask or remainder that can change no bit goes.", kExact,
            BitwiseAnd(x, c), IfBits<x, x, c, IsWithin>),
    Also(BitwiseOr(x, c), IfBits<x, c, x, IsWithin>),
    Also(UMod(x, y), IfBits<x, x, y, IsBelow>),
    Also(AnyOf(OpSRem, OpSMod)(x, y), IfBits<x, x, y, IsBelowSigned>),
    Also(BitwiseAnd(AnyOf(OpBitwiseOr, OpBitwiseXor)(x, y), c), MaskOneSide),
    Also(BitwiseAnd(AnyOf(OpIAdd, OpISub)(x, y), c), MaskOneTerm).When(AddsAConstant),
    Rewrite("compare-known-bits", "A comparison that the known bits or range decide is a constant.",
            kExact, IntegerComparison(x, y), DecideComparison),
    Rewrite("needless-integer-limit", "A min, max, clamp or abs that can change nothing goes.",
            kExact, AnyOf(GlslUMin, GlslSMin)(x, y), Lesser),
    Also(AnyOf(GlslUMax, GlslSMax)(x, y), Greater),
    Also(AnyOf(GlslUClamp, GlslSClamp)(x, y, z), Clamped),
    Also(Is(GlslSAbs)(x), NotNegative),
    Rewrite("compare-float-range", "A comparison that the bounds decide is a constant.",
            ir::kNoFlush, FloatComparison(x, y), DecideComparison),
    Also(Is(OpIsNan)(x), NeverNan),
    Rewrite("needless-float-limit", "A min, max, clamp or abs that can change nothing goes.",
            ir::kNotNaN | ir::kNoSignedZero | ir::kNoFlush, AnyOf(GlslFMin, GlslNMin)(x, y), Lesser),
    Also(AnyOf(GlslFMin, GlslNMin)(y, x), Lesser),
    Also(AnyOf(GlslFMax, GlslNMax)(x, y), Greater),
    Also(AnyOf(GlslFMax, GlslNMax)(y, x), Greater),
    Also(AnyOf(GlslFClamp, GlslNClamp)(x, y, z), Clamped),
    Also(FAbs(x), NotNegative),
};
// clang-format on

}  // namespace

std::span<const Statement> RangeRules() { return kRangeRules; }

}  // namespace spvfold::rules
