// Identities of floats that look at one or two instructions.

#include <cmath>
#include <optional>

#include "ir/constants.h"
#include "ir/types.h"
#include "rules/builder.h"
#include "rules/lanes.h"

namespace spvfold::rules {
namespace {

using enum Op;
using ir::Id;
using ir::kFiniteUnsigned;
using ir::kNoFlush;
using ir::kNoSignedZero;
using ir::Value;

// The value in every lane of a constant.
std::optional<double> Number(Value value) {
  const std::optional<uint64_t> bits = SplatBits(value.module(), value);
  if (!bits || !value.type().is(eval::Kind::kFloat)) return std::nullopt;
  return eval::ToDouble(*bits, value.shape().width);
}

// Each lane is +0 or -0.
bool IsZero(Value value) {
  if (!value.constant()) return false;
  for (uint32_t i = 0; i < value.size(); ++i) {
    if (!IsZero(value[i])) return false;
  }
  return value.size() != 0 || Number(value) == 0.0;
}

Id Negate(Builder& b, Value value) { return b.Make(OpFNegate, value.type_id(), {value}); }

Id TimesOne(Builder&, Value inst) { return Number(inst[1]) == 1.0 ? inst[0] : Id{}; }

Id TimesMinusOne(Builder& b, Value inst) {
  return Number(inst[1]) == -1.0 ? Negate(b, inst[0]) : Id{};
}

// Only -0 can be added, and +0 subtracted, without turning -0 into +0.
Id PlusNeutralZero(Builder&, Value inst) {
  const std::optional<double> zero = Number(inst[1]);
  return zero == 0.0 && std::signbit(*zero) == inst.is(OpFAdd) ? inst[0] : Id{};
}

Id PlusZero(Builder& b, Value inst) {
  if (IsZero(inst[1])) return inst[0];
  return inst.is(OpFSub) && IsZero(inst[0]) ? Negate(b, inst[1]) : Id{};
}

Id TimesZero(Builder& b, Value inst) {
  // With both operands constant the evaluator has declined, so the result is undefined.
  if (inst[0].constant() && inst[1].constant()) return {};
  const bool zero = IsZero(inst[0]) || (!inst.is(OpFDiv) && IsZero(inst[1]));
  return zero ? b.Splat(inst.type_id(), 0) : Id{};
}

Id MinusItself(Builder& b, Value inst) {
  return inst[0] == inst[1] ? b.Splat(inst.type_id(), 0) : Id{};
}

Id NegateTwice(Builder& b, Value inst) {
  return inst[0].is(OpFNegate) && b.Absorb(inst[0]) ? inst[0][0] : Id{};
}

Id AbsorbNegation(Builder& b, Value inst) {
  const Value x = inst[0];
  const Value y = inst[1];
  const Id type = inst.type_id();
  if (inst.is(OpFAdd) || inst.is(OpFSub)) {
    const Op opposite = inst.is(OpFAdd) ? OpFSub : OpFAdd;
    if (y.is(OpFNegate) && b.Absorb(y)) return b.Make(opposite, type, {x, y[0]});
    return inst.is(OpFAdd) && x.is(OpFNegate) && b.Absorb(x) ? b.Make(OpFSub, type, {y, x[0]})
                                                             : Id{};
  }
  if (!x.is(OpFNegate) || !(y.is(OpFNegate) || y.constant()) || !b.Absorb(x)) return {};
  if (!y.constant() && !b.Absorb(y)) return {};
  return b.Make(inst.op(), type, {x[0], Negate(b, y)});
}

// The reciprocal of a power of two is exact, if it is normal.
Id DivideByPowerOfTwo(Builder& b, Value inst) {
  const double divisor = Number(inst[1]).value_or(0.0);
  const int width = inst.shape().width;
  const int limit = width == 16 ? 13 : width == 32 ? 125 : 1021;
  int exponent = 0;
  if (std::abs(std::frexp(divisor, &exponent)) != 0.5 || std::abs(exponent) > limit) return {};
  const Id reciprocal = b.Float(inst.type_id(), 1.0 / divisor);
  return reciprocal ? b.Make(OpFMul, inst.type_id(), {inst[0], reciprocal}) : Id{};
}

Id TimesSplat(Builder& b, Value inst) {
  if (inst.type().kind != ir::Type::Kind::kVector) return {};
  for (const uint32_t side : {1, 0}) {
    const Id scalar = SplatScalar(inst[side]);
    if (scalar) return b.Make(OpVectorTimesScalar, inst.type_id(), {inst[1 - side], scalar});
  }
  return {};
}

Id MixKnown(Builder&, Value inst) {
  if (Number(inst[2]) == 0.0 || inst[0] == inst[1]) return inst[0];
  return Number(inst[2]) == 1.0 ? inst[1] : Id{};
}

// The scalar of a splat, or else the value itself.
Value Unsplat(Builder& b, Value value) {
  const Id scalar = SplatScalar(value);
  return scalar ? b(scalar) : value;
}

// A weight that is always 0 or 1: 1 where `condition` is `truth`.
struct Gate {
  Id condition;
  bool truth = true;
};

Gate AsGate(Builder& b, Value weight, int depth) {
  if (depth == 0 || !b.Absorb(weight)) return {};
  if (weight.is(OpSelect)) {
    if (Number(weight[1]) == 1.0 && IsZero(weight[2])) return {weight[0], true};
    if (Number(weight[2]) == 1.0 && IsZero(weight[1])) return {weight[0], false};
  }
  if (weight.is(OpFSub) && Number(weight[0]) == 1.0) {
    const Gate inner = AsGate(b, weight[1], depth - 1);
    return {inner.condition, !inner.truth};
  }
  if (!weight.is(GlslStep)) return {};
  const Id type = VectorType(b.module(), BoolType(b.module()), weight.shape().rows);
  return {b.Make(OpFOrdLessThan, type, {weight[1], weight[0]}), false};
}

Id MixAsSelect(Builder& b, Value inst) {
  const Value weight = Unsplat(b, inst[2]);
  if (!weight.is(GlslStep) && !weight.is(OpSelect) && !weight.is(OpFSub)) return {};
  const Gate gate = AsGate(b, weight, 3);
  return gate.condition
             ? b.Select(gate.condition, inst[gate.truth ? 1 : 0], inst[gate.truth ? 0 : 1])
             : Id{};
}

Id MixWithZero(Builder& b, Value inst) {
  const Value weight = Unsplat(b, inst[2]);
  const Op times = weight.type_id() == inst.type_id() ? OpFMul : OpVectorTimesScalar;
  if (IsZero(inst[0])) return b.Make(times, inst.type_id(), {inst[1], weight});
  const Id one = IsZero(inst[1]) ? b.Float(weight.type_id(), 1.0) : Id{};
  if (!one) return {};
  return b.Make(times, inst.type_id(), {inst[0], b.Make(OpFSub, weight.type_id(), {one, weight})});
}

Id FmaKnown(Builder& b, Value inst) {
  const Id type = inst.type_id();
  if (IsZero(inst[0]) || IsZero(inst[1])) return inst[2];
  if (IsZero(inst[2])) return b.Make(OpFMul, type, {inst[0], inst[1]});
  if (Number(inst[0]) == 1.0) return b.Make(OpFAdd, type, {inst[1], inst[2]});
  return Number(inst[1]) == 1.0 ? b.Make(OpFAdd, type, {inst[0], inst[2]}) : Id{};
}

Id PowOne(Builder&, Value inst) { return Number(inst[1]) == 1.0 ? inst[0] : Id{}; }

Id SameOperands(Builder&, Value inst) { return inst[0] == inst[1] ? inst[0] : Id{}; }

Id Idempotent(Builder& b, Value inst) {
  const Value inner = inst[0];
  if (inst.is(GlslFAbs) && inner.is(OpFNegate) && b.Absorb(inner)) {
    return b.Make(GlslFAbs, inst.type_id(), {inner[0]});
  }
  if (!inner.is(inst.op())) return {};
  for (uint32_t i = 1; i < inst.size(); ++i) {
    if (inner[i] != inst[i]) return {};
  }
  return inner;
}

// Widening is exact, so narrowing again gives the same value in any rounding mode.
Id NarrowWidened(Builder& b, Value inst) {
  const Value wide = inst[0];
  if (!wide.is(OpFConvert) || wide[0].type_id() != inst.type_id()) return {};
  const bool exact = inst.type().is(eval::Kind::kFloat) && wide.type().is(eval::Kind::kFloat) &&
                     wide.shape().width > inst.shape().width;
  return exact && b.Absorb(wide) ? wide[0] : Id{};
}

constexpr ir::Permissions kAnyIdentity = kFiniteUnsigned | ir::kAllowTransform | kNoFlush;

constexpr Rule kRules[] = {
    {"float-times-one",
     "x * 1 and x / 1 are x.",
     {OpFMul, OpFDiv, OpVectorTimesScalar, OpMatrixTimesScalar},
     TimesOne,
     kNoFlush,
     Rule::kConstant},
    {"float-times-minus-one",
     "x * -1 and x / -1 are -x.",
     {OpFMul, OpFDiv, OpVectorTimesScalar},
     TimesMinusOne,
     kNoFlush,
     Rule::kConstant},
    {"float-plus-neutral-zero",
     "x + -0 and x - 0 are x.",
     {OpFAdd, OpFSub},
     PlusNeutralZero,
     kNoFlush,
     Rule::kConstant},
    {"float-plus-zero",
     "x + 0 is x, and 0 - x is -x.",
     {OpFAdd, OpFSub},
     PlusZero,
     kNoFlush | kNoSignedZero,
     Rule::kConstant},
    {"float-times-zero",
     "A product with 0, and 0 / x, is 0.",
     {OpFMul, OpFDiv, OpVectorTimesScalar, OpMatrixTimesScalar, OpDot, OpOuterProduct,
      OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, GlslCross},
     TimesZero,
     kFiniteUnsigned,
     Rule::kConstant},
    {"float-minus-itself",
     "x - x is 0.",
     {OpFSub},
     MinusItself,
     ir::kNotNaN | ir::kNotInf | kNoFlush,
     Rule::kSame},
    {"float-negate-twice", "-(-x) is x.", {OpFNegate}, NegateTwice, kNoFlush},
    {"float-absorb-negation",
     "x + -y is x - y, and -x * c is x * -c.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar},
     AbsorbNegation,
     kNoFlush,
     Rule::kOfNegation},
    {"float-divide-by-power-of-two",
     "x / 4 is x * 0.25.",
     {OpFDiv},
     DivideByPowerOfTwo,
     kNoFlush,
     Rule::kConstant},
    {"float-times-splat",
     "A vector times a splat is the vector times the scalar.",
     {OpFMul},
     TimesSplat},
    {"mix-known",
     "mix(x, y, 0) and mix(x, x, a) are x, and mix(x, y, 1) is y.",
     {GlslFMix},
     MixKnown,
     kAnyIdentity},
    {"mix-as-select",
     "A mix by a weight that is 0 or 1, as from step(), is a select.",
     {GlslFMix},
     MixAsSelect,
     kAnyIdentity},
    {"mix-with-zero",
     "mix(0, y, a) is y * a, and mix(x, 0, a) is x * (1 - a).",
     {GlslFMix},
     MixWithZero,
     kAnyIdentity,
     Rule::kConstant},
    {"fma-known",
     "fma with a factor of 0 or 1, or an addend of 0, is the rest.",
     {GlslFma, OpFmaKHR},
     FmaKnown,
     kAnyIdentity},
    {"pow-one", "pow(x, 1) is x.", {GlslPow}, PowOne, kAnyIdentity},
    {"float-same-operands",
     "min(x, x) and max(x, x) are x.",
     {GlslFMin, GlslFMax, GlslNMin, GlslNMax},
     SameOperands,
     kNoFlush,
     Rule::kSame},
    {"float-idempotent",
     "abs, floor, clamp and their kin change nothing the second time.",
     {GlslFAbs, GlslFloor, GlslCeil, GlslTrunc, GlslRoundEven, GlslFClamp, GlslFMin, GlslFMax},
     Idempotent,
     kNoFlush | ir::kNotNaN},
    {"narrow-widened",
     "A float that is widened and narrowed again is itself.",
     {OpFConvert},
     NarrowWidened,
     kNoFlush},
};

}  // namespace

std::span<const Rule> FloatRules() { return kRules; }

}  // namespace spvfold::rules
