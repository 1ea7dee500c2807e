#include "algebra/regroup.h"

#include <algorithm>
#include <cmath>

#include "algebra/gate.h"
#include "algebra/roles.h"
#include "algebra/sum_speller.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "support/limits.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Attributes;
using ir::Id;
using ir::Value;
using rules::PassRule;

bool IsSum(Value value) { return value.is(OpFAdd) || value.is(OpFSub); }

bool IsProduct(Value value) {
  return value.is(OpFMul) || value.is(OpVectorTimesScalar) || value.is(OpFDiv);
}

// Reads each tree of instructions that have one use into monomials, and into a plan of the tree as
// it stands, so that one function prices both.
class Regrouper {
 public:
  explicit Regrouper(Graph& graph)
      : graph_(graph), builder_(graph.builder()), plan_(graph), visit_(graph.NewVisit()) {}

  bool Run() {
    bool changed = false;
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      if (graph_[id].visit == visit_ || graph_[id].role != Role::kArithmetic || graph_.IsDead(id))
        continue;
      root_ = id;
      if (IsPromising(graph_.value(id))) changed |= Rewrite(graph_.value(id));
      changed |= Reverse(graph_.value(id));
    }
    return changed;
  }

 private:
  // Half and relaxed floats have too little range for their factors to change places.
  bool MayRegroup(Value inst) const {
    const ir::Permissions needs = rules::kEveryIdentity | (inst.is(OpFDiv) ? ir::kAllowRecip : 0);
    const int width = inst.shape().width;
    return inst.type().is(eval::Kind::kFloat) && IsTracked(inst.type()) &&
           inst.shape().columns == 1 && (width == 32 || (width == 64 && !inst.is(OpFDiv))) &&
           !inst.attributes().has(kUntouchable | Attributes::kRelaxed) && !graph_.IsFree(inst) &&
           Permits(graph_, inst, needs, PassRule::kRegroup);
  }

  // Whether it exists only for the root.
  bool IsInner(Value inst) const {
    const Vertex& vertex = graph_[inst];
    if (inst.id() == root_) return true;
    // Whether the position's branches have become selects depends on what else they do.
    const bool near = graph_.apart() || vertex.block == graph_[root_].block;
    return vertex.uses == 1 && near && vertex.visit != visit_ && !vertex.sealed &&
           vertex.role != Role::kOpaque && MayRegroup(inst);
  }

  Value Skip(Value value) const {
    while (value.is(OpCopyObject) && value.id() != root_ && IsInner(value)) value = value[0];
    return value;
  }

  // -(a - b) is b - a, which is as much one value.
  bool Reverse(Value root) {
    const Value sum = root[0];
    if (!root.is(OpFNegate) || !sum.is(OpFSub) || graph_[sum].uses != 1 ||
        graph_[sum].role != Role::kArithmetic || !MayRegroup(root) || !MayRegroup(sum))
      return false;
    builder_.Note(PassRule::kRegroup, root);
    builder_.Replacing(root, rules::kEveryIdentity);
    builder_.Absorb(sum);
    const Id reversed = graph_.Insert(root, OpFSub, root.type_id(), {sum[1], sum[0]});
    graph_[reversed].visit = visit_;
    graph_.Replace(root, reversed);
    return true;
  }

  bool IsPromising(Value root) const {
    if (!IsSum(root) && !IsProduct(root) && !root.is(OpFNegate) && !root.is(OpDot)) return false;
    const bool deep = IsInner(Skip(root[0])) || (root.size() > 1 && IsInner(Skip(root[1])));
    return (deep || (root.is(OpFDiv) && graph_.IsFree(root[1]))) && MayRegroup(root);
  }

  std::optional<eval::Value> ConstantOf(Value value) const {
    eval::Value constant;
    return ReadConstant(graph_.module(), value, constant) ? std::optional(constant) : std::nullopt;
  }

  static double LaneOf(const eval::Value& constant, int lane) {
    return eval::ToDouble(constant.lanes[lane < constant.shape.rows ? lane : 0],
                          constant.shape.width);
  }

  // The scalar or the lane that a vector has in every lane.
  std::optional<OperandLane> SplatOf(Value value) const {
    if (graph_[value].role != Role::kMove || value.shape().rows == 1 || value.is(OpCopyObject))
      return std::nullopt;
    const OperandLane first = graph_.Source(value, 0);
    for (int lane = 1; lane < value.shape().rows; ++lane) {
      const OperandLane other = graph_.Source(value, lane);
      if (other.node != first.node || other.index != first.index) return std::nullopt;
    }
    return first.node && graph_.shape(first.node).columns == 1 ? std::optional(first)
                                                               : std::nullopt;
  }

  void Take(Value inst) {
    graph_[inst].visit = visit_;
    tree_.push_back(inst);
  }

  StepId Mirror(Value inst, StepId a, StepId b = 0) {
    const int rows = inst.shape().rows;
    return b != 0 ? plan_.Emit(inst.op(), rows, {a, b}) : plan_.Emit(inst.op(), rows, {a});
  }

  // A number if its lanes are alike.
  Coefficient CoefficientOf(const eval::Value& constant, bool inverted = false) {
    std::vector<Pick> picks(constant.shape.rows);
    for (int i = 0; i < constant.shape.rows; ++i)
      picks[i] = {inverted ? 1 / LaneOf(constant, i) : LaneOf(constant, i)};
    const bool alike = std::ranges::count(picks, picks[0]) == std::ssize(picks);
    return alike ? Coefficient{picks[0].value} : Coefficient{1, plan_.Gather(picks)};
  }

  // Multiplies the term by a constant, unless that would take its scale too far from 1.
  bool ScaleBy(Term& term, const eval::Value& constant, bool divides) {
    const bool alone = tree_.size() == 1 && divides;
    const Magnitudes limits = alone ? Magnitudes::Of(constant.shape, false) : kMovableScales;
    for (int i = 0; i < constant.shape.rows; ++i) {
      const double lane = LaneOf(constant, i);
      if (!limits.Hold(lane) || !limits.Hold(divides ? term.number / lane : term.number * lane))
        return false;
    }
    static_cast<Coefficient&>(term) = Times(&plan_, term, CoefficientOf(constant, divides));
    return true;
  }

  // Multiplies the term by the value, which may give it up to `room` more factors.
  StepId ReadProduct(Value value, Term& term, size_t room, bool divides = false) {
    value = Skip(value);
    const int rows = value.shape().rows;
    if (const std::optional<eval::Value> constant = ConstantOf(value)) {
      // One that is far from 1 was written where it is to keep something in range.
      failed_ |= !ScaleBy(term, *constant, divides);
      divides_by_constant_ |= divides;
      return plan_.Widen(Realize(plan_, CoefficientOf(*constant)), rows);
    }
    if (const std::optional<OperandLane> splat = SplatOf(value)) {
      const Value source = graph_.value(splat->node);
      StepId scalar = 0;
      if (source.shape().rows == 1 && !divides && graph_[value].uses == 1 &&
          graph_[source].uses == static_cast<uint32_t>(rows)) {
        // Its uses are all the splat's.
        const uint32_t uses = std::exchange(graph_[source].uses, 1);
        scalar = ReadProduct(source, term, room);
        graph_[source].uses = uses;
      } else {
        scalar = plan_.Whole(source);
        if (source.shape().rows > 1) scalar = plan_.Extract(scalar, splat->index);
        Scale(plan_, term, scalar, divides);
      }
      return graph_[value].uses == 1 ? plan_.Widen(scalar, rows) : plan_.Whole(value);
    }
    if (!divides && tree_.size() < kLargeCone && IsInner(value)) {
      if (const StepId step = ReadInner(value, term, room)) return step;
    }
    Scale(plan_, term, plan_.Whole(value), divides);
    return plan_.Whole(value);
  }

  StepId ReadInner(Value inst, Term& term, size_t room) {
    if (inst.is(OpFNegate)) {
      Take(inst);
      term.number = -term.number;
      return Mirror(inst, ReadProduct(inst[0], term, room));
    }
    if (room < 2) return 0;
    if (IsProduct(inst)) {
      Take(inst);
      const size_t end = term.count() + room;
      const StepId first = ReadProduct(inst[0], term, room - 1);
      return Mirror(inst, first, ReadProduct(inst[1], term, end - term.count(), inst.is(OpFDiv)));
    }
    if (inst.is(GlslNormalize) && inst.shape().rows > 1 && in_product_) {
      Take(inst);
      const StepId vector = plan_.Whole(inst[0]);
      const StepId scale = plan_.Emit(GlslInverseSqrt, 1, {plan_.Emit(OpDot, 1, {vector, vector})});
      Scale(plan_, term, vector);
      Scale(plan_, term, scale);
      spelled_out_ += 2;
      return plan_.Emit(OpVectorTimesScalar, inst.shape().rows, {vector, scale});
    }
    return inst.is(OpDot) && room >= 3 ? ReadDot(inst, term, room) : 0;
  }

  // Of a dot product. A driver may move a scalar product into a select, where it no longer fuses.
  bool MaySpread(Value vector) const {
    for (uint32_t i = 0; vector.is(OpCompositeConstruct) && i < vector.size(); ++i) {
      if (vector[i].is(OpSelect)) return false;
    }
    return !HasScalarFactor(vector);
  }

  bool HasScalarFactor(Value value) const {
    value = Skip(value);
    return IsInner(value) && (value.is(OpVectorTimesScalar) || value.is(GlslNormalize) ||
                              (value.is(OpFDiv) && SplatOf(value[1])));
  }

  // dot(v * s, w) is dot(v, w) * s.
  StepId ReadDot(Value inst, Term& term, size_t room) {
    if (!HasScalarFactor(inst[0]) && !HasScalarFactor(inst[1])) return 0;
    Take(inst);
    const bool was_in_product = std::exchange(in_product_, true);
    std::array<StepId, 2> mirrors{};
    std::array<StepId, 2> cores{};
    for (const uint32_t i : {0, 1}) {
      Term side({1});
      mirrors[i] = ReadProduct(inst[i], side, (room + 1) / 2);
      Term core({1});
      for (const Atom factor : side.factors())
        (plan_.rows(factor.step()) == 1 ? term : core).Append(factor);
      if (side.uniform != 0)
        Scale(plan_, plan_.rows(side.uniform) == 1 ? term : core, side.uniform);
      term.number *= side.number;
      failed_ |= !kMovableScales.Hold(term.number) || term.count() >= Term::kMaxFactors - 1;
      if (failed_) return plan_.Whole(inst);
      cores[i] = SumSpeller(plan_, inst[i].shape().rows).Spell({core});
    }
    in_product_ = was_in_product;
    Scale(plan_, term, plan_.Emit(OpDot, 1, {cores[0], cores[1]}));
    return Mirror(inst, mirrors[0], mirrors[1]);
  }

  // A sum of nothing but products, which has no cancellation that the source could rely on.
  bool IsOpen(Value value, int depth = 0) const {
    value = Skip(value);
    if (!IsInner(value) || std::cmp_greater(depth, kMaxTerms)) return false;
    if (value.is(OpFNegate)) return IsOpen(value[0], depth + 1);
    if (IsSum(value)) return IsOpen(value[1], depth + 1) && IsOpen(value[0], depth + 1);
    return IsProduct(value) || value.is(OpMatrixTimesVector) || value.is(OpDot);
  }

  // A sum of two plain values has nothing to fuse, and may be a difference in all but its sign.
  bool StaysWhole(Value sum) const {
    if (graph_[sum].sealed) return true;
    for (const uint32_t i : {0, 1}) {
      const std::optional<eval::Value> constant = ConstantOf(sum[i]);
      for (int lane = 0; constant && lane < constant->shape.rows; ++lane) {
        if (!IsMovableOffset(LaneOf(*constant, lane))) return true;
      }
    }
    const auto is_plain = [&](Value value) {
      return !IsOpen(value) && !(IsSum(Skip(value)) && IsInner(Skip(value)));
    };
    return is_plain(sum[0]) && is_plain(sum[1]);
  }

  // Only one operand of a sum is looked into if both hold terms that are only added.
  StepId ReadSum(Value value, double sign, bool deep, size_t room) {
    value = Skip(value);
    if (deep && room >= 2 && IsSum(value) && IsInner(value) && !StaysWhole(value)) {
      const bool open[2] = {IsOpen(value[0]), IsOpen(value[1])};
      Take(value);
      const size_t end = terms_.size() + room;
      const StepId first = ReadSum(value[0], sign, true, room - 1);
      return Mirror(value, first,
                    ReadSum(value[1], value.is(OpFSub) ? -sign : sign, open[0] || open[1],
                            end - terms_.size()));
    }
    Term term({sign});
    const bool spreads = value.is(OpMatrixTimesVector) ||
                         (value.is(OpDot) && MaySpread(value[0]) && MaySpread(value[1]));
    if (spreads && room >= kMaxRows && value.id() != root_ && IsInner(value)) {
      Take(value);
      const StepId matrix = plan_.Whole(value[0]);
      const StepId vector = plan_.Whole(value[1]);
      for (int i = 0; i < value[1].shape().rows; ++i) {
        terms_.push_back(term);
        for (const StepId whole : {matrix, vector})
          Scale(plan_, terms_.back(), plan_.Extract(whole, i));
      }
      return Mirror(value, matrix, vector);
    }
    if (const std::optional<eval::Value> constant = ConstantOf(value)) {
      terms_.emplace_back(Times(&plan_, term, CoefficientOf(*constant)));
      return plan_.Widen(Realize(plan_, terms_.back()), value.shape().rows);
    }
    in_product_ = IsProduct(value);
    const StepId step = ReadProduct(value, term, Term::kMaxFactors - 1);
    terms_.push_back(term);
    return step;
  }

  bool Rewrite(Value root) {
    plan_.Clear(/*transposed=*/false);
    tree_.clear();
    terms_.clear();
    failed_ = divides_by_constant_ = false;
    spelled_out_ = 0;
    const StepId standing = ReadSum(root, 1, true, kMaxTerms);
    if (failed_ || tree_.empty()) return false;
    Cost before = plan_.Finish(standing);
    before.instructions += (divides_by_constant_ ? 1 : 0) - spelled_out_;
    const Cost after = plan_.Finish(SumSpeller(plan_, root.shape().rows).Spell(terms_));
    if (std::tie(after.operations, after.instructions) >=
        std::tie(before.operations, before.instructions))
      return false;
    builder_.Note(PassRule::kRegroup, root);
    builder_.Replacing(root, rules::kEveryIdentity);
    for (const Id id : tree_) builder_.Absorb(id);
    made_.clear();
    const Id result = plan_.Commit(root, tree_, made_);
    for (const Id id : made_) graph_[id].visit = visit_;
    graph_.Replace(root, result);
    return true;
  }

  Graph& graph_;
  rules::Builder& builder_;
  Plan plan_;
  uint32_t visit_;
  std::vector<Id> made_;

  // The tree being read.
  Id root_;
  std::vector<Id> tree_;
  std::vector<Term> terms_;
  int spelled_out_ = 0;  // Instructions that its plan has and it has not.
  bool in_product_ = false;
  bool divides_by_constant_ = false;
  bool failed_ = false;
};

}  // namespace

