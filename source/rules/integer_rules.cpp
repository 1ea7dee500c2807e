// Identities of integers. They hold for every value, with arithmetic that wraps.

#include <bit>
#include <optional>

#include "analysis/known_bits.h"
#include "ir/constants.h"
#include "rules/builder.h"

namespace spvfold::rules {
namespace {

using enum Op;
using analysis::FindKnownBits;
using analysis::KnownBits;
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

// (x * y) * z is x * (y * z) if that has been computed already, so that x * y may go.
Id RegroupToReuse(Builder& b, Value inst) {
  for (const uint32_t side : {0, 1}) {
    const Value inner = inst[side];
    if (!inner.is(inst.op()) || inst[1 - side].constant()) continue;
    for (const uint32_t kept : {0, 1}) {
      const Id known = b.Find(inst.op(), inst.type_id(), inner[1 - kept], inst[1 - side]);
      if (!known || known == inner.id() || !b.Absorb(inner)) continue;
      // The rules see it only when it is tidied, or this one could turn it back at once.
      const Id operands[2] = {inner[kept].constant() ? known : inner[kept],
                              inner[kept].constant() ? inner[kept] : known};
      const Id regrouped = b.Draft(inst.op(), inst.type_id(), operands);
      b.module()[regrouped].flags |= ir::Node::kChanged;
      return b.Reuse(regrouped);
    }
  }
  return {};
}

// x - (x / y) * y
Id Remainder(Builder& b, Value inst) {
  const Value product = inst[1];
  for (uint32_t side = 0; side < 2 && product.is(OpIMul); ++side) {
    const Value quotient = product[side];
    if (quotient.is(OpUDiv) && quotient[0] == inst[0] && quotient[1] == product[1 - side] &&
        quotient.type_id() == inst.type_id() && b.Absorb(product) && b.Absorb(quotient)) {
      return b.Make(OpUMod, inst.type_id(), {inst[0], quotient[1]});
    }
  }
  return {};
}

// (x >> c) & 0b0..01..1. Vulkan has the instruction for 32 bits only, and kernels not at all.
Id BitField(Builder& b, Value inst) {
  const Value shift = inst[0];
  if (!shift.is(OpShiftRightLogical) || inst.shape().width != 32 || b.module().is_kernel ||
      shift[0].type_id() != inst.type_id() || inst.attributes().has(ir::Attributes::kRelaxed)) {
    return {};
  }
  const uint64_t mask = Bits(inst[1]).value_or(0);
  const uint64_t offset = Bits(shift[1]).value_or(32);
  const uint32_t count = std::countr_one(mask);
  if (!std::has_single_bit(mask + 1) || count == 0 || offset >= 32 || offset + count > 32)
    return {};
  return b.Make(OpBitFieldUExtract, inst.type_id(),
                {shift[0], IndexConstant(b.module(), offset), IndexConstant(b.module(), count)});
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
     RightZero,
     0,
     Rule::kConstant},
    {"integer-one-operand",
     "x * 1 and x / 1 are x.",
     {OpIMul, OpUDiv, OpSDiv},
     RightOne,
     0,
     Rule::kConstant},
    {"integer-zero-result",
     "x * 0, x % 1, x - x and x ^ x are 0.",
     {OpIMul, OpUMod, OpSRem, OpSMod, OpISub, OpBitwiseXor},
     ZeroResult,
     0,
     Rule::kConstant | Rule::kSame},
    {"integer-same-operands",
     "x & x, x | x, min(x, x) and max(x, x) are x.",
     {OpBitwiseAnd, OpBitwiseOr, GlslUMin, GlslSMin, GlslUMax, GlslSMax},
     SameOperands,
     0,
     Rule::kSame},
    {"integer-twice", "-(-x) and ~~x are x.", {OpSNegate, OpNot, OpBitReverse}, Twice},
    {"integer-merge-offsets",
     "(x + c) + d is x + (c + d).",
     {OpIAdd, OpISub},
     MergeOffsets,
     0,
     Rule::kOfSum},
    {"integer-cancel-term",
     "(x + y) - y and (x - y) + y are x.",
     {OpIAdd, OpISub},
     CancelTerm,
     0,
     Rule::kOfSum},
    {"integer-absorb-negation",
     "x + -y is x - y.",
     {OpIAdd, OpISub},
     AbsorbNegation,
     0,
     Rule::kOfNegation},
    {"integer-merge-constants",
     "(x * c) * d is x * (c * d), and so for &, | and ^.",
     {OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor},
     MergeConstants,
     0,
     Rule::kNested},
    {"integer-merge-shifts",
     "(x << c) << d is x << (c + d), within the width.",
     {OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic},
     MergeShifts,
     0,
     Rule::kNested},
    {"integer-merge-divisions",
     "Unsigned (x / c) / d is x / (c * d), and (x % (c * d)) % d is x % d.",
     {OpUDiv, OpUMod},
     MergeDivisions,
     0,
     Rule::kNested},
    {"known-bits",
     "A result whose every bit is known is a constant.",
     {OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical, OpShiftRightLogical, OpUDiv, OpUMod},
     AllBitsKnown,
     0,
     Rule::kConstant},
    {"needless-mask",
     "A mask or remainder that can change no bit goes.",
     {OpBitwiseAnd, OpBitwiseOr, OpUMod},
     NeedlessMask,
     0,
     Rule::kConstant},
    {"integer-regroup",
     "(x * y) * z is x * (y * z) where that is at hand, and so for +.",
     {OpIMul, OpIAdd},
     RegroupToReuse,
     0,
     Rule::kNested},
    {"integer-remainder", "Unsigned x - (x / y) * y is x % y.", {OpISub}, Remainder},
    {"bit-field",
     "A shift and a mask of the low bits extract a bit field.",
     {OpBitwiseAnd},
     BitField,
     0,
     Rule::kConstant},
    {"integer-merge-conversions",
     "A widened integer is converted in one step.",
     {OpUConvert, OpSConvert},
     MergeConversions},
    {"integer-compare-same",
     "x compared with itself is known.",
     {OpIEqual, OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan,
      OpULessThanEqual, OpSLessThanEqual, OpUGreaterThanEqual, OpSGreaterThanEqual},
     CompareSame,
     0,
     Rule::kSame},
    {"compare-known-bits",
     "A comparison that the known bits or range decide is a constant.",
     {OpIEqual, OpINotEqual, OpULessThan, OpUGreaterThan, OpULessThanEqual, OpUGreaterThanEqual},
     CompareKnownBits,
     0,
     Rule::kConstant},
};

}  // namespace

std::span<const Rule> IntegerRules() { return kRules; }

}  // namespace spvfold::rules
