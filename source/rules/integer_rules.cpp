// Identities of integers. They hold for every value, with arithmetic that wraps.

#include <bit>
#include <optional>

#include "analysis/known_bits.h"
#include "ir/constants.h"
#include "rules/builder.h"
#include "rules/notation.h"

namespace spvfold::rules {
namespace {

using namespace notation;
using analysis::FindKnownBits;
using analysis::KnownBits;
using ir::Id;
using ir::Value;

// What every lane of a constant holds.
uint64_t BitsOr(Value value, uint64_t other) {
  return SplatBits(value.module(), value).value_or(other);
}

// The two amounts may have different widths.
Id MergeShifts(Builder& b, const Match& m) {
  const uint64_t width = m.shape().width;
  const uint64_t first = BitsOr(m[c], width);
  const uint64_t second = BitsOr(m[d], width);
  if (first >= width || second >= width || first + second >= width) return {};
  return b.Make(m.op(), m.type_id(), {m[x], b.Splat(m[d].type_id(), first + second)});
}

bool ProductFits(const Match& m) {
  return BitsOr(m[c], 0) != 0 && BitsOr(m[d], 0) != 0 &&
         BitsOr(m[c], 0) <= eval::LowBits(m.shape().width) / BitsOr(m[d], 0);
}

bool Divides(const Match& m) {
  return BitsOr(m[c], 0) != 0 && BitsOr(m[d], 0) != 0 && BitsOr(m[c], 0) % BitsOr(m[d], 0) == 0;
}

// x * (y * z), if y * z has been computed already, so that x * y may go.
Id RegroupToReuse(Builder& b, const Match& m) {
  const Id known = b.Find(m.op(), m.type_id(), m[y], m[z]);
  if (!known || known == m[w].id()) return {};
  // The rules see it only when it is tidied, or this one could turn it back at once.
  const Id operands[2] = {m[x].constant() ? known : m[x], m[x].constant() ? m[x] : known};
  const Id regrouped = b.Draft(m.op(), m.type_id(), operands);
  b.module()[regrouped].flags |= ir::Node::kChanged;
  return b.Reuse(regrouped);
}

// (x >> c) & 0b0..01..1. Vulkan has the instruction for 32 bits only, and kernels not at all.
Id BitField(Builder& b, const Match& m) {
  const uint64_t offset = BitsOr(m[c], 32);
  const uint64_t mask = BitsOr(m[d], 0);
  const uint32_t count = std::countr_one(mask);
  if (m.shape().width != 32 || b.module().is_kernel || m[x].type_id() != m.type_id() ||
      m.attributes().has(ir::Attributes::kRelaxed) || !std::has_single_bit(mask + 1) ||
      count == 0 || offset >= 32 || offset + count > 32) {
    return {};
  }
  return b.Make(OpBitFieldUExtract, m.type_id(),
                {m[x], IndexConstant(b.module(), offset), IndexConstant(b.module(), count)});
}

Id AllBitsKnown(Builder& b, const Match& m) {
  const KnownBits bits = FindKnownBits(m);
  return bits.complete() ? b.Splat(m.type_id(), bits.one) : Id{};
}

bool WasWidened(const Match& m) {
  const bool saturates =
      (m.attributes().bits | m[w].attributes().bits) & ir::Attributes::kSaturated;
  return !saturates && m[w].shape().width >= m[x].shape().width && !m[x].type().storage_only &&
         !m.type().storage_only;
}

bool IsRoundTrip(const Match& m) { return WasWidened(m) && m[x].shape() == m.shape(); }

// Whether a < b for every value that the two can have, or for none.
std::optional<bool> Less(const KnownBits& a, const KnownBits& b) {
  if (a.max < b.one) return true;
  return a.one >= b.max ? std::optional(false) : std::nullopt;
}

Id CompareKnownBits(Builder& b, const Match& m) {
  const Value inst = m;
  const KnownBits l = FindKnownBits(inst[0]);
  const KnownBits r = FindKnownBits(inst[1]);
  if (inst.is(OpIEqual) || inst.is(OpINotEqual)) {
    const bool differ = ((l.one & ~r.maybe_one) | (r.one & ~l.maybe_one)) != 0 || l.max < r.one;
    return differ ? b.Splat(inst.type_id(), inst.is(OpINotEqual)) : Id{};
  }
  const bool swapped = inst.is(OpUGreaterThan) || inst.is(OpULessThanEqual);
  const bool negated = inst.is(OpUGreaterThanEqual) || inst.is(OpULessThanEqual);
  const std::optional<bool> less = swapped ? Less(r, l) : Less(l, r);
  return less ? b.Splat(inst.type_id(), *less != negated) : Id{};
}

constexpr Pattern Convert = AnyOf(OpUConvert, OpSConvert);
constexpr Pattern UnsignedOrder =
    AnyOf(OpULessThan, OpUGreaterThan, OpULessThanEqual, OpUGreaterThanEqual);

// clang-format off
constexpr Statement kRules[] = {
    Rewrite("integer-zero-operand", "x + 0, x - 0, x | 0, x ^ 0 and a shift by 0 are x.", kExact,
            AnyOf(OpIAdd, OpISub, OpBitwiseOr, OpBitwiseXor, OpShiftLeftLogical,
                  OpShiftRightLogical, OpShiftRightArithmetic)(x, 0), x),
    Rewrite("integer-one-operand", "x * 1 and x / 1 are x.", kExact,
            AnyOf(OpIMul, OpUDiv, OpSDiv)(x, 1), x),
    Rewrite("integer-zero-result", "x * 0, x % 1, x - x and x ^ x are 0.", kExact, IMul(x, 0), 0),
    Also(AnyOf(OpUMod, OpSRem, OpSMod)(x, 1), 0),
    Also(AnyOf(OpISub, OpBitwiseXor)(x, x), 0),
    Rewrite("integer-same-operands", "x & x, x | x, min(x, x) and max(x, x) are x.", kExact,
            AnyOf(OpBitwiseAnd, OpBitwiseOr, GlslUMin, GlslSMin, GlslUMax, GlslSMax)(x, x), x),
    Rewrite("integer-twice", "-(-x) and ~~x are x.", kExact,
            AnyOf(OpSNegate, OpNot, OpBitReverse)(Same(x)), x),

    Rewrite("integer-merge-offsets", "(x + c) + d is x + (c + d).", kExact,
            IAdd(IAdd(x, c), d), IAdd(x, IAdd(c, d))),
    Also(IAdd(ISub(x, c), d), IAdd(x, ISub(d, c))),
    Also(ISub(IAdd(x, c), d), IAdd(x, ISub(c, d))),
    Also(ISub(ISub(x, c), d), IAdd(x, SNegate(IAdd(c, d)))),
    Also(ISub(IAdd(x, c), IAdd(x, d)), ISub(c, d)),
    Also(ISub(IAdd(x, c), ISub(x, d)), IAdd(c, d)),
    Also(ISub(ISub(x, c), IAdd(x, d)), SNegate(IAdd(c, d))),
    Also(ISub(ISub(x, c), ISub(x, d)), ISub(d, c)),
    Also(ISub(ISub(x, c), x), SNegate(c)),
    Also(ISub(x, IAdd(x, c)), SNegate(c)),
    Rewrite("integer-cancel-term", "(x + y) - y and (x - y) + y are x.", kExact,
            IAdd(ISub(x, y), y), x),
    Also(ISub(IAdd(x, y), x), y),
    Also(ISub(x, ISub(x, y)), y),
    Rewrite("integer-absorb-negation", "x + -y is x - y.", kExact, IAdd(x, SNegate(y)), ISub(x, y)),
    Also(ISub(x, SNegate(y)), IAdd(x, y)),
    Rewrite("integer-merge-constants", "(x * c) * d is x * (c * d), and so for &, | and ^.", kExact,
            AnyOf(OpIMul, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor)(Same(x, c), d),
            Same(x, Same(c, d))),
    Rewrite("integer-merge-shifts", "(x << c) << d is x << (c + d), within the width.", kExact,
            AnyOf(OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic)(Same(x, c), d),
            MergeShifts),
    Rewrite("integer-merge-divisions",
            "Unsigned (x / c) / d is x / (c * d), and (x % (c * d)) % d is x % d.", kExact,
            UDiv(UDiv(x, c), d), UDiv(x, IMul(c, d))).When(ProductFits),
    Also(UMod(UMod(x, c), d), UMod(x, d)).When(Divides),

    Rewrite("known-bits", "A result whose every bit is known is a constant.", kExact,
            AnyOf(OpBitwiseAnd, OpBitwiseOr, OpShiftLeftLogical, OpShiftRightLogical, OpUDiv,
                  OpUMod)(x, c), AllBitsKnown),
    Rewrite("needless-mask", "A mask or remainder that can change no bit goes.", kExact,
            BitwiseAnd(x, c), x)
        .When([](const Match& m) { return (FindKnownBits(m[x]).maybe_one & ~BitsOr(m[c], 0)) == 0; }),
    Also(BitwiseOr(x, c), x)
        .When([](const Match& m) { return (BitsOr(m[c], ~0ULL) & ~FindKnownBits(m[x]).one) == 0; }),
    Also(UMod(x, c), x)
        .When([](const Match& m) { return FindKnownBits(m[x]).max < BitsOr(m[c], 0); }),
    Rewrite("integer-regroup", "(x * y) * z is x * (y * z) where that is at hand, and so for +.",
            kExact, AnyOf(OpIMul, OpIAdd)(Named(w, Same(x, y)), z), RegroupToReuse)
        .When([](const Match& m) { return !m[z].constant(); }),
    Rewrite("integer-remainder", "Unsigned x - (x / y) * y is x % y.", kExact,
            ISub(x, IMul(Named(w, UDiv(x, y)), y)), UMod(x, y))
        .When([](const Match& m) { return m[w].type_id() == m.type_id(); }),
    Rewrite("bit-field", "A shift and a mask of the low bits extract a bit field.", kExact,
            BitwiseAnd(ShiftRightLogical(x, c), d), BitField),
    Rewrite("integer-merge-conversions", "A widened integer is converted in one step.", kExact,
            Convert(Named(w, UConvert(x))), x).When(IsRoundTrip),
    Also(Convert(Named(w, SConvert(x))), x).When(IsRoundTrip),
    Also(Convert(Named(w, Same(x))), Same(x))
        .When([](const Match& m) { return WasWidened(m) && m[x].shape() != m.shape(); }),

    Rewrite("integer-compare-same", "x compared with itself is known.", kExact,
            AnyOf(OpIEqual, OpULessThanEqual, OpSLessThanEqual, OpUGreaterThanEqual,
                  OpSGreaterThanEqual)(x, x), kTrue),
    Also(AnyOf(OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan)(x, x), kFalse),
    Rewrite("compare-known-bits", "A comparison that the known bits or range decide is a constant.",
            kExact, AnyOf(OpIEqual, OpINotEqual)(x, c), CompareKnownBits),
    Also(UnsignedOrder(x, c), CompareKnownBits),
    Also(UnsignedOrder(c, x), CompareKnownBits),
};
// clang-format on

}  // namespace

std::span<const Statement> IntegerRules() { return kRules; }

}  // namespace spvfold::rules