bool Regroup(Graph& graph) {
  return graph.builder().Enabled(PassRule::kRegroup) && Regrouper(graph).Run();
}

void FactorIntegers(Graph& graph) {
  rules::Builder& builder = graph.builder();
  for (const Id id : graph.integer_sums()) {
    const Value sum = graph.value(id);
    const auto is_product = [&](Value value) {
      return value.is(OpIMul) && graph[value].uses == 1 && graph[value].loop == graph[id].loop &&
             !value.attributes().has(kUntouchable | Attributes::kRelaxed);
    };
    if (!builder.Enabled(PassRule::kFactorIntegers) || graph.IsDead(id) || !is_product(sum[0]) ||
        sum.attributes().has(kUntouchable | Attributes::kRelaxed)) {
      continue;
    }
    const auto replace = [&](Id common, std::initializer_list<Id> rest) {
      builder.Replacing(id);
      builder.Note(PassRule::kFactorIntegers, id);
      const Id other = graph.Insert(id, sum.op(), sum.type_id(), rest);
      graph.Replace(id, graph.Insert(id, OpIMul, sum.type_id(), {common, other}));
    };
    if (sum.is(OpSNegate) && sum[0][1].constant()) replace(sum[0][0], {sum[0][1]});
    for (uint32_t i = 0; i < 4 && (sum.is(OpIAdd) || sum.is(OpISub)) && is_product(sum[1]); ++i) {
      const Value common = sum[0][i / 2];
      // A product with a constant is a shift or a part of an address, and nearly free.
      if (common == sum[1][i % 2] && !common.constant())
        replace(common, {sum[0][1 - i / 2], sum[1][1 - i % 2]});
    }
  }
}

}  // namespace spvfold::algebra
