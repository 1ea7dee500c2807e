// Identities of integers. They hold for every value, with arithmetic that wraps.

#include <bit>
#include <optional>

#include "ir/constants.h"
#include "rules/builder.h"
#include "rules/known_bits.h"

namespace spvfold::rules {
namespace {

using enum Op;
using ir::Id;
using ir::Value;

std::optional<uint64_t> Bits(Value value) { return SplatBits(value.module(), value); }
uint64_t AllOnes(Value value) { return eval::LowBits(value.shape().width); }

Id RightZero(Builder&, Value inst) { return Bits(inst[1]) == 0 ? inst[0] : Id{}; }

Id RightOne(Builder&, Value inst) { return Bits(inst[1]) == 1 ? inst[0] : Id{}; }

Id ZeroResult(Builder& b, Value inst) {
  const bool remainder = inst.is(OpUMod) || inst.is(OpSRem) || inst.is(OpSMod);
  const bool zero = inst.is(OpIMul) ? Bits(inst[1]) == 0
                    : remainder     ? Bits(inst[1]) == 1
                                    : inst[0] == inst[1];
  return zero ? b.Splat(inst.type_id(), 0) : Id{};
}

Id SameOperands(Builder&, Value inst) { return inst[0] == inst[1] ? inst[0] : Id{}; }

Id Twice(Builder&, Value inst) { return inst[0].is(inst.op()) ? inst[0][0] : Id{}; }

// x + c, x - c or x itself.
struct Offset {
  Value base;
  uint64_t amount;
};

Offset SplitOffset(Value value) {
  const bool sum = value.is(OpIAdd) || value.is(OpISub);
  const std::optional<uint64_t> c = sum ? Bits(value[1]) : std::nullopt;
  if (!c) return {value, 0};
  return {value[0], value.is(OpIAdd) ? *c : -*c};
}

Id MergeOffsets(Builder& b, Value inst) {
  const Offset outer = SplitOffset(inst);
  if (outer.base == inst) {
    // (x + c) - (x + d)
    const Offset left = SplitOffset(inst[0]);
    const Offset right = SplitOffset(inst[1]);
    if (!inst.is(OpISub) || left.base != right.base) return {};
    return b.Splat(inst.type_id(), left.amount - right.amount);
  }
  const Offset inner = SplitOffset(outer.base);
  if (inner.base == outer.base || !b.Absorb(outer.base)) return {};
  const Id amount = b.Splat(inst.type_id(), inner.amount + outer.amount);
  return amount ? b.Make(OpIAdd, inst.type_id(), {inner.base, amount}) : Id{};
}

Id CancelTerm(Builder&, Value inst) {
  const Value x = inst[0];
  const Value y = inst[1];
  if (inst.is(OpIAdd)) {
    if (x.is(OpISub) && x[1] == y) return x[0];
    return y.is(OpISub) && y[1] == x ? y[0] : Id{};
  }
  if (x.is(OpIAdd) && (x[0] == y || x[1] == y)) return x[0] == y ? x[1] : x[0];
  return y.is(OpISub) && y[0] == x ? y[1] : Id{};
}

Id MergeConstants(Builder& b, Value inst) {
  const Value inner = inst[0];
  if (!inner.is(inst.op()) || !inner[1].constant() || !inst[1].constant() || !b.Absorb(inner)) {
    return {};
  }
  const Id merged = b.Make(inst.op(), inst.type_id(), {inner[1], inst[1]});
  return b(merged).constant() ? b.Make(inst.op(), inst.type_id(), {inner[0], merged}) : Id{};
}

Id MergeShifts(Builder& b, Value inst) {
  if (!inst[0].is(inst.op())) return {};
  const uint64_t width = inst.shape().width;
  const uint64_t first = Bits(inst[0][1]).value_or(width);
  const uint64_t second = Bits(inst[1]).value_or(width);
  if (first >= width || second >= width || first + second >= width || !b.Absorb(inst[0])) return {};
  return b.Make(inst.op(), inst.type_id(),
                {inst[0][0], b.Splat(inst[1].type_id(), first + second)});
}

Id MergeDivisions(Builder& b, Value inst) {
  if (!inst[0].is(inst.op())) return {};
  const uint64_t first = Bits(inst[0][1]).value_or(0);
  const uint64_t second = Bits(inst[1]).value_or(0);
  if (first == 0 || second == 0 || !b.Absorb(inst[0])) return {};
  if (inst.is(OpUMod)) {
    return first % second == 0 ? b.Make(OpUMod, inst.type_id(), {inst[0][0], inst[1]}) : Id{};
  }
  if (first > AllOnes(inst) / second) return {};
  return b.Make(OpUDiv, inst.type_id(), {inst[0][0], b.Splat(inst.type_id(), first * second)});
}

Id AbsorbNegation(Builder& b, Value inst) {
  if (!inst[1].is(OpSNegate) || !b.Absorb(inst[1])) return {};
  return b.Make(inst.is(OpIAdd) ? OpISub : OpIAdd, inst.type_id(), {inst[0], inst[1][0]});
}

Id AllBitsKnown(Builder& b, Value inst) {
  if (!inst[1].constant()) return {};
  const KnownBits bits = FindKnownBits(inst);
  return bits.complete() ? b.Splat(inst.type_id(), bits.one) : Id{};
}

Id NeedlessMask(Builder&, Value inst) {
  const std::optional<uint64_t> c = Bits(inst[1]);
  if (!c) return {};
  const KnownBits x = FindKnownBits(inst[0]);
  const bool needless = inst.is(OpBitwiseAnd)  ? (x.maybe_one & ~*c) == 0
                        : inst.is(OpBitwiseOr) ? (*c & ~x.one) == 0
                                               : x.max < *c;
  return needless ? inst[0] : Id{};
}

// Widening twice the same way, or narrowing what was widened.
Id MergeConversions(Builder& b, Value inst) {
  const Value inner = inst[0];
  if (!inner.is(OpUConvert) && !inner.is(OpSConvert)) return {};
  const int from = inner[0].shape().width;
  const int via = inner.shape().width;
  const int to = inst.shape().width;
  const bool saturates =
      (inst.attributes().bits | inner.attributes().bits) & ir::Attributes::kSaturated;
  if (saturates || via < from || inner[0].type().storage_only || inst.type().storage_only)
    return {};
  if (to == from) return inner[0];
  if (!inner.is(inst.op()) || !b.Absorb(inner)) return {};
  return b.Make(inst.op(), inst.type_id(), {inner[0]});
}

Id CompareSame(Builder& b, Value inst) {
  if (inst[0] != inst[1]) return {};
  const bool holds = inst.is(OpIEqual) || inst.is(OpULessThanEqual) || inst.is(OpSLessThanEqual) ||
                     inst.is(OpUGreaterThanEqual) || inst.is(OpSGreaterThanEqual);
  return b.Splat(inst.type_id(), holds);
}

// Whether x < y for every value that the two can have, or for none.
std::optional<bool> Less(const KnownBits& x, const KnownBits& y) {
  if (x.max < y.one) return true;
  return x.one >= y.max ? std::optional(false) : std::nullopt;
}

Id CompareKnownBits(Builder& b, Value inst) {
  if (!inst[0].constant() && !inst[1].constant()) return {};
  const KnownBits x = FindKnownBits(inst[0]);
  const KnownBits y = FindKnownBits(inst[1]);
  if (inst.is(OpIEqual) || inst.is(OpINotEqual)) {
    const bool differ = ((x.one & ~y.maybe_one) | (y.one & ~x.maybe_one)) != 0 || x.max < y.one;
    return differ ? b.Splat(inst.type_id(), inst.is(OpINotEqual)) : Id{};
  }
  const bool swapped = inst.is(OpUGreaterThan) || inst.is(OpULessThanEqual);
  const bool negated = inst.is(OpUGreaterThanEqual) || inst.is(OpULessThanEqual);
  const std::optional<bool> less = swapped ? Less(y, x) : Less(x, y);
  return less ? b.Splat(inst.type_id(), *less != negated) : Id{};
}

constexpr Rule kRules[] = {
    {"integer-zero-operand",
     "x + 0, x - 0, x | 0, x ^ 0 and a shift by 0 are x.",
     {OpIAdd, OpISub, OpBitwiseOr, OpBitwiseXor, OpShiftLeftLogical, OpShiftRightLogical,
      OpShiftRightArithmetic},
     RightZero},
    {"integer-one-operand", "x * 1 and x / 1 are x.", {OpIMul, OpUDiv, OpSDiv}, RightOne},
    {"integer-zero-result",
     "x * 0, x % 1, x - x and x ^ x are 0.",
     {OpIMul, OpUMod, OpSRem, OpSMod, OpISub, OpBitwiseXor},
     ZeroResult},
    {"integer-same-operands",
     "x & x, x | x, min(x, x) and max(x, x) are x.",
     {OpBitwiseAnd, OpBitwiseOr, GlslUMin, GlslSMin, GlslUMax, GlslSMax},
     SameOperands},
    {"integer-twice", "-(-x) and ~~x are x.", {OpSNegate, OpNot, OpBitReverse}, Twice},
    {"integer-merge-offsets", "(x + c) + d is x + (c + d).", {OpIAdd, OpISub}, MergeOffsets},
    {"integer-cancel-term", "(x + y) - y and (x - y) + y are x.", {OpIAdd, OpISub}, CancelTerm},
    {"integer-absorb-negation", "x + -y is x - y.", {OpIAdd, OpISub}, AbsorbNegation},
    {"integer-merge-constants",
     "(x * c) * d is x * (c * d), and so for &, | and ^.",
     {OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
     MergeConstants},
    {"integer-merge-shifts",
     "(x << c) << d is x << (c + d), within the width.",
     {OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic},
     MergeShifts},
    {"integer-merge-divisions",
     "Unsigned (x / c) / d is x / (c * d), and (x % (c * d)) % d is x % d.",
     {OpUDiv, OpUMod},
     MergeDivisions},
    {"known-bits",
     "A result whose every bit is known is a constant.",
     {OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical, OpShiftRightLogical, OpUDiv, OpUMod},
     AllBitsKnown},
    {"needless-mask",
     "A mask or remainder that can change no bit goes.",
     {OpBitwiseAnd, OpBitwiseOr, OpUMod},
     NeedlessMask},
    {"integer-merge-conversions",
     "A widened integer is converted in one step.",
     {OpUConvert, OpSConvert},
     MergeConversions},
    {"integer-compare-same",
     "x compared with itself is known.",
     {OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan,
      OpULessThanEqual, OpSLessThanEqual, OpUGreaterThanEqual, OpSGreaterThanEqual},
     CompareSame},
    {"compare-known-bits",
     "A comparison that the known bits or range decide is a constant.",
     {OpIEqual, OpINotEqual, OpULessThan, OpUGreaterThan, OpULessThanEqual, OpUGreaterThanEqual},
     CompareKnownBits},
};

}  // namespace

std::span<const Rule> IntegerRules() { return kRules; }

}  // namespace spvfold::rules
