#include "algebra/resynthesis.h"

#include <algorithm>
#include <utility>

#include "algebra/demand.h"
#include "algebra/gather_calls.h"
#include "algebra/roles.h"
#include "ir/types.h"
#include "support/limits.h"

namespace spvfold::algebra {
namespace {

using ir::Attributes;
using ir::Id;
using rules::PassRule;

constexpr int kBypassBonus = 2;

bool IsRelaxed(const Graph& graph, Id id) {
  return graph.module()[id].attributes.has(Attributes::kRelaxed);
}

}  // namespace

void Resynthesis::Nodes::Add(Id id) {
  if (std::ranges::find(span(), id) == span().end()) ids[count++] = id;
}

void Resynthesis::Run() {
  shapes_.Analyze();
  fuel_ = kBaseFuel + kFuelPerNode * graph_.size();
  DemandCarriedValues(graph_);
  for (Id id = graph_.last(); id; id = graph_[id].previous) {
    const Vertex& vertex = graph_[id];
    if (vertex.demanded != 0 && !vertex.settled && (!vertex.inserted || fuel_ > 0)) Visit(id);
    PassDemand(graph_, id);
  }
}

void Resynthesis::Visit(Id root) {
  const bool arithmetic = graph_[root].role == Role::kArithmetic;
  if (!graph_[root].algebraic) return;
  root_ = root;
  shape_ = graph_.shape(root);
  demanded_ = graph_[root].demanded & AllLanes(shape_);
  if (arithmetic) {
    Rewrite({{root}, 1}, {}, root);
  } else if (shape_.rows > 1 && shape_.columns == 1) {
    VisitMove();
  }
}

// A vector that gathers its lanes from several instructions, as scalar code ends with.
void Resynthesis::VisitMove() {
  if (GatherCalls(graph_, root_, made_)) return shapes_.Describe(made_.front());
  Nodes holders;
  for (int lane = 0; lane < shape_.rows; ++lane) {
    const Id node = shapes_.Lane(root_, lane).x.node();
    const bool computed =
        graph_[node].algebraic && graph_[node].role == Role::kArithmetic && !graph_[node].step;
    if ((demanded_ >> lane & 1) != 0 && computed) holders.Add(node);
  }
  if (holders.count < 2) return;

  // Holders that others use too can die if those others take their lanes from the new vector.
  Nodes roots{{root_}, 1};
  Id earliest = root_;
  bool shared = false;
  for (const Id holder : holders.span()) {
    if (!CanReplaceHolder(holder)) continue;
    roots.Add(holder);
    shared |= graph_[holder].uses > 1;
    if (graph_[holder].position < graph_[earliest].position) earliest = holder;
  }
  if (!shared || !Rewrite(roots, holders, earliest)) Rewrite({{root_}, 1}, holders, root_);
}

// The root has all its lanes, and with one sign.
bool Resynthesis::CanReplaceHolder(Id holder) const {
  // Where the position's parts stand depends on what else computes them.
  if (graph_.apart() || graph_[holder].inserted || graph_[holder].block != graph_[root_].block)
    return false;
  if (IsRelaxed(graph_, root_) && !IsRelaxed(graph_, holder)) return false;
  std::array<LaneMask, 2> found{};
  for (int lane = 0; lane < shape_.rows; ++lane) {
    const Summand term = shapes_.Lane(root_, lane);
    if ((demanded_ >> lane & 1) == 0 || term.x.node() != holder) continue;
    found[term.number < 0 ? 1 : 0] |= 1U << term.x.lane();
  }
  const eval::Shape shape = graph_.shape(holder);
  return shape.columns == 1 && std::min(found[0], found[1]) == 0 &&
         (found[0] | found[1]) == AllLanes(shape);
}

bool Resynthesis::Rewrite(const Nodes& roots, const Nodes& holders, Id anchor) {
  cone_.Collect(roots.span(), holders.span(), fuel_ > 0 ? kLargeCone : kSmallCone);
  fuel_ -= std::ssize(cone_.nodes());
  if (!IsPromising()) return false;
  found_ = false;
  limit_ = 0;
  Attempt(roots, anchor, 0);
  const bool scales = std::ranges::any_of(cone_.nodes(), [&](Id id) { return graph_[id].scales; });
  if (scales && forms_.stopped_at_shared() && fuel_ > 0 && !cone_.truncated() &&
      !graph_[root_].step) {
    cone_.Collect(roots.span(), holders.span(), kLargeCone);
    Attempt(roots, anchor, kMaxSharedInstructions);
  }
  if (found_) {
    Commit(roots, anchor);
  } else if (!scales && cone_.nodes().size() > kMaxTerms) {
    // The first part of a long sum is nearly the same sum again.
    for (const Id id : cone_.nodes().first(cone_.nodes().size() / 2)) {
      const Op op = graph_.module()[id].op;
      graph_[id].settled |= op == Op::OpFAdd || op == Op::OpFSub;
    }
  }
  return found_;
}

// Most instructions stand alone and have no constant to exploit.
bool Resynthesis::IsPromising() const {
  int count = 0;
  int sums = 0;
  bool scales = false;
  for (const Id id : cone_.nodes()) {
    const Vertex& vertex = graph_[id];
    const Op op = graph_.module()[id].op;
    if (vertex.role != Role::kArithmetic || op == Op::OpFNegate) continue;
    const bool partly_read = id == root_ && demanded_ != AllLanes(shape_);
    if (vertex.sparse || (!IsLanewiseArithmetic(op) && (vertex.scales || partly_read))) return true;
    ++count;
    sums += op == Op::OpFAdd || op == Op::OpFSub ? 1 : 0;
    scales |= vertex.scales;
  }
  return count > 2 || (count == 2 && (scales || sums == 2));
}

void Resynthesis::Attempt(const Nodes& roots, Id anchor, int shared) {
  const bool relaxed = std::ranges::all_of(cone_.nodes(), [&](Id id) {
    return graph_[id].role != Role::kArithmetic || IsRelaxed(graph_, id);
  });
  forms_.Begin({shape_, relaxed, graph_[root_].loop, shared});
  for (int lane = 0; lane < shape_.lanes(); ++lane) {
    if ((demanded_ >> lane & 1) != 0) lanes_[lane] = forms_.Resolve(shapes_.Lane(root_, lane));
  }
  fuel_ -= std::ssize(forms_.shared());
  if (!graph_.builder().Enabled(Rule())) return;

  const ir::Module& module = graph_.module();
  means_ = {.matrices = !module.is_kernel,
            .cross = static_cast<bool>(module.glsl_import),
            .factoring = !relaxed && shape_.width != 16};
  // Bypassing a shared chain may leave it with one user, which can then absorb it. That is worth a
  // move, but no operation.
  Cost bypassed;
  for (const Id id : forms_.shared()) bypassed += graph_.CostOf(id);
  if (bypassed.operations > kMaxRows && graph_[forms_.shared().front()].uses == 2)
    limit_ += kBypassBonus;
  Search(roots, anchor);
}

PassRule Resynthesis::Rule() const {
  if (graph_[root_].step) return PassRule::kMergeConstants;
  for (int lane = 0; lane < shape_.lanes(); ++lane) {
    if ((demanded_ >> lane & 1) == 0) continue;
    for (const Term& term : forms_.terms(lanes_[lane])) {
      if (term.y()) return PassRule::kBilinearForm;
    }
  }
  return PassRule::kLinearForm;
}

void Resynthesis::Consider(const Nodes& roots, Id anchor, Style style) {
  Cost cost = Spell(style);
  if (!CanPlace(roots, anchor)) return;
  for (const Id holder : roots.span().subspan(1)) {
    cost.instructions += cone_.Touch(holder).seen < graph_[holder].uses ? 1 : 0;
  }
  const Cost saving = cone_.Saving(shapes_, trial_.leaves());
  if (cost.operations > saving.operations || cost.score() - saving.score() >= limit_) return;
  // To gather a few scalars for a dot product saves nothing, and makes the sum wait for them all.
  const bool gathers = shape_.lanes() == 1 && cost.instructions > 1 && trial_.leaves().size() > 2 &&
                       saving.instructions - cost.instructions <= kMaxRows;
  if (gathers && cost.operations == saving.operations && cost.written >= saving.written) return;
  limit_ = cost.score() - saving.score();
  found_ = true;
  rule_ = Rule();
  std::swap(best_, trial_);
}

void Resynthesis::Search(const Nodes& roots, Id anchor) {
  const auto consider_grouping = [&](Style::Grouping grouping) {
    Consider(roots, anchor, {.grouping = grouping});
    const Synthesizer::Choices choices = synthesizer_.choices();
    if (choices.constant_columns) Consider(roots, anchor, {.grouping = grouping, .dense = true});
    if (choices.sides) Consider(roots, anchor, {.grouping = grouping, .swapped = true});
    if (choices.rows) Consider(roots, anchor, {.grouping = grouping, .transposed = true});
    return choices;
  };
  const Synthesizer::Choices choices = consider_grouping(Style::Grouping::kComputed);
  if (choices.unlike_lanes) consider_grouping(Style::Grouping::kAlike);
  // A lane that was only moved may hold any bits, so it must not begin to pass through arithmetic.
  if (choices.moved_lanes && graph_[root_].role == Role::kArithmetic) {
    consider_grouping(Style::Grouping::kAll);
  }
}

Cost Resynthesis::Spell(Style style) {
  synthesizer_.Begin(trial_, style, means_);
  // The moves that restore lanes which nobody reads will merge with the moves that do not read
  // them.
  int packing = shape_.columns > 1 && demanded_ != AllLanes(shape_) ? 1 : 0;
  std::array<StepId, kMaxRows> columns{};
  for (int i = 0; i < shape_.columns; ++i) columns[i] = SpellColumn(i, packing);
  Cost cost =
      trial_.Finish(trial_.Matrix(std::span(columns).first(shape_.columns)), means_.factoring);
  cost.instructions = std::max(cost.instructions - packing, 0);
  return cost;
}

StepId Resynthesis::SpellColumn(int column, int& packing) {
  std::array<Polynomial, kMaxRows> forms;
  std::array<Pick, kMaxRows> picks;
  std::array<size_t, kMaxRows> places{};
  size_t count = 0;
  for (int row = 0; row < shape_.rows; ++row) {
    const int lane = column * shape_.rows + row;
    if ((demanded_ >> lane & 1) == 0) continue;
    places[row] = count;
    forms[count++] = lanes_[lane];
  }
  synthesizer_.Vector(std::span(forms).first(count), picks);
  packing += count != 0 && count != shape_.rows ? 1 : 0;
  std::array<Pick, kMaxRows> lanes;
  for (int row = 0; row < shape_.rows; ++row) lanes[row] = picks[places[row]];
  return trial_.Gather(std::span(lanes).first(shape_.rows));
}

// Each leaf dominates the root, so it dominates an anchor in the root's block if it comes first.
bool Resynthesis::CanPlace(const Nodes& roots, Id anchor) const {
  return std::ranges::all_of(trial_.leaves(), [&](Id leaf) {
    return roots.count == 1 ? leaf != root_ : graph_[leaf].position < graph_[anchor].position;
  });
}

void Resynthesis::Commit(const Nodes& roots, Id anchor) {
  ir::Module& module = graph_.module();
  cone_.Replacing(rule_, graph_[root_].step ? ir::kAllowReassoc : rules::kEveryIdentity,
                  forms_.shared());
  made_.clear();
  const Id result = best_.Commit(anchor, cone_.nodes(), made_);
  for (const Id id : made_) {
    shapes_.Describe(id);
    // A vector that is gathered to be an operand is a value to rewrite in its turn.
    const bool move = graph_[id].role == Role::kMove;
    graph_[id].settled = id == result ? !cone_.truncated() : !move;
    // Lanes that only pass through keep their precision.
    if (!IsRelaxed(graph_, root_) && (move || module[id].op == Op::OpFNegate)) {
      module[id].attributes.bits &= ~Attributes::kRelaxed;
    }
  }
  graph_.Replace(root_, result);
  for (const Id holder : roots.span().subspan(1)) {
    if (!graph_.IsDead(holder)) ReplaceHolder(holder, result);
  }
}

void Resynthesis::ReplaceHolder(Id holder, Id result) {
  std::array<uint32_t, kMaxRows> lanes{};
  bool negative = false;
  for (int lane = 0; lane < shape_.rows; ++lane) {
    const Summand term = shapes_.Lane(root_, lane);
    if ((demanded_ >> lane & 1) == 0 || term.x.node() != holder) continue;
    lanes[term.x.lane()] = lane;
    negative = term.number < 0;
  }
  Id value =
      graph_.InsertSwizzle(holder, result, std::span(lanes).first(graph_.shape(holder).rows));
  graph_[value].settled = true;
  if (negative) {
    value = graph_.Insert(holder, Op::OpFNegate, graph_.module()[holder].type, {value});
    graph_[value].settled = true;
  }
  graph_.Replace(holder, value);
}

}  // namespace spvfold::algebra
