// Comparisons, and what the two kinds of range share.

#include "analysis/ranges.h"

#include "analysis/lanes.h"
#include "grammar/families.h"
#include "ir/traits.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using Domain = Relation::Domain;
using Kind = Relation::Kind;

template <typename Number>
std::optional<bool> Compare(Kind kind, Number a_low, Number a_high, Number b_low, Number b_high) {
  if (kind == Kind::kLess || kind == Kind::kAtMost) {
    if (kind == Kind::kLess ? a_high < b_low : a_high <= b_low) return true;
    if (kind == Kind::kLess ? a_low >= b_high : a_low > b_high) return false;
    return std::nullopt;
  }
  if (a_high < b_low || b_high < a_low) return kind == Kind::kUnequal;
  if (a_low == a_high && b_low == b_high) return kind == Kind::kEqual;
  return std::nullopt;
}

}  // namespace

Relation Relation::Negated() const {
  constexpr Kind kOpposite[] = {Kind::kUnequal, Kind::kEqual, Kind::kAtMost, Kind::kLess};
  return {right, left, kOpposite[static_cast<int>(kind)], domain, !unordered};
}

std::optional<Relation> RelationOf(ir::Value comparison) {
  const Op op = comparison.op();
  if (op < OpIEqual || op > OpFUnordGreaterThanEqual || comparison.size() != 2) return std::nullopt;
  const auto after = [&](Op first) { return static_cast<int>(op) - static_cast<int>(first); };
  const auto make = [&](Kind kind, bool swap, Domain domain, bool unordered) {
    const bool fits =
        comparison[0].type().is(domain == Domain::kFloat ? eval::Kind::kFloat : eval::Kind::kInt) &&
        comparison[0].shape() == comparison[1].shape();
    const Relation relation{comparison[swap ? 1 : 0], comparison[swap ? 0 : 1], kind, domain,
                            unordered};
    return fits ? std::optional(relation) : std::nullopt;
  };
  if (op <= OpINotEqual)
    return make(op == OpIEqual ? Kind::kEqual : Kind::kUnequal, false, Domain::kUnsigned, false);
  // The opcodes come in pairs: unsigned and signed, or ordered and unordered.
  if (op <= OpSLessThanEqual) {
    const int pair = after(OpUGreaterThan) / 2;
    return make(pair % 2 == 0 ? Kind::kLess : Kind::kAtMost, pair < 2,
                after(OpUGreaterThan) % 2 == 0 ? Domain::kUnsigned : Domain::kSigned, false);
  }
  constexpr Kind kKinds[] = {Kind::kEqual, Kind::kUnequal, Kind::kLess,
                             Kind::kLess,  Kind::kAtMost,  Kind::kAtMost};
  const int pair = after(OpFOrdEqual) / 2;
  return make(kKinds[pair], pair == 3 || pair == 5, Domain::kFloat, after(OpFOrdEqual) % 2 != 0);
}

std::optional<bool> Ranges::Decide(const Relation& relation, int lane, bool no_nan) const {
  if (relation.domain == Domain::kFloat) {
    const FloatRange a = Float(relation.left, lane);
    const FloatRange b = Float(relation.right, lane);
    const std::optional<bool> holds = Compare(relation.kind, a.low, a.high, b.low, b.high);
    const bool ordered = no_nan || (!a.may_be_nan && !b.may_be_nan);
    return ordered || holds == relation.unordered ? holds : std::nullopt;
  }
  const IntRange a = Int(relation.left, lane);
  const IntRange b = Int(relation.right, lane);
  if (relation.domain == Domain::kSigned)
    return Compare(relation.kind, a.low, a.high, b.low, b.high);
  const bool equality = relation.kind == Kind::kEqual || relation.kind == Kind::kUnequal;
  if (equality && (((a.one & ~b.maybe_one) | (b.one & ~a.maybe_one)) != 0 || a.high < b.low ||
                   b.high < a.low)) {
    return relation.kind == Kind::kUnequal;
  }
  return Compare(relation.kind, a.min, a.max, b.min, b.max);
}

void Ranges::Assume(const Relation& relation, uint32_t time) {
  if (relation.domain != Domain::kFloat) Invalidate();
  for (const ir::Id value : {relation.left, relation.right}) {
    if (module_[value].has(ir::Node::kConstant) || module_[value].op == OpUndef) continue;
    assumed_.push_back({value, relation, time, latest_.Get(value)});
    latest_[value] = static_cast<uint32_t>(assumed_.size() - 1);
  }
}

bool Ranges::Trace(Lane& lane) const {
  for (const eval::Shape scalar = lane.value.shape().scalar();; --fuel_) {
    const ir::Value value = lane.value;
    const eval::Shape shape = value.shape();
    if (!value.type().numeric || shape.scalar() != scalar || lane.index >= shape.lanes())
      return false;
    if (value.constant()) {
      for (int index = lane.index; lane.value.size() != 0;) {
        const int size = lane.value[0].shape().lanes();
        lane = {lane.value[index / size], index %= size};
      }
      return true;
    }
    if (fuel_ <= 0 || value.attributes().has(ir::Attributes::kPinned)) return false;
    const bool moves = grammar::kLaneMovesInOrder.Has(value.op()) && value[0].type().numeric &&
                       latest_.Get(value) == 0 && !value.attributes().has(ir::Attributes::kRelaxed);
    if (!moves) break;
    const OperandLane source = LaneSource(value, lane.index);
    if (source.index < 0) return false;
    lane = {{module_, source.node}, source.index};
  }
  --fuel_;
  return true;
}

}  // namespace spvfold::analysis
