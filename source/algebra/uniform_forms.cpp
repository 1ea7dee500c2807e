#include "algebra/uniform_forms.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "algebra/demand.h"
#include "algebra/forms.h"
#include "algebra/roles.h"
#include "algebra/sum_speller.h"

namespace spvfold::algebra {
namespace {

using ir::Id;

// A form must save an instruction for so many words that it takes in the preshader's block.
constexpr int kWordsPerInstruction = 4;

class Collapser {
 public:
  explicit Collapser(Graph& graph)
      : graph_(graph),
        shapes_(graph),
        cone_(graph, [this](Id id) { return IsLinear(id); }),
        forms_(graph, shapes_, cone_),
        plan_(graph) {}

  void Run(int64_t& room) {
    shapes_.Analyze();
    DemandCarriedValues(graph_);
    FindScaled();
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      if (graph_[id].demanded != 0 && graph_[id].algebraic && !graph_[id].inserted &&
          graph_.shape(id).columns == 1 && !graph_.IsFree(id) && sources_.Get(id).several() &&
          IsLinear(id)) {
        Rewrite(id, room);
      }
      PassDemand(graph_, id);
    }
  }

 private:
  // How many steps with a uniform or constant operand lead to a value.
  struct Sources {
    bool several() const { return uniform && steps > 1; }
    uint8_t steps = 0;  // Up to 2.
    bool uniform = false;
  };

  // Only where there are two can coefficients merge.
  void FindScaled() {
    std::vector<Id> order;
    for (Id id = graph_.last(); id; id = graph_[id].previous) order.push_back(id);
    std::ranges::reverse(order);
    for (const Id id : order) {
      if (!graph_[id].algebraic || graph_.IsFree(id)) continue;
      Sources all;
      for (const uint32_t word : graph_.module().operand_words(id)) {
        const bool free = graph_.IsFree({word});
        const Sources own =
            free ? Sources{1, !graph_.value({word}).constant()} : sources_.Get({word});
        all = {static_cast<uint8_t>(std::min(all.steps + own.steps, 2)),
               all.uniform || own.uniform};
      }
      sources_[id] = all;
    }
  }

  bool IsLinear(Id id) const {
    const ir::Value inst = graph_.value(id);
    if (inst.shape().width != 32 || graph_[id].step ||
        inst.attributes().has(kUntouchable | ir::Attributes::kRelaxed))
      return false;
    const auto is_product = [&](const Summand& term) {
      return term.y && !graph_.IsFree(term.x.node()) && !graph_.IsFree(term.y.node());
    };
    for (int lane = 0; graph_[id].role == Role::kArithmetic && lane < inst.shape().lanes();
         ++lane) {
      if (std::ranges::any_of(shapes_.Expand(id, lane).span(), is_product)) return false;
    }
    return true;
  }

  void Rewrite(Id root, int64_t& room) {
    cone_.Collect({&root, 1}, {}, kUniformCone);
    if (cone_.nodes().size() == 1 && graph_[root].role == Role::kMove) return;
    const eval::Shape shape = graph_.shape(root);
    plan_.Clear(/*transposed=*/false);
    forms_.Begin({.shape = shape, .uniforms = &plan_});
    words_.clear();

    std::vector<Polynomial> lanes;
    std::array<uint8_t, kMaxRows> places{};
    for (int i = 0; i < shape.rows; ++i) {
      if ((graph_[root].demanded >> i & 1) == 0) continue;
      places[i] = static_cast<uint8_t>(lanes.size());
      lanes.push_back(forms_.Resolve(shapes_.Lane(root, i)));
    }
    const bool alike =
        std::ranges::count(lanes, lanes[0].count, &Polynomial::count) == std::ssize(lanes);
    std::vector<Pick> computed;
    for (size_t i = 0; i < lanes.size(); ++i) {
      computed.push_back(!alike   ? Pick{1, Spell({&lanes[i], 1})}
                         : i == 0 ? Pick{1, Spell(lanes)}
                                  : Pick{1, computed[0].step, static_cast<uint8_t>(i)});
    }
    std::vector<Pick> picks(shape.rows);
    for (size_t i = 0; i < picks.size(); ++i) picks[i] = computed[places[i]];

    const int operations = plan_.Finish(plan_.Gather(picks)).operations;
    const int gain = cone_.Saving(shapes_, plan_.leaves()).operations - operations;
    if (words_.empty() || std::cmp_greater(words_.size(), room) ||
        std::cmp_less(gain * kWordsPerInstruction, words_.size()) ||
        std::ranges::count(plan_.leaves(), root) != 0) {
      return;
    }
    room -= std::ssize(words_);
    cone_.Replacing(rules::PassRule::kUniformForm, rules::kEveryIdentity);
    std::vector<Id> made;
    graph_.Replace(root, plan_.Commit(root, {}, made));
  }

  Pick PickOf(Coefficient c) {
    if (c.uniform == 0) return {c.number};
    const bool negative = c.number == -1;
    const StepId step = negative ? c.uniform : Realize(plan_, c);
    if (plan_.computes(step)) words_.insert(step);
    return {negative ? -1.0 : 1.0, step};
  }

  // A scalar where the lanes are all alike.
  template <typename Each>
  StepId Gather(std::span<const Polynomial> lanes, const Each& each) {
    std::vector<Pick> picks;
    for (const Polynomial& lane : lanes) picks.push_back(each(lane));
    if (std::ranges::count(picks, picks[0]) == std::ssize(picks)) picks.resize(1);
    return plan_.Gather(picks);
  }

  // The lanes have equally many terms.
  StepId Spell(std::span<const Polynomial> lanes) {
    std::vector<Term> terms;
    for (uint32_t i = 0; i < lanes[0].count; ++i) {
      const auto term = [&](const Polynomial& lane) { return forms_.terms(lane)[i]; };
      const auto is_like_first = [&](const Polynomial& lane) {
        return term(lane).unit() && term(lane).number == term(lanes[0]).number;
      };
      terms.push_back(std::ranges::all_of(lanes, is_like_first)
                          ? Coefficient(term(lanes[0]))
                          : Coefficient{1, Gather(lanes, [&](const Polynomial& lane) {
                                          return PickOf(term(lane));
                                        })});
      Scale(plan_, terms.back(),
            Gather(lanes, [&](const Polynomial& lane) { return plan_.Take(term(lane).x(), 1); }));
    }
    if (terms.empty() ||
        std::ranges::any_of(lanes, [](const Polynomial& p) { return p.offset.number != 0; }))
      terms.push_back(Coefficient{
          1, Gather(lanes, [&](const Polynomial& lane) { return PickOf(lane.offset); })});
    return SumSpeller(plan_, static_cast<int>(lanes.size())).Spell(std::move(terms));
  }

  Graph& graph_;
  Shapes shapes_;
  Cone cone_;
  Forms forms_;
  Plan plan_;
  ir::SideTable<Sources> sources_;
  std::set<StepId> words_;  // The coefficients that the preshader must compute.
};

}  // namespace

void CollapseUniformForms(Graph& graph, int64_t& room) {
  if (graph.builder().Enabled(rules::PassRule::kUniformForm)) Collapser(graph).Run(room);
}

}  // namespace spvfold::algebra
