// Identities of booleans and selects.

#include <array>
#include <optional>
#include <utility>

#include "ir/constants.h"
#include "rules/lanes.h"

namespace spvfold::rules {
namespace {

using enum Op;
using ir::Id;
using ir::Value;

// The truth of a scalar, or of every lane of a vector.
std::optional<bool> Truth(const Builder& b, Value value) {
  if (!value.type().is(eval::Kind::kBool)) return std::nullopt;
  const std::optional<uint64_t> bits = SplatBits(value.module(), value);
  return bits ? std::optional(*bits != 0) : b.Truth(value);
}

Id Not(Builder& b, Value value) { return b.Make(OpLogicalNot, value.type_id(), {value}); }

Id KnownOperand(Builder& b, Value inst) {
  for (const uint32_t side : {1, 0}) {
    const std::optional<bool> known = Truth(b, inst[side]);
    const Value other = inst[1 - side];
    if (!known) continue;
    if (inst.is(OpLogicalAnd) || inst.is(OpLogicalOr)) {
      return *known == inst.is(OpLogicalAnd) ? other.id() : b.Splat(inst.type_id(), *known);
    }
    return *known == inst.is(OpLogicalEqual) ? other.id() : Not(b, other);
  }
  return {};
}

Id SameOperands(Builder& b, Value inst) {
  if (inst[0] != inst[1]) return {};
  if (inst.is(OpLogicalAnd) || inst.is(OpLogicalOr)) return inst[0];
  return b.Splat(inst.type_id(), inst.is(OpLogicalEqual));
}

// Negating a float comparison swaps ordered and unordered, so NaN needs no permission.
constexpr std::pair<Op, Op> kOpposites[] = {
    {OpIEqual, OpINotEqual},
    {OpLogicalEqual, OpLogicalNotEqual},
    {OpULessThan, OpUGreaterThanEqual},
    {OpSLessThan, OpSGreaterThanEqual},
    {OpUGreaterThan, OpULessThanEqual},
    {OpSGreaterThan, OpSLessThanEqual},
    {OpFOrdEqual, OpFUnordNotEqual},
    {OpFOrdNotEqual, OpFUnordEqual},
};

Id NotKnown(Builder& b, Value inst) {
  const Value inner = inst[0];
  if (const std::optional<bool> known = Truth(b, inner)) return b.Splat(inst.type_id(), !*known);
  if (inner.is(OpLogicalNot)) return inner[0];
  for (const auto& [one, other] : kOpposites) {
    if (!inner.is(one) && !inner.is(other)) continue;
    b.Replacing(inner);
    return b.Make(inner.is(one) ? other : one, inst.type_id(), {inner[0], inner[1]});
  }
  return {};
}

Id AnyOrAllKnown(Builder& b, Value inst) {
  const Value vector = inst[0];
  if (const Id scalar = SplatScalar(vector)) return scalar;
  if (!vector.has(ir::Node::kPartlyConstant)) return {};
  for (uint32_t i = 0; i < vector.type().count; ++i) {
    const Id lane = TraceLane(b, vector, i).scalar;
    if (b(lane).constant() && b.Truth(lane) == inst.is(OpAny)) return lane;
  }
  return {};
}

Id SelectKnown(Builder& b, Value inst) {
  const Id scalar = SplatScalar(inst[0]);
  if (const std::optional<bool> known = Truth(b, scalar ? b(scalar) : inst[0])) {
    return inst[*known ? 1 : 2];
  }
  if (inst[1] == inst[2] || inst[2].is(OpUndef)) return inst[1];
  return inst[1].is(OpUndef) ? inst[2] : Id{};
}

Id SelectLanes(Builder& b, Value inst) {
  const uint32_t count = inst[0].size();
  if (!inst[0].constant() || inst.type().kind != ir::Type::Kind::kVector ||
      count != inst.type().count || inst[1].type_id() != inst.type_id() ||
      inst[2].type_id() != inst.type_id()) {
    return {};
  }
  std::array<uint32_t, eval::kMaxLanes> indices;
  for (uint32_t i = 0; i < count; ++i) indices[i] = inst[0][i].is(OpConstantTrue) ? i : count + i;
  const Id sources[2] = {inst[1], inst[2]};
  return b.Make(OpVectorShuffle, inst.type_id(), sources, std::span(indices).first(count));
}

Id SelectBooleans(Builder& b, Value inst) {
  if (inst[0].type_id() != inst.type_id()) return {};
  const bool when_true = inst[1] == inst[0] || Truth(b, inst[1]) == true;
  const bool when_false = inst[2] == inst[0] || Truth(b, inst[2]) == false;
  if (when_true && when_false) return inst[0];
  return Truth(b, inst[1]) == false && Truth(b, inst[2]) == true ? Not(b, inst[0]) : Id{};
}

Id SimplifySelectCondition(Builder& b, Value inst) {
  const Value condition = inst[0];
  const Id type = inst.type_id();
  if (condition.is(OpLogicalNot)) return b.Make(OpSelect, type, {condition[0], inst[2], inst[1]});
  if (inst[1].is(OpSelect) && inst[1][0] == condition) {
    return b.Make(OpSelect, type, {condition, inst[1][1], inst[2]});
  }
  if (inst[2].is(OpSelect) && inst[2][0] == condition) {
    return b.Make(OpSelect, type, {condition, inst[1], inst[2][2]});
  }
  const Id scalar = b.module().selects_by_scalar() ? SplatScalar(condition) : Id{};
  return scalar ? b.Make(OpSelect, type, {scalar, inst[1], inst[2]}) : Id{};
}

// Front ends store a bool as select(c, 1, 0) and read it back by comparing.
Id CompareSelected(Builder& b, Value inst) {
  const Value select = inst[0];
  if (!select.is(OpSelect) || !inst[1].constant() || !select[1].constant() ||
      !select[2].constant() || select[0].type_id() != inst.type_id()) {
    return {};
  }
  const Id when_true = b.Make(inst.op(), inst.type_id(), {select[1], inst[1]});
  const Id when_false = b.Make(inst.op(), inst.type_id(), {select[2], inst[1]});
  if (!b(when_true).constant() || !b(when_false).constant()) return {};
  return b.Make(OpSelect, inst.type_id(), {select[0], when_true, when_false});
}

constexpr Rule kRules[] = {
    {"logic-known-operand",
     "x && true is x, x || true is true, and so on.",
     {OpLogicalAnd, OpLogicalOr, OpLogicalEqual, OpLogicalNotEqual},
     KnownOperand},
    {"logic-same-operands",
     "x && x is x, x == x is true, and so on.",
     {OpLogicalAnd, OpLogicalOr, OpLogicalEqual, OpLogicalNotEqual},
     SameOperands},
    {"logic-not", "!!x is x, and !(x == y) is x != y.", {OpLogicalNot}, NotKnown},
    {"any-or-all-known", "One constant lane, or a splat, decides.", {OpAny, OpAll}, AnyOrAllKnown},
    {"select-known",
     "A known condition, or equal choices, leave one choice.",
     {OpSelect},
     SelectKnown},
    {"select-lanes", "A constant vector condition is a shuffle.", {OpSelect}, SelectLanes},
    {"select-booleans", "select(c, true, false) is c.", {OpSelect}, SelectBooleans},
    {"select-condition",
     "A negated, repeated or splat condition is simplified.",
     {OpSelect},
     SimplifySelectCondition},
    {"compare-selected",
     "Comparing a choice of constants with a constant tests the condition.",
     {OpIEqual, OpINotEqual, OpFOrdEqual, OpFUnordNotEqual, OpFOrdNotEqual},
     CompareSelected},
};

}  // namespace

std::span<const Rule> LogicRules() { return kRules; }

}  // namespace spvfold::rules
