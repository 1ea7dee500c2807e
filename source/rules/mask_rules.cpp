// Floats that stand for a condition, as step() gives them. A GPU keeps conditions apart from
// numbers and combines them for nothing.

#include "eval/format.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "rules/builder.h"
#include "rules/notation.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using namespace notation;

// A scalar that is 0 or 1 by a condition: a step, a lane of one, or a select.
bool IsMask(ir::Value value) {
  if (value.shape().lanes() != 1 || value.attributes().has(ir::Attributes::kPinned)) return false;
  if (value.is(OpCompositeExtract))
    return value[0].is(GlslStep) && !value[0].attributes().has(ir::Attributes::kPinned);
  const auto is_bits = [&](uint32_t i, double number) {
    return value[i].constant() && value.type().is(eval::Kind::kFloat) &&
           ScalarBits(value.module(), value[i]) == eval::FromDouble(number, value.shape().width);
  };
  return value.is(GlslStep) || (value.is(OpSelect) && ((is_bits(1, 0) && is_bits(2, 1)) ||
                                                       (is_bits(1, 1) && is_bits(2, 0))));
}

bool AreMasks(const Match& m) { return IsMask(m[x]) && IsMask(m[y]); }

// Whether the mask is 0.
ir::Id IsClear(Builder& b, ir::Value mask) {
  const ir::Id boolean = BoolType(b.module());
  if (mask.is(OpSelect))
    return ScalarBits(b.module(), mask[1]) == 0 ? mask[0].id()
                                                : b.Make(OpLogicalNot, boolean, {mask[0]});
  const auto operand = [&](uint32_t i) {
    return mask.is(GlslStep) ? mask[i].id() : b.Extract(mask[0][i], mask.literal(0));
  };
  return b.Make(OpFOrdLessThan, boolean, {operand(1), operand(0)});
}

bool HasMask(const Match& m) { return IsMask(m[y]); }

bool Absorb(Builder& b, ir::Value mask) {
  return b.Absorb(mask.is(OpCompositeExtract) ? mask[0] : mask);
}

ir::Id InvertMask(Builder& b, const Match& m) {
  if (!Absorb(b, m[y])) return {};
  return b.Select(IsClear(b, m[y]), b.Float(m.type_id(), 1), b.Splat(m.type_id(), 0));
}

ir::Id ApplyMask(Builder& b, const Match& m) {
  if (!Absorb(b, m[y])) return {};
  return b.Select(IsClear(b, m[y]), b.Splat(m.type_id(), 0), m[x]);
}

ir::Id CombineMasks(Builder& b, const Match& m) {
  if (!Absorb(b, m[x]) || !Absorb(b, m[y])) return {};
  const ir::Id clear = b.Make(m.is(GlslFMax) ? OpLogicalAnd : OpLogicalOr, BoolType(b.module()),
                              {IsClear(b, m[x]), IsClear(b, m[y])});
  return b.Select(clear, b.Splat(m.type_id(), 0), b.Float(m.type_id(), 1));
}

constexpr Pattern MixBy(const Pattern& weight) { return FMix(x, y, Each(weight)); }

// clang-format off
constexpr Statement kMaskRules[] = {
    Rewrite("mix-as-select", "A mix by a weight that is 0 or 1, as from step(), is a select.",
            kAnyIdentity, MixBy(Step(w, z)), Select(FOrdLessThan(z, w), x, y)),
    Also(MixBy(Select(p, 1, 0)), Select(p, y, x)),
    Also(MixBy(Select(p, 0, 1)), Select(p, x, y)),
    Rewrite("combine-masks",
            "A product, min or max of steps, and 1 - step(), is one choice between 0 and 1.",
            ir::kNoFlush, AnyOf(OpFMul, GlslFMin, GlslFMax)(x, y), CombineMasks).When(AreMasks),
    Also(FSub(1, y), InvertMask).When(HasMask),
    Rewrite("times-mask", "A scalar times a step is a choice between it and 0.", kAnyIdentity,
            FMul(x, y), ApplyMask).When(HasMask),
};
// clang-format on

}  // namespace

std::span<const Statement> MaskRules() { return kMaskRules; }

}  // namespace spvfold::rules
