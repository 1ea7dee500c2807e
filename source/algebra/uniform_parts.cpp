#include <algorithm>
#include <numbers>

#include "algebra/gate.h"
#include "algebra/roles.h"
#include "algebra/uniform_forms.h"
#include "ir/types.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Id;
using ir::Value;

class Exposer {
 public:
  Exposer(Graph& graph, Id id) : graph_(graph), inst_(graph.value(id)) {}

  // None where the instruction hides nothing.
  Id Spell() {
    const Value a = inst_[0];
    const Value b = inst_[1];
    const Value c = inst_[2];
    switch (inst_.op()) {
      case OpFDiv:
        return IsComputed(b) ? Divide(a, b) : Id{};
      case GlslSmoothStep:
        if (!AreComputed(a, b)) return {};
        return Make(GlslSmoothStep, {Number(0), Number(1),
                                     Divide(Make(OpFSub, {c, a}), Make(OpFSub, {b, a}, true))});
      case GlslFMix:
        return Mix(a, b, c);
      case GlslPow:
        return IsComputed(a) ? Make(GlslExp2, {Make(OpFMul, {b, Make(GlslLog2, {a})})}) : Id{};
      case GlslExp:
        if (!a.is(OpFMul) || (!IsComputed(a[0]) && !IsComputed(a[1]))) return {};
        return Make(GlslExp2, {Make(OpFMul, {a, Number(std::numbers::log2e)})});
      default:
        return {};
    }
  }

 private:
  bool IsComputed(Value value) const { return graph_.IsFree(value) && !value.constant(); }
  bool AreComputed(Value a, Value b) const {
    return graph_.IsFree(a) && graph_.IsFree(b) && !(a.constant() && b.constant());
  }

  Id Number(double value) const { return graph_.builder().Float(inst_.type_id(), value); }

  // With `by_lane`, gathered operands are taken apart, so that lanes that are constant or equal
  // fold and take no room.
  Id Make(Op op, std::initializer_list<Id> operands, bool by_lane = false) const {
    const auto is_gathered = [&](Id id) { return graph_[id].role == Role::kMove; };
    const uint32_t rows = inst_.shape().rows;
    if (!by_lane || rows == 1 || std::ranges::none_of(operands, is_gathered))
      return graph_.Insert(inst_, op, inst_.type_id(), operands);
    std::vector<Id> lanes;
    for (uint32_t lane = 0; lane < rows; ++lane) {
      std::vector<Id> parts;
      for (const Id operand : operands)
        parts.push_back(graph_.InsertSwizzle(inst_, operand, {&lane, 1}));
      lanes.push_back(graph_.Insert(inst_, op, inst_.type().element, parts));
    }
    return graph_.Insert(inst_, OpCompositeConstruct, inst_.type_id(), lanes);
  }

  Id Divide(Id x, Id uniform) const {
    return Make(OpFMul, {x, Make(OpFDiv, {Number(1), uniform}, true)});
  }

  Id Mix(Value a, Value b, Value weight) const {
    if (!IsComputed(weight) || (!graph_.IsFree(a) && !graph_.IsFree(b))) return {};
    const Id rest = Make(OpFSub, {Number(1), weight}, true);
    return Make(OpFAdd, {Make(OpFMul, {a, rest}, graph_.IsFree(a)),
                         Make(OpFMul, {b, weight}, graph_.IsFree(b))});
  }

  Graph& graph_;
  Value inst_;
};

}  // namespace

void ExposeUniformParts(Graph& graph) {
  constexpr ir::Permissions kNeeds = rules::kEveryIdentity | ir::kAllowRecip;
  rules::Builder& builder = graph.builder();
  if (!builder.Enabled(rules::PassRule::kUniformParts)) return;
  for (Id id = graph.last(); id; id = graph[id].previous) {
    const Value inst = graph.value(id);
    if (graph.IsDead(id) || graph.IsFree(id) || !inst.type().is(eval::Kind::kFloat) ||
        inst.shape().width != 32 || inst.attributes().has(kUntouchable) ||
        inst.attributes().has(ir::Attributes::kApart) != graph.apart() ||
        !Permits(graph, id, kNeeds, rules::PassRule::kUniformParts)) {
      continue;
    }
    builder.Replacing(id, kNeeds);
    if (const Id value = Exposer(graph, id).Spell()) {
      builder.Note(rules::PassRule::kUniformParts, id);
      graph.Replace(id, value);
    }
  }
}

}  // namespace spvfold::algebra
