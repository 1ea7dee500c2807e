#include "algebra/forms.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace spvfold::algebra {

using ir::Id;

void Forms::Begin(const Options& options) {
  options_ = options;
  magnitudes_ = Magnitudes::Of(options.shape, options.relaxed);
  terms_.clear();
  forms_.resize(1);
  shared_.clear();
  stopped_at_shared_ = false;
}

Form Forms::Resolve(Term lane) {
  if (!lane.x) return {.offset = lane.coefficient, .known = true};
  if (!MayExpand(lane.x.node())) return Single(lane);
  Form form = Expand(lane.x);
  const auto first = static_cast<uint32_t>(terms_.size());
  for (uint32_t i = 0; i < form.count; ++i) {
    Term term = terms_[form.first + i];
    term.coefficient = RoundTo(options_.shape, term.coefficient * lane.coefficient);
    terms_.push_back(term);
  }
  form.first = first;
  form.offset = form.offset == 0 ? 0 : RoundTo(options_.shape, form.offset * lane.coefficient);
  return form;
}

Form Forms::Single(Term term) {
  terms_.push_back(term);
  return {.first = static_cast<uint32_t>(terms_.size() - 1), .count = 1, .known = true};
}

bool Forms::MayExpand(Id id) {
  const Vertex& vertex = graph_[id];
  if (!vertex.algebraic || vertex.role != Role::kArithmetic) return false;
  if (cone_.Contains(id) || cone_.Touch(id).first_form != 0) return true;
  if (vertex.product || vertex.factor || vertex.loop != options_.loop) return false;
  stopped_at_shared_ = true;
  if (std::ssize(shared_) >= options_.shared) return false;
  shared_.push_back(id);
  return true;
}

Form Forms::Expand(Atom atom) {
  Cone::Member& member = cone_.Touch(atom.node());
  if (member.first_form == 0) {
    member.first_form = static_cast<uint32_t>(forms_.size());
    forms_.resize(forms_.size() + graph_.shape(atom.node()).lanes());
  }
  const uint32_t index = member.first_form + atom.lane();
  if (!forms_[index].known) {
    // An invalid module may compute a value from itself.
    forms_[index] = Single({1, atom});
    const Form form = Compute(atom);
    forms_[index] = form;
  }
  return forms_[index];
}

Form Forms::Operand(Atom atom) {
  if (!MayExpand(atom.node())) return Single({1, atom});
  const Form form = Expand(atom);
  return form.sealed ? Single({1, atom}) : form;
}

// One side of a product of run-time values. Only a scale is taken out of it.
Term Forms::Factor(Atom atom) {
  const bool narrow = options_.relaxed || options_.shape.width == 16;
  if (narrow || !cone_.Contains(atom.node())) return {1, atom};
  const Form form = Operand(atom);
  if (form.count != 1 || form.offset != 0) return {1, atom};
  const Term term = terms_[form.first];
  return !term.y && kMovableScales.Hold(term.coefficient) ? term : Term{1, atom};
}

Form Forms::Compute(Atom atom) {
  const Summands sum = shapes_.Expand(atom.node(), atom.lane());
  if (!sum.valid) return Single({1, atom});
  const bool difference = IsDifference(atom.node(), sum);
  if (!difference) {
    const std::optional<Form> deep = Deep(atom.node(), sum);
    if (deep && !HasLargeOffset(*deep)) return *deep;
  }

  const auto first = static_cast<uint32_t>(terms_.size());
  double offset = 0;
  for (const Term& term : sum.span()) {
    if (term.x) terms_.push_back(term);
    offset += term.x ? 0 : term.coefficient;
  }
  std::optional<Form> shallow = Finish(first, offset);
  if (!shallow) return Single({1, atom});
  shallow->sealed = difference || HasLargeOffset(*shallow);
  return *shallow;
}

// Products of run-time values only join a sum, or a scale of their own. Spread over a matrix, they
// would hide the vector that the matrix is applied to.
Form Forms::Summand(Id user, const Summands& sum, const Term& term) {
  const Op op = graph_.module()[user].op;
  const bool adds = op == Op::OpFAdd || op == Op::OpFSub;
  const Vertex& vertex = graph_[term.x.node()];
  if (vertex.product && !adds && sum.count > 1) return Single({1, term.x});
  const Form form = Operand(term.x);
  if (std::ranges::none_of(terms(form), [](const Term& t) { return static_cast<bool>(t.y); })) {
    return form;
  }
  const bool scaled =
      sum.count == 1 && form.count == 1 && std::abs(terms_[form.first].coefficient) != 1;
  return (adds && vertex.uses == 1) || scaled ? form : Single({1, term.x});
}

