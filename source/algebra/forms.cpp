#include "algebra/forms.h"

#include <algorithm>
#include <cmath>

#include "algebra/gate.h"

namespace spvfold::algebra {

using ir::Id;

void Forms::Begin(const Options& options) {
  options_ = options;
  magnitudes_ =
      options.uniforms != nullptr ? kMovableScales : Magnitudes::Of(options.shape, options.relaxed);
  terms_.clear();
  known_.resize(1);
  shared_.clear();
  stopped_at_shared_ = false;
}

Polynomial Forms::Resolve(Summand lane) {
  const Scaled whole = Split(lane);
  if (!whole.x) return {.offset = whole.scale};
  if (!MayExpand(lane.x.node())) return Single({whole.scale, lane.x});
  Polynomial form = Expand(lane.x).form.value_or(Polynomial{});
  const auto first = static_cast<uint32_t>(terms_.size());
  for (uint32_t i = 0; i < form.count; ++i) {
    Term term = terms_[form.first + i];
    term.number = RoundTo(options_.shape, term.number * lane.number);
    terms_.push_back(term);
  }
  form.first = first;
  if (form.offset.number != 0)
    form.offset.number = RoundTo(options_.shape, form.offset.number * lane.number);
  return form;
}

Polynomial Forms::Single(Term term) {
  terms_.push_back(term);
  return {.first = static_cast<uint32_t>(terms_.size() - 1), .count = 1};
}

Forms::Scaled Forms::Split(const Summand& term) const {
  Scaled scaled{{term.number}, {}, term.x, term.y};
  Plan* const plan = options_.uniforms;
  for (Atom* const atom : {&scaled.y, &scaled.x}) {
    if (plan == nullptr || !*atom || !graph_.IsFree(atom->node())) continue;
    scaled.scale = Times(plan, scaled.scale, {1, plan->Gather(std::array{plan->Take(*atom, 1)})});
    scaled.factor = std::exchange(*atom, {});
  }
  if (!scaled.x) std::swap(scaled.x, scaled.y);
  return scaled;
}

bool Forms::MayExpand(Id id) {
  const Vertex& vertex = graph_[id];
  if (!vertex.algebraic || vertex.role != Role::kArithmetic) return false;
  if (cone_.Contains(id) || cone_.Touch(id).first_form != 0) return true;
  if (vertex.product || vertex.factor || vertex.step || vertex.loop != options_.loop) return false;
  stopped_at_shared_ = true;
  if (std::ssize(shared_) >= options_.shared) return false;
  shared_.push_back(id);
  return true;
}

Forms::Known Forms::Expand(Atom atom) {
  Cone::Member& member = cone_.Touch(atom.node());
  if (member.first_form == 0) {
    member.first_form = static_cast<uint32_t>(known_.size());
    known_.resize(known_.size() + graph_.shape(atom.node()).lanes());
  }
  const uint32_t index = member.first_form + atom.lane();
  if (!known_[index].form) {
    // An invalid module may compute a value from itself.
    known_[index].form = Single({{1}, atom});
    const Known known = Compute(atom);
    known_[index] = known;
  }
  return known_[index];
}

Polynomial Forms::Operand(Atom atom) {
  const Vertex& vertex = graph_[atom.node()];
  if (vertex.sealed || vertex.held || !MayExpand(atom.node())) return Single({{1}, atom});
  const Known known = Expand(atom);
  return known.form && !known.sealed ? *known.form : Single({{1}, atom});
}

// One side of a product of run-time values. Only a scale is taken out of it.
Term Forms::Factor(Atom atom) {
  const bool narrow = options_.relaxed || options_.shape.width == 16;
  if (narrow || !cone_.Contains(atom.node())) return {{1}, atom};
  const Polynomial form = Operand(atom);
  if (form.count != 1 || form.offset.number != 0) return {{1}, atom};
  const Term term = terms_[form.first];
  return !term.y() && kMovableScales.Hold(term.number) ? term : Term{{1}, atom};
}

Forms::Known Forms::Compute(Atom atom) {
  const Id id = atom.node();
  const Summands sum = shapes_.Expand(id, atom.lane());
  if (!sum.valid) return {Single({{1}, atom})};
  if (!graph_[id].sealed) {
    const std::optional<Polynomial> deep = Sum(id, sum, /*deep=*/true);
    // What is tested must go on depending on its terms, or a NaN among them would pass.
    const bool vanishes = deep && deep->count == 0 && (graph_[id].held || graph_[id].step);
    if (deep && !vanishes && !HasLargeOffset(*deep)) return {deep};
  }
  const std::optional<Polynomial> shallow = Sum(id, sum, /*deep=*/false);
  return shallow ? Known{shallow, HasLargeOffset(*shallow)} : Known{Single({{1}, atom})};
}

void Forms::NoteKeptWhole(Id id) const {
  const rules::PassRule rule =
      options_.uniforms != nullptr ? rules::PassRule::kUniformForm : rules::PassRule::kLinearForm;
  if (cone_.Contains(id)) graph_.builder().Note(rule, id, rules::Event::Kind::kKeptWhole);
}

// What the scale of one summand multiplies. Products of run-time values only join a sum, or a scale
// of their own. Spread over a matrix, they would hide the vector that the matrix is applied to.
Polynomial Forms::Part(Id user, const Summands& sum, const Scaled& term) {
  if (term.y) {
    const Term x = Factor(term.x);
    const Term y = Factor(term.y);
    return Single({{x.number * y.number}, x.x(), y.x()});
  }
  const Op op = graph_.module()[user].op;
  const bool adds = op == Op::OpFAdd || op == Op::OpFSub;
  const Vertex& vertex = graph_[term.x.node()];
  const auto whole = [&] { return Single({{1}, term.x}); };
  if (vertex.product && !adds && sum.count > 1 && options_.uniforms == nullptr) return whole();

  const Polynomial form = Operand(term.x);
  const bool alone = std::ranges::count_if(sum.span(), [&](const Summand& other) {
                       return other.x && (options_.uniforms == nullptr || Split(other).x);
                     }) == 1;
  if (!MayDistribute(graph_, terms(form), form.offset, term.scale, term.factor, alone)) {
    if (!term.scale.unit()) NoteKeptWhole(term.x.node());
    return whole();
  }
  if (vertex.sealed && term.scale.uniform != 0) NoteKeptWhole(term.x.node());
  if (std::ranges::none_of(terms(form), [](const Term& t) { return static_cast<bool>(t.y()); }))
    return form;
  const bool scaled = sum.count == 1 && form.count == 1 && !terms_[form.first].unit();
  return (adds && vertex.uses == 1) || scaled ? form : whole();
}

// Of one instruction's summands: with `deep` their own polynomials, or else their lanes.
std::optional<Polynomial> Forms::Sum(Id id, const Summands& sum, bool deep) {
  Plan* const plan = options_.uniforms;
  if (plan != nullptr && plan->size() > kMaxUniformSteps) return std::nullopt;
  std::array<Polynomial, kMaxRows + 1> parts;
  std::array<Coefficient, kMaxRows + 1> scales;
  for (int i = 0; i < sum.count; ++i) {
    const Scaled term = Split(sum.terms[i]);
    scales[i] = term.scale;
    parts[i] = !term.x ? Polynomial{.offset = {1}}
               : deep  ? Part(id, sum, term)
                       : Single({{1}, term.x, term.y});
  }

  const auto first = static_cast<uint32_t>(terms_.size());
  Coefficient offset;
  for (int i = 0; i < sum.count; ++i) {
    if (parts[i].offset.number != 0) {
      const Coefficient more = Times(plan, scales[i], parts[i].offset);
      // The terms of one product are rounded together anyway.
      const bool merges = deep && sum.count == 2;
      if (!std::isnormal(more.number) ||
          (merges && !MayMergeOffsets(offset, more, options_.relaxed ? 16 : options_.shape.width)))
        return std::nullopt;
      offset = Plus(plan, offset, more);
    }
    for (uint32_t k = 0; k < parts[i].count; ++k) {
      Term term = terms_[parts[i].first + k];
      static_cast<Coefficient&>(term) = Times(plan, term, scales[i]);
      if (!std::isnormal(term.number)) return std::nullopt;
      terms_.push_back(term);
    }
  }
  return Finish(first, offset);
}

// Makes a polynomial of the terms from `first` on. Only an exact zero drops out.
std::optional<Polynomial> Forms::Finish(uint32_t first, Coefficient offset) {
  // An insertion sort is stable, so equal terms add up in the same order on every host.
  const auto before = [](const Term& a, const Term& b) {
    return std::pair(a.x().key, a.y().key) < std::pair(b.x().key, b.y().key);
  };
  size_t end = first;
  for (size_t i = first; i < terms_.size(); ++i) {
    Term term = terms_[i];
    if (term.y() && term.y() < term.x()) std::swap(term.list[0], term.list[1]);
    size_t place = end;
    while (place > first && before(term, terms_[place - 1])) --place;
    if (place > first && !before(terms_[place - 1], term)) {
      Coefficient& total = terms_[place - 1];
      total = Plus(options_.uniforms, total, term);
      continue;
    }
    for (size_t k = end++; k > place; --k) terms_[k] = terms_[k - 1];
    terms_[place] = term;
  }
  terms_.resize(end);
  terms_.erase(std::remove_if(terms_.begin() + first, terms_.end(),
                              [](const Term& term) { return term.number == 0; }),
               terms_.end());

  if (offset.number == 0) offset = {};
  const Polynomial form{first, static_cast<uint32_t>(terms_.size() - first), offset};
  const auto holds = [&](const Coefficient& c) { return magnitudes_.Hold(c.number); };
  if (form.count > (options_.uniforms != nullptr ? kMaxUniformTerms : kMaxTerms) ||
      (offset.number != 0 && !holds(offset)) || !std::ranges::all_of(terms(form), holds))
    return std::nullopt;
  return form;
}

bool Forms::HasLargeOffset(const Polynomial& form) const {
  double largest = 0;
  for (const Term& term : terms(form)) largest = std::max(largest, std::abs(term.number));
  return form.count != 0 && !IsMovableOffset(form.offset.number, largest);
}

}  // namespace spvfold::algebra
