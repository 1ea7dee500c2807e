// Identities of integers. They hold for every value, with arithmetic that wraps.

#include <bit>
#include <optional>

#include "ir/constants.h"
#include "rules/builder.h"
#include "rules/notation.h"

namespace spvfold::rules {
namespace {

using namespace notation;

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

// (x >> c) & 0b0..01..1. Vulkan has the instruction for 32 bits only, and WebGL 2 not at all.
Id BitField(Builder& b, const Match& m) {
  const uint64_t offset = BitsOr(m[c], 32);
  const uint64_t mask = BitsOr(m[d], 0);
  const uint32_t count = std::countr_one(mask);
  if (m.shape().width != 32 || !b.module().has_bit_fields || m[x].type_id() != m.type_id() ||
      m.attributes().has(ir::Attributes::kRelaxed) || !std::has_single_bit(mask + 1) ||
      count == 0 || offset >= 32 || offset + count > 32) {
    return {};
  }
  return b.Make(OpBitFieldUExtract, m.type_id(),
                {m[x], IndexConstant(b.module(), offset), IndexConstant(b.module(), count)});
}

// WebGPU negates no unsigned value.
bool IsSigned(const Match& m) { return m.type().is_signed || m.module().is_kernel; }

bool WasExtended(const Match& m) {
  const bool saturates =
      (m.attributes().bits | m[w].attributes().bits) & ir::Attributes::kSaturated;
  return !saturates && m[w].shape().width >= m[x].shape().width && !m[x].type().storage_only &&
         !m.type().storage_only;
}

bool IsRoundTrip(const Match& m) { return WasExtended(m) && m[x].shape() == m.shape(); }

constexpr Pattern Convert = AnyOf(OpUConvert, OpSConvert);
constexpr Pattern Equality = AnyOf(OpIEqual, OpINotEqual);
constexpr Pattern Extreme = AnyOf(GlslUMin, GlslSMin, GlslUMax, GlslSMax);

// clang-format off
constexpr Statement kIntegerRules[] = {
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

    Rewrite("integer-negation", "0 - x and x * -1 are -x, and -x * c is x * -c.", kExact,
            ISub(0, x), SNegate(x)).When(IsSigned),
    Also(IMul(x, -1), ISub(0, x)),
    Also(IMul(SNegate(x), c), IMul(x, SNegate(c))),
    Also(IMul(SNegate(x), SNegate(y)), IMul(x, y)),
    Also(SNegate(ISub(x, y)), ISub(y, x)),
    Also(IAdd(SNegate(x), c), ISub(c, x)),
    Also(Is(GlslSAbs)(SNegate(x)), Is(GlslSAbs)(x)),
    Rewrite("integer-reversed-offsets", "(c - x) + d is (c + d) - x, and the like.", kExact,
            IAdd(ISub(c, x), d), ISub(IAdd(c, d), x)),
    Also(ISub(ISub(c, x), d), ISub(ISub(c, d), x)),
    Also(ISub(d, IAdd(x, c)), ISub(ISub(d, c), x)),
    Also(ISub(d, ISub(x, c)), ISub(IAdd(d, c), x)),
    Also(ISub(d, ISub(c, x)), IAdd(x, ISub(d, c))),
    Rewrite("bitwise-absorb", "(x & y) | x is x, (x ^ y) ^ y is x, x & ~x is 0, and the like.",
            kExact, BitwiseOr(BitwiseAnd(x, y), x), x),
    Also(BitwiseAnd(BitwiseOr(x, y), x), x),
    Also(AnyOf(OpBitwiseAnd, OpBitwiseOr)(Named(w, Same(x, y)), x), w),
    Also(BitwiseXor(BitwiseXor(x, y), y), x),
    Also(BitwiseAnd(x, Not(x)), 0),
    Also(AnyOf(OpBitwiseOr, OpBitwiseXor)(x, Not(x)), -1),
    Also(BitwiseXor(x, -1), Not(x)),
    Also(BitwiseXor(Not(x), Not(y)), BitwiseXor(x, y)),
    Rewrite("integer-merge-extremes", "min(min(x, c), d) is min(x, min(c, d)), and so for max.",
            kExact, Extreme(Same(x, c), d), Same(x, Same(c, d))),
    Also(Extreme(Named(w, Same(x, y)), x), w),
    Rewrite("integer-compare-terms", "x - y == 0 is x == y, and x + c == d is x == d - c.", kExact,
            Equality(ISub(x, y), 0), Same(x, y)),
    Also(Equality(BitwiseXor(x, y), 0), Same(x, y)),
    Also(Equality(IAdd(x, c), d), Same(x, ISub(d, c))),
    Also(Equality(ISub(x, c), d), Same(x, IAdd(d, c))),
    Rewrite("integer-regroup", "(x * y) * z is x * (y * z) where that is at hand, and so for +.",
            kExact, AnyOf(OpIMul, OpIAdd)(Named(w, Same(x, y)), z), RegroupToReuse)
        .When([](const Match& m) { return !m[z].constant(); }),
    Rewrite("integer-remainder", "Unsigned x - (x / y) * y is x % y.", kExact,
            ISub(x, IMul(Named(w, UDiv(x, y)), y)), UMod(x, y))
        .When([](const Match& m) { return m[w].type_id() == m.type_id(); }),
    Rewrite("bit-field", "A shift and a mask extract a bit field, in a module that has others.", kExact,
            BitwiseAnd(ShiftRightLogical(x, c), d), BitField),
    Rewrite("integer-merge-conversions", "A widened integer is converted in one step.", kExact,
            Convert(Named(w, UConvert(x))), x).When(IsRoundTrip),
    Also(Convert(Named(w, SConvert(x))), x).When(IsRoundTrip),
    Also(Convert(Named(w, Same(x))), Same(x))
        .When([](const Match& m) { return WasExtended(m) && m[x].shape() != m.shape(); }),

    Rewrite("integer-compare-same", "x compared with itself is known.", kExact,
            AnyOf(OpIEqual, OpULessThanEqual, OpSLessThanEqual, OpUGreaterThanEqual,
                  OpSGreaterThanEqual)(x, x), kTrue),
    Also(AnyOf(OpINotEqual, OpULessThan, OpSLessThan, OpUGreaterThan, OpSGreaterThan)(x, x), kFalse),
    };
// clang-format on

}  // namespace

std::span<const Statement> IntegerRules() { return kIntegerRules; }

}  // namespace spvfold::rules
