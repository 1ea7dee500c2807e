// The two shapes of quaternion arithmetic. A Hamilton product is four columns: each lane of one
// factor occurs once in every lane of the result. A rotation of a vector has cross products.

#include <algorithm>

#include "algebra/synthesis.h"

namespace spvfold::algebra {
namespace {

// The other atom of a product that has this one.
Atom Partner(const Term& term, Atom atom) {
  return term.x() == atom ? term.y() : term.y() == atom ? term.x() : Atom{};
}

}  // namespace

// Lane i of cross(a, b) is a[i + 1] * b[i + 2] - a[i + 2] * b[i + 1].
void Synthesizer::CutCross() {
  if (rows_ != 3 || !means_.cross) return;
  std::array<Term, 3> plus;
  std::array<Term, 3> minus;
  for (int i = 0; i < 3; ++i) {
    if (remaining_[i].Count(true) != 2) return;
    for (const Term& term : std::span(remaining_[i].terms).first(remaining_[i].count)) {
      if (term.y()) (term.number > 0 ? plus : minus)[i] = term;
    }
    const double scale = plus[0].number;
    if (scale == 0 || plus[i].number != scale || minus[i].number != -scale) return;
  }
  for (const Atom a1 : {plus[0].x(), plus[0].y()}) {
    const Atom b2 = Partner(plus[0], a1);
    const Atom a0 = Partner(minus[1], b2);
    const Atom b0 = Partner(minus[2], a1);
    if (!a0 || !b0) continue;
    const Atom b1 = Partner(plus[2], a0);
    const Atom a2 = Partner(plus[1], b0);
    if (!b1 || !a2 || Partner(minus[0], a2) != b1) continue;
    const auto vector = [&](Atom x, Atom y, Atom z) {
      return plan_->Gather(std::array{plan_->Take(x, 1), plan_->Take(y, 1), plan_->Take(z, 1)});
    };
    const StepId cross = plan_->Emit(Op::GlslCross, 3, {vector(a0, a1, a2), vector(b0, b1, b2)});
    Layer& layer = layers_.emplace_back();
    for (uint8_t i = 0; i < 3; ++i) {
      layer.scale[i] = plus[0].number;
      layer.right[i] = {1, cross, i};
      for (const Term& term : {plus[i], minus[i]}) {
        remaining_[i].Remove(static_cast<int>(std::ranges::find(remaining_[i].terms, term) -
                                              remaining_[i].terms.begin()));
      }
    }
    return;
  }
}

void Synthesizer::CutColumns(bool product) {
  atoms_.clear();
  const bool dense = style_.dense && !product;
  for (const Remaining& lane : std::span(remaining_).first(dense ? rows_ : 1)) {
    for (const Term& term : std::span(lane.terms).first(lane.count)) {
      if (static_cast<bool>(term.y()) != product) continue;
      atoms_.push_back(term.x());
      // With one lane any atom would do, and the first of each product keeps the sides apart.
      if (product && rows_ > 1) atoms_.push_back(term.y());
    }
  }
  std::sort(atoms_.begin(), atoms_.end());
  const auto lanes_with = [&](Atom atom) {
    return std::count_if(remaining_.begin(), remaining_.begin() + rows_,
                         [&](const Remaining& lane) { return lane.Find(atom, product) >= 0; });
  };
  const size_t first = layers_.size();
  const bool reversed = product && style_.swapped;
  if (reversed) std::reverse(atoms_.begin(), atoms_.end());
  if (product) {
    const auto full = std::count_if(atoms_.begin(), atoms_.end(),
                                    [&](Atom atom) { return lanes_with(atom) == rows_; });
    choices_.sides |= rows_ > 1 && full > remaining_[0].Count(true);
  }
  for (const Atom atom : atoms_) {
    const auto count = lanes_with(atom);
    if (count == rows_ || (dense && count != 0)) CutColumn(atom, product);
  }
  if (reversed) std::reverse(layers_.begin() + static_cast<ptrdiff_t>(first), layers_.end());
}

void Synthesizer::CutColumn(Atom atom, bool product) {
  std::array<Term, kMaxRows> terms;
  for (int i = 0; i < rows_; ++i) {
    const Term term = remaining_[i].Remove(remaining_[i].Find(atom, product));
    terms[i] = {{term.number}, atom, product ? Partner(term, atom) : Atom{}};
  }
  AddLayer(std::span(terms).first(rows_), product, true);
}

}  // namespace spvfold::algebra
