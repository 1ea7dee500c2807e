// Identities of floats.

#include <cmath>

#include "eval/format.h"
#include "ir/constants.h"
#include "rules/builder.h"
#include "rules/notation.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using namespace notation;
using ir::kFiniteUnsigned;
using ir::kNoFlush;

// The reciprocal of a power of two is exact, if it is normal.
bool HasExactReciprocal(const Match& m) {
  if (!m.type().is(eval::Kind::kFloat)) return false;
  const int width = m.shape().width;
  const double divisor = eval::ToDouble(SplatBits(m.module(), m[c]).value_or(0), width);
  const int limit = width == 16 ? 13 : width == 32 ? 125 : 1021;
  int exponent = 0;
  return std::abs(std::frexp(divisor, &exponent)) == 0.5 && std::abs(exponent) <= limit;
}

// Widening is exact, so narrowing again gives the same value in any rounding mode.
bool WasWidened(const Match& m) {
  return m.type().is(eval::Kind::kFloat) && m[w].type().is(eval::Kind::kFloat) &&
         m[w].shape().width > m.shape().width && m[x].type_id() == m.type_id();
}

bool RoundsTowardZero(const Match& m) { return !m.attributes().has(ir::Attributes::kHasRounding); }

// What every lane of a constant holds, or NaN.
double NumberOf(ir::Value constant) {
  const std::optional<uint64_t> bits = SplatBits(constant.module(), constant);
  return bits && constant.type().is(eval::Kind::kFloat)
             ? eval::ToDouble(*bits, constant.shape().width)
             : eval::kNan;
}

bool AreInOrder(const Match& m) { return NumberOf(m[c]) < NumberOf(m[d]); }

bool HasModestSquare(const Match& m) {
  const bool narrow = m[c].shape().width == 16 || m[w].attributes().has(ir::Attributes::kRelaxed);
  return !narrow && m[x].shape().rows > 1 && NumberOf(m[c]) >= 0x1p-30 && NumberOf(m[c]) <= 0x1p30;
}

ir::Id CompareSquares(Builder& b, const Match& m) {
  const ir::Id type = m[c].type_id();
  const ir::Id vector = m[w].is(GlslLength) ? m[x] : b.Make(OpFSub, m[x].type_id(), {m[x], m[y]});
  return b.Make(m.op(), m.type_id(),
                {b.Make(OpDot, type, {vector, vector}), b.Make(OpFMul, type, {m[c], m[c]})});
}

ir::Id MixFromOtherEnd(Builder& b, const Match& m) {
  const std::vector<ir::Id> lanes(m.shape().rows, m[z]);
  return b.Make(GlslFMix, m.type_id(),
                {m[y], m[x], b.Make(OpCompositeConstruct, m.type_id(), lanes)});
}

constexpr Pattern Scale = AnyOf(OpFMul, OpFDiv, OpVectorTimesScalar);
constexpr Pattern Whole = AnyOf(GlslFloor, GlslCeil, GlslTrunc, GlslRoundEven, GlslRound);
constexpr Pattern Order =
    AnyOf(OpFOrdLessThan, OpFOrdGreaterThan, OpFOrdLessThanEqual, OpFOrdGreaterThanEqual);
constexpr Pattern Fma = AnyOf(GlslFma, OpFmaKHR);
constexpr Pattern Product =
    AnyOf(OpFMul, OpVectorTimesScalar, OpMatrixTimesScalar, OpDot, OpOuterProduct,
          OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, GlslCross);