std::optional<Form> Forms::Deep(Id id, const Summands& sum) {
  std::array<Form, kMaxRows + 1> parts;
  for (int i = 0; i < sum.count; ++i) {
    const Term& term = sum.terms[i];
    if (term.y) {
      const Term x = Factor(term.x);
      const Term y = Factor(term.y);
      parts[i] = Single({x.coefficient * y.coefficient, x.x, y.x});
    } else {
      parts[i] = term.x ? Summand(id, sum, term) : Form{.offset = 1};
    }
  }
  const auto first = static_cast<uint32_t>(terms_.size());
  double offset = 0;
  for (int i = 0; i < sum.count; ++i) {
    const double scale = sum.terms[i].coefficient;
    if (parts[i].offset != 0 && !std::isnormal(scale * parts[i].offset)) return std::nullopt;
    offset += scale * parts[i].offset;
    for (uint32_t k = 0; k < parts[i].count; ++k) {
      Term term = terms_[parts[i].first + k];
      term.coefficient *= scale;
      if (!std::isnormal(term.coefficient)) return std::nullopt;
      terms_.push_back(term);
    }
  }
  return Finish(first, offset);
}

// Makes a form of the terms from `first` on. Only an exact zero drops out.
std::optional<Form> Forms::Finish(uint32_t first, double offset) {
  // An insertion sort is stable, so equal terms add up in the same order on every host.
  const auto before = [](const Term& a, const Term& b) {
    return std::tie(a.x, a.y) < std::tie(b.x, b.y);
  };
  size_t end = first;
  for (size_t i = first; i < terms_.size(); ++i) {
    Term term = terms_[i];
    if (term.y && term.y < term.x) std::swap(term.x, term.y);
    size_t place = end;
    while (place > first && before(term, terms_[place - 1])) --place;
    if (place > first && !before(terms_[place - 1], term)) {
      terms_[place - 1].coefficient += term.coefficient;
      continue;
    }
    for (size_t k = end++; k > place; --k) terms_[k] = terms_[k - 1];
    terms_[place] = term;
  }
  terms_.resize(end);
  terms_.erase(std::remove_if(terms_.begin() + first, terms_.end(),
                              [](const Term& term) { return term.coefficient == 0; }),
               terms_.end());
  const Form form{first, static_cast<uint32_t>(terms_.size() - first), offset, true};
  if (form.count > kMaxTerms || (offset != 0 && !magnitudes_.Hold(offset))) return std::nullopt;
  for (const Term& term : terms(form)) {
    if (!magnitudes_.Hold(term.coefficient)) return std::nullopt;
  }
  return form;
}

bool Forms::IsPlain(const Form& form) const {
  return form.count == 1 && !terms_[form.first].y && std::abs(terms_[form.first].coefficient) == 1;
}

// A difference such as p - camera can be far smaller than its operands, so it is not split up.
bool Forms::IsDifference(Id id, const Summands& sum) {
  const ir::Value inst = graph_.value(id);
  if (!inst.is(Op::OpFSub) && !inst.is(Op::OpFAdd)) return false;
  const Term& left = sum.terms[0];
  const Term& right = sum.terms[1];
  if (sum.count != 2 || !left.x || !right.x) return false;
  const Form a = Operand(left.x);
  const Form b = Operand(right.x);
  if (a.count == 0 || b.count == 0 || (!IsPlain(a) && !IsPlain(b))) return false;
  const Term plain = terms_[(IsPlain(a) ? a : b).first];
  for (const Term& term : terms(IsPlain(a) ? b : a)) {
    if (term.x == plain.x && !term.y) return false;
  }
  const double sign = left.coefficient * right.coefficient;
  if (IsPlain(a) && IsPlain(b)) return sign * plain.coefficient * terms_[b.first].coefficient < 0;
  return sign < 0 && inst.is(Op::OpFSub) && graph_.shape(id).rows > 1;
}

bool Forms::HasLargeOffset(const Form& form) const {
  if (form.count == 0) return false;
  double largest = 1;
  for (const Term& term : terms(form)) largest = std::max(largest, std::abs(term.coefficient));
  return std::abs(form.offset) > kSmallOffset * largest;
}

}  // namespace spvfold::algebra
