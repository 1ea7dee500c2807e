// Identities of booleans and selects.

#include <algorithm>
#include <array>

#include "rules/lanes.h"
#include "rules/notation.h"

namespace spvfold::rules {
namespace {

using namespace notation;
using ir::Id;
using ir::Value;

// In pairs of opposites. Negating a float comparison swaps ordered and unordered, so NaN needs no
// permission.
constexpr Pattern Comparison = AnyOf(
    OpIEqual, OpINotEqual, OpLogicalEqual, OpLogicalNotEqual, OpULessThan, OpUGreaterThanEqual,
    OpSLessThan, OpSGreaterThanEqual, OpUGreaterThan, OpULessThanEqual, OpSGreaterThan,
    OpSLessThanEqual, OpFOrdEqual, OpFUnordNotEqual, OpFOrdNotEqual, OpFUnordEqual);
constexpr Pattern FloatOrder =
    AnyOf(OpFOrdLessThan, OpFUnordGreaterThanEqual, OpFOrdGreaterThan, OpFUnordLessThanEqual,
          OpFOrdLessThanEqual, OpFUnordGreaterThan, OpFOrdGreaterThanEqual, OpFUnordLessThan);
constexpr Pattern IntegerOrder =
    AnyOf(OpULessThan, OpUGreaterThan, OpULessThanEqual, OpUGreaterThanEqual, OpSLessThan,
          OpSGreaterThan, OpSLessThanEqual, OpSGreaterThanEqual);

constexpr Pattern Arithmetic = AnyOf(OpFAdd, OpFSub, OpFMul, OpIAdd, OpISub, OpIMul);

Id OppositeComparison(Builder& b, const Match& m) {
  const Opcodes& ops = (m[w].op() >= OpFOrdLessThan ? FloatOrder : Comparison).choices;
  b.Replacing(m[w]);
  return b.Make(ops[(std::ranges::find(ops, m[w].op()) - ops.begin()) ^ 1], m.type_id(),
                {m[x], m[y]});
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

Id SelectLanes(Builder& b, const Match& m) {
  const uint32_t count = m[c].size();
  if (m.type().kind != ir::Type::Kind::kVector || count != m.type().count ||
      m[x].type_id() != m.type_id() || m[y].type_id() != m.type_id()) {
    return {};
  }
  std::array<uint32_t, eval::kMaxLanes> indices;
  for (uint32_t i = 0; i < count; ++i) indices[i] = m[c][i].is(OpConstantTrue) ? i : count + i;
  const Id sources[2] = {m[x], m[y]};
  return b.Make(OpVectorShuffle, m.type_id(), sources, std::span(indices).first(count));
}

bool HasTypeOfCondition(const Match& m) { return m[p].type_id() == m.type_id(); }

// clang-format off
constexpr Statement kLogicRules[] = {
    Rewrite("logic-known-operand", "x && true is x, x || true is true, and so on.", kExact,
            LogicalAnd(x, kFalse), kFalse),
    Also(LogicalOr(x, kTrue), kTrue),
    Also(AnyOf(OpLogicalAnd, OpLogicalEqual)(x, kTrue), x),
    Also(AnyOf(OpLogicalOr, OpLogicalNotEqual)(x, kFalse), x),
    Also(LogicalEqual(x, kFalse), LogicalNot(x)),
    Also(LogicalNotEqual(x, kTrue), LogicalNot(x)),
    Rewrite("logic-same-operands", "x && x is x, x == x is true, and so on.", kExact,
            AnyOf(OpLogicalAnd, OpLogicalOr)(x, x), x),
    Also(LogicalEqual(x, x), kTrue),
    Also(LogicalNotEqual(x, x), kFalse),
    Rewrite("logic-not", "!!x is x, and !(x == y) is x != y.", kExact, LogicalNot(kTrue), kFalse),
    Also(LogicalNot(kFalse), kTrue),
    Also(LogicalNot(LogicalNot(x)), x),
    Also(LogicalNot(Named(w, Comparison(x, y))), OppositeComparison),
    Also(LogicalNot(Named(w, FloatOrder(x, y))), OppositeComparison),
    Rewrite("logic-absorb", "(x && y) || x is x, x && !x is false, and the like.", kExact,
            LogicalOr(LogicalAnd(x, y), x), x),
    Also(LogicalAnd(LogicalOr(x, y), x), x),
    Also(AnyOf(OpLogicalAnd, OpLogicalOr)(Named(w, Same(x, y)), x), w),
    Also(LogicalAnd(x, LogicalNot(x)), kFalse),
    Also(LogicalOr(x, LogicalNot(x)), kTrue),
    Rewrite("select-compared", "x == y ? x : y is y, for integers.", kExact,
            Select(Is(OpIEqual)(x, y), x, y), y),
    Also(Select(Is(OpINotEqual)(x, y), x, y), x),
    Algorithm("any-or-all-known", "One constant lane, or a splat, decides.", AnyOf(OpAny, OpAll),
              AnyOrAllKnown),

    Rewrite("select-known", "A known condition, or equal choices, leave one choice.", kExact,
            Select(Each(kTrue), x, y), x),
    Also(Select(Each(kFalse), x, y), y),
    Also(Select(p, x, x), x),
    Also(Select(p, x, kUndefined), x),
    Also(Select(p, kUndefined, y), y),
    Rewrite("select-lanes", "A constant vector condition is a shuffle.", kExact,
            Select(c, x, y), SelectLanes),
    Rewrite("select-booleans", "select(c, true, false) is c.", kExact, Select(p, kTrue, kFalse), p),
    Also(Select(p, p, kFalse), p),
    Also(Select(p, kTrue, p), p),
    Also(Select(p, kFalse, kTrue), LogicalNot(p)).When(HasTypeOfCondition),
    Rewrite("select-condition", "A negated, repeated or splat condition is simplified.", kExact,
            Select(LogicalNot(p), x, y), Select(p, y, x)),
    Also(Select(p, Select(p, x, z), y), Select(p, x, y)),
    Also(Select(p, x, Select(p, z, y)), Select(p, x, y)),
    Also(Select(Splat(p), x, y), Select(p, x, y))
        .When([](const Match& m) { return m.module().selects_by_scalar(); }),
    // Front ends store a bool as select(c, 1, 0) and read it back by comparing.
    Rewrite("compare-selected",
            "Comparing a choice of constants with a constant tests the condition.", kExact,
            AnyOf(OpIEqual, OpINotEqual, OpFOrdEqual, OpFUnordNotEqual, OpFOrdNotEqual)(
                Select(p, c, d), e),
            Select(p, Same(c, e), Same(d, e))).When(HasTypeOfCondition),
    Also(IntegerOrder(Select(p, c, d), e), Select(p, Same(c, e), Same(d, e)))
        .When(HasTypeOfCondition),
    Also(FloatOrder(Select(p, c, d), e), Select(p, Same(c, e), Same(d, e)))
        .When(HasTypeOfCondition),
    Rewrite("compute-selected",
            "Arithmetic with a constant on a choice of constants is a choice of the results.",
            kExact, Arithmetic(Select(p, c, d), e), Select(p, Same(c, e), Same(d, e))),
    Also(AnyOf(OpFSub, OpISub)(e, Select(p, c, d)), Select(p, Same(e, c), Same(e, d))),
};
// clang-format on

}  // namespace

std::span<const Statement> LogicRules() { return kLogicRules; }

}  // namespace spvfold::rules