// clang-format off
constexpr Statement kFloatRules[] = {
    Rewrite("float-times-one", "x * 1 and x / 1 are x.", kNoFlush,
            AnyOf(OpFMul, OpFDiv, OpVectorTimesScalar, OpMatrixTimesScalar)(x, 1), x),
    Rewrite("float-times-minus-one", "x * -1 and x / -1 are -x.", kNoFlush,
            Scale(x, -1), FNegate(x)),
    // Only -0 can be added, and +0 subtracted, without turning -0 into +0.
    Rewrite("float-plus-neutral-zero", "x + -0 and x - 0 are x.", kNoFlush,
            FAdd(x, Exactly(-0.0)), x),
    Also(FSub(x, Exactly(0.0)), x),
    Rewrite("float-plus-zero", "x + 0 is x, and 0 - x is -x.", kNoFlush | ir::kNoSignedZero,
            AnyOf(OpFAdd, OpFSub)(x, 0), x),
    Also(FSub(0, x), FNegate(x)),
    Rewrite("float-times-zero", "A product with 0, and 0 / x, is 0.", kFiniteUnsigned,
            Product(x, 0), 0).When(AtRunTime),
    Also(Product(0, x), 0).When(AtRunTime),
    Also(FDiv(0, x), 0).When(AtRunTime),
    Rewrite("float-minus-itself", "x - x is 0.", ir::kNotNaN | ir::kNotInf | kNoFlush,
            FSub(x, x), 0),
    Rewrite("float-negate-twice", "-(-x) is x.", kNoFlush, FNegate(FNegate(x)), x),
    Rewrite("float-absorb-negation", "x + -y is x - y, and -x * c is x * -c.", kNoFlush,
            FAdd(x, FNegate(y)), FSub(x, y)),
    Also(FSub(x, FNegate(y)), FAdd(x, y)),
    Also(Scale(FNegate(x), FNegate(y)), Same(x, y)),
    Also(Scale(FNegate(x), c), Same(x, FNegate(c))),
    Rewrite("float-divide-by-power-of-two", "x / 4 is x * 0.25.", kNoFlush,
            FDiv(x, c), FMul(x, FDiv(1, c))).When(HasExactReciprocal),
    Rewrite("float-times-splat", "A vector times a splat is the vector times the scalar.", kExact,
            FMul(x, Splat(y)), VectorTimesScalar(x, y)),

    Rewrite("mix-known", "mix(x, y, 0) and mix(x, x, a) are x, and mix(x, y, 1) is y.",
            kAnyIdentity, FMix(x, y, 0), x),
    Also(FMix(x, x, z), x),
    Also(FMix(x, y, 1), y),
    Rewrite("mix-from-other-end", "mix(x, y, 1 - a) is mix(y, x, a).", kAnyIdentity,
            FMix(x, y, FSub(1, z)), FMix(y, x, z)),
    Also(FMix(x, y, Splat(FSub(1, z))), MixFromOtherEnd),
    Rewrite("mix-with-zero", "mix(0, y, a) is y * a, and mix(x, 0, a) is x * (1 - a).",
            kAnyIdentity, FMix(0, y, Splat(z)), VectorTimesScalar(y, z)),
    Also(FMix(0, y, z), FMul(y, z)),
    Also(FMix(x, 0, Splat(z)), VectorTimesScalar(x, FSub(1, z))),
    Also(FMix(x, 0, z), FMul(x, FSub(1, z))),
    Rewrite("fma-known", "fma with a factor of 0 or 1, or an addend of 0, is the rest.",
            kAnyIdentity, Fma(x, 0, z), z),
    Also(Fma(x, y, 0), FMul(x, y)),
    Also(Fma(x, 1, z), FAdd(x, z)),
    Rewrite("pow-one", "pow(x, 1) is x.", kAnyIdentity, Pow(x, 1), x),

    Rewrite("pow-known", "pow(x, 2) is x * x, and so for 3, 4, 0.5, -0.5, -1 and a base of 2.",
            kAnyIdentity, Pow(x, 2), FMul(x, x)),
    Also(Pow(x, 3), FMul(FMul(x, x), x)),
    Also(Pow(x, 4), FMul(FMul(x, x), FMul(x, x))),
    Also(Pow(x, 0.5), Sqrt(x)),
    Also(Pow(x, -0.5), Is(GlslInverseSqrt)(x)),
    Also(Pow(x, -1), FDiv(1, x)),
    Also(Pow(2, x), Is(GlslExp2)(x)),
    Rewrite("inverse-root", "1 / sqrt(x) is inversesqrt(x).", kAnyIdentity,
            FDiv(1, Sqrt(x)), Is(GlslInverseSqrt)(x)),
    Rewrite("float-ignore-sign", "|x| * |x| is x * x, cos(-x) is cos(x), and -x < -y is y < x.",
            kNoFlush, FMul(Named(w, FAbs(x)), w), FMul(x, x)),
    Also(AnyOf(GlslCos, GlslLength)(FNegate(x)), Same(x)),
    Also(AnyOf(GlslCos, GlslLength)(FAbs(x)), Same(x)),
    Also(Order(FNegate(x), FNegate(y)), Same(y, x)),
    Also(Order(FNegate(x), c), Same(FNegate(c), x)),
    Rewrite("already-whole", "A whole number is not rounded again.", kNoFlush,
            Whole(Named(w, Floor(x))), w),
    Also(Whole(Named(w, Is(OpConvertSToF)(x))), w),
    Also(Whole(Named(w, Is(OpConvertUToF)(x))), w),
    Also(Is(OpConvertFToS)(Is(GlslTrunc)(x)), Is(OpConvertFToS)(x)).When(RoundsTowardZero),
    Rewrite("float-merge-limits", "min(max(x, c), d) is a clamp, and two mins or maxes are one.",
            ir::kNotNaN | ir::kNoSignedZero | kNoFlush,
            FMin(FMax(x, c), d), Is(GlslFClamp)(x, c, d)).When(AreInOrder),
    Also(FMax(FMin(x, d), c), Is(GlslFClamp)(x, c, d)).When(AreInOrder),
    Also(AnyOf(GlslFMin, GlslFMax)(Same(x, c), d), Same(x, Same(c, d))),
    Rewrite("compare-squared-length", "length(v) < c is dot(v, v) < c * c.", kAnyIdentity,
            Order(Named(w, Length(x)), c), CompareSquares).When(HasModestSquare),
    Also(Order(Named(w, Is(GlslDistance)(x, y)), c), CompareSquares).When(HasModestSquare),
    Rewrite("float-same-operands", "min(x, x) and max(x, x) are x.", kNoFlush,
            AnyOf(GlslFMin, GlslFMax, GlslNMin, GlslNMax)(x, x), x),
    Rewrite("float-idempotent", "abs, floor, clamp and their kin change nothing the second time.",
            kNoFlush | ir::kNotNaN,
            AnyOf(GlslFAbs, GlslFloor, GlslCeil, GlslTrunc, GlslRoundEven)(Named(w, Same(x))), w),
    Also(AnyOf(GlslFClamp)(Named(w, Same(x, y, z)), y, z), w),
    Also(AnyOf(GlslFMin, GlslFMax)(Named(w, Same(x, y)), y), w),
    Also(FAbs(FNegate(x)), FAbs(x)),
    Rewrite("narrow-widened", "A float that is widened and narrowed again is itself.", kNoFlush,
            FConvert(Named(w, FConvert(x))), x).When(WasWidened),
};
// clang-format on

}  // namespace

std::span<const Statement> FloatRules() { return kFloatRules; }

}  // namespace spvfold::rules
