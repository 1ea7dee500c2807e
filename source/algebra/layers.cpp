// The first half of synthesis: grouping lanes, and cutting their terms into layers.

#include <algorithm>
#include <cmath>

#include "algebra/synthesis.h"

namespace spvfold::algebra {
namespace {

double Sign(double value) { return value < 0 ? -1 : 1; }

}  // namespace

int Synthesizer::Remaining::Find(Atom atom, bool product) const {
  for (int i = 0; i < count; ++i) {
    if (static_cast<bool>(terms[i].y()) == product &&
        (terms[i].x() == atom || terms[i].y() == atom)) {
      return i;
    }
  }
  return -1;
}

int Synthesizer::Remaining::Count(bool product) const {
  return static_cast<int>(std::count_if(terms.begin(), terms.begin() + count, [&](const Term& t) {
    return static_cast<bool>(t.y()) == product;
  }));
}

Term Synthesizer::Remaining::Remove(int index) {
  if (index < 0) return {};
  const Term term = terms[index];
  std::copy(terms.begin() + index + 1, terms.begin() + count--, terms.begin() + index);
  return term;
}

void Synthesizer::Begin(Plan& plan, Style style, Means means) {
  plan_ = &plan;
  style_ = style;
  means_ = means;
  choices_ = {};
  plan.Clear(style.transposed);
}

// Equal for lanes that need the same arithmetic, and 0 for one that needs none.
int Synthesizer::Group(const Polynomial& form) const {
  int products = 0;
  bool scaled = false;
  for (const Term& term : forms_.terms(form)) {
    products += term.y() ? 1 : 0;
    scaled |= std::abs(term.number) != 1;
  }
  if (form.count == 0 || (form.count == 1 && products == 0 && !scaled && form.offset.number == 0))
    return 0;
  return (products * 64 + static_cast<int>(form.count)) * 2 + (scaled ? 1 : 0);
}

bool Synthesizer::Same(const Polynomial& a, const Polynomial& b) const {
  return a.offset.number == b.offset.number && std::ranges::equal(forms_.terms(a), forms_.terms(b));
}

void Synthesizer::Vector(std::span<const Polynomial> lanes, std::span<Pick> picks) {
  std::array<int, kMaxRows> groups{};
  int common = 0;
  bool moves = false;
  for (size_t i = 0; i < lanes.size(); ++i) {
    const int group = Group(lanes[i]);
    choices_.unlike_lanes |= group != 0 && common != 0 && group != common;
    common = group != 0 ? group : common;
    moves |= group == 0 && lanes[i].count != 0;
    const bool all = style_.grouping == Style::Grouping::kAll && lanes[i].count != 0;
    groups[i] = style_.grouping == Style::Grouping::kAlike ? group : group != 0 || all ? 1 : 0;
    if (groups[i] != 0) continue;
    const std::span<const Term> terms = forms_.terms(lanes[i]);
    picks[i] =
        terms.empty() ? Pick{lanes[i].offset.number} : plan_->Take(terms[0].x(), terms[0].number);
  }
  choices_.moved_lanes |= moves && common != 0;

  for (size_t first = 0; first < lanes.size(); ++first) {
    const int group = groups[first];
    if (group <= 0) continue;
    std::array<Polynomial, kMaxRows> distinct;
    uint8_t count = 0;
    for (size_t i = first; i < lanes.size(); ++i) {
      if (groups[i] != group) continue;
      uint8_t row = 0;
      while (row < count && !Same(distinct[row], lanes[i])) ++row;
      if (row == count) distinct[count++] = lanes[i];
      picks[i] = {1, 0, row};
    }
    const StepId step = Together(std::span(distinct).first(count));
    for (size_t i = first; i < lanes.size(); ++i) {
      if (groups[i] != group) continue;
      picks[i].step = step;
      groups[i] = -1;
    }
  }
  choices_.rows |= plan_->splits_columns();
}

// The term that goes into a layer with `leader`: one from the same vectors if there is one, else
// any if the lane would otherwise have more terms left than there are layers.
int Synthesizer::Match(const Remaining& lane, const Term& leader, int needed) const {
  const auto product = static_cast<bool>(leader.y());
  const auto is_unit = [](const Term& term) { return std::abs(term.number) == 1; };
  int best = -1;
  int best_rank = lane.Count(product) < needed ? 1 : -1;
  for (int i = 0; i < lane.count; ++i) {
    const Term& term = lane.terms[i];
    if (static_cast<bool>(term.y()) != product) continue;
    const int rank = (term.x().node() == leader.x().node() ? 2 : 0) +
                     (product && term.y().node() == leader.y().node() ? 2 : 0) +
                     (is_unit(term) == is_unit(leader) ? 1 : 0);
    if (rank <= best_rank) continue;
    best = i;
    best_rank = rank;
  }
  return best;
}

void Synthesizer::CutRest(bool product) {
  for (;;) {
    int needed = 0;
    Term leader;
    for (const Remaining& lane : std::span(remaining_).first(rows_)) {
      if (lane.Count(product) <= needed) continue;
      needed = lane.Count(product);
      leader = *std::ranges::find(lane.terms, product,
                                  [](const Term& term) { return static_cast<bool>(term.y()); });
    }
    if (needed == 0) return;
    std::array<Term, kMaxRows> terms;
    for (int i = 0; i < rows_; ++i) {
      terms[i] = remaining_[i].Remove(Match(remaining_[i], leader, needed));
    }
    AddLayer(std::span(terms).first(rows_), product, false);
  }
}

// A lane with no term has a coefficient of zero. Signs go to the picks, where they are free.
void Synthesizer::AddLayer(std::span<const Term> terms, bool product, bool column) {
  const Term& leader = *std::ranges::find_if(terms, [](const Term& t) { return t.number != 0; });
  const double size = std::abs(leader.number);
  const bool uniform = std::ranges::all_of(
      terms, [&](const Term& term) { return term.number == 0 || std::abs(term.number) == size; });
  Layer layer{.product = product, .column = column};
  for (int i = 0; i < rows_; ++i) {
    const Term& term = terms[i];
    const Atom atom = term.x() ? term.x() : leader.x();
    if (product) {
      layer.scale[i] = term.x() ? std::abs(term.number) : size;
      layer.left[i] = term.x() ? plan_->Take(term.y(), Sign(term.number)) : Pick{};
      layer.right[i] = plan_->Take(atom, 1);
    } else if (uniform && size == 1 && !column) {
      layer.scale[i] = 1;
      layer.right[i] = term.x() ? plan_->Take(atom, term.number) : Pick{};
    } else {
      layer.scale[i] = term.number == 0 ? 0 : term.number * Sign(leader.number);
      layer.right[i] = plan_->Take(atom, Sign(leader.number));
    }
  }
  layers_.push_back(layer);
}

}  // namespace spvfold::algebra
