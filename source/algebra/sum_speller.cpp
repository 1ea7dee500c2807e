#include "algebra/sum_speller.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "support/limits.h"

namespace spvfold::algebra {
namespace {

// Takes what all the terms have in common out of them.
Term TakeCommon(std::span<Term> terms) {
  Term common({1});
  const Term first = terms[0];
  const auto all = [&](auto test) { return std::ranges::all_of(terms, test); };
  for (const Atom factor : first.factors()) {
    if (!all([&](const Term& t) { return t.Has(factor); })) continue;
    for (Term& term : terms) term.Remove(factor);
    common.Append(factor);
  }
  if (all([&](const Term& t) { return std::abs(t.number) == std::abs(first.number); })) {
    common.number = std::abs(first.number);
    for (Term& term : terms) term.number = term.number < 0 ? -1 : 1;
  }
  if (all([&](const Term& t) { return t.uniform == first.uniform; })) {
    common.uniform = first.uniform;
    for (Term& term : terms) term.uniform = 0;
  }
  return common;
}

}  // namespace

void Scale(Plan& plan, Term& term, StepId step, bool divides) {
  if (!plan.free(step)) return term.Append(Atom::Planned(step, divides));
  static_cast<Coefficient&>(term) = Times(&plan, term, {1, divides ? plan.Reciprocal(step) : step});
}

// As Product spells it.
SumSpeller::Price SumSpeller::PriceOf(const Term& term) const {
  std::array<int, 2> counts{};  // Of scalars, and of vectors.
  for (const Atom factor : term.factors()) ++counts[plan_.rows(factor.step()) > 1 ? 1 : 0];
  if (!term.unit()) ++counts[term.uniform != 0 && plan_.rows(term.uniform) > 1 ? 1 : 0];
  const auto [scalars, vectors] = counts;
  const bool free = !term.x();
  const int wide = vectors == 0 ? 0 : vectors - (scalars == 0 ? 1 : 0);
  return {free ? 0 : std::max(scalars - 1, 0) + wide * rows_, vectors != 0 ? rows_ : 1,
          !free && scalars + vectors > 1, free};
}

// As Sum spells it, without factoring.
int SumSpeller::PriceOf(std::span<const Term> terms) const {
  int operations = 0;
  int plain[2] = {};  // Among the scalars, and among the vectors.
  bool any_scalar = false;
  bool any_vector = false;
  int free_rows = 0;
  for (const Term& term : terms) {
    const Price price = PriceOf(term);
    operations += price.operations;
    (price.rows > 1 ? any_vector : any_scalar) |= !price.free;
    if (price.free) {
      free_rows = std::max(free_rows, price.rows);
    } else if (!price.fuses) {
      ++plain[price.rows > 1 ? 1 : 0];
    }
  }
  if (free_rows != 0) ++plain[free_rows > 1 || !any_scalar ? 1 : 0];
  if (any_scalar && (any_vector || free_rows > 1)) ++plain[1];
  return operations + std::max(plain[0] - 1, 0) + std::max(plain[1] - 1, 0) * rows_;
}

// Makes one term of those that share the factor which saves most. It stands where the last did.
bool SumSpeller::FactorOnce(std::vector<Term>& terms) {
  const int before = PriceOf(terms);
  int best = before;
  uint64_t best_members = 0;
  std::vector<Term> group;
  std::vector<Term> rest;
  const auto split = [&](uint64_t members) {
    group.clear();
    rest.clear();
    for (size_t i = 0; i < terms.size(); ++i)
      ((members >> i & 1) != 0 ? group : rest).push_back(terms[i]);
    return TakeCommon(group);
  };
  const auto consider = [&](size_t first, auto shares) {
    uint64_t members = 0;
    for (size_t i = 0; i < terms.size(); ++i) members |= uint64_t{shares(terms[i])} << i;
    if (std::has_single_bit(members) || std::cmp_not_equal(std::countr_zero(members), first))
      return;
    Term outer = split(members);
    // For the price, a step of the same kind stands for the sum.
    StepId widest = 0;
    const auto rank = [&](StepId s) {
      return s == 0 ? 0 : (plan_.free(s) ? 0 : kMaxRows) + plan_.rows(s);
    };
    for (const Term& term : group) {
      widest = std::ranges::max(widest, term.uniform, {}, rank);
      for (const Atom factor : term.factors())
        widest = std::ranges::max(widest, factor.step(), {}, rank);
    }
    if (widest == 0 || outer.count() == Term::kMaxFactors) return;
    if (plan_.free(widest)) {
      outer.uniform = std::ranges::max(outer.uniform, widest, {}, rank);
    } else {
      outer.Append(Atom::Planned(widest));
    }
    rest.push_back(outer);
    if (const int price = PriceOf(group) + PriceOf(rest); price < best) {
      best = price;
      best_members = members;
    }
  };
  for (size_t i = 0; i + 1 < terms.size(); ++i) {
    const Term& leader = terms[i];
    for (const Atom factor : leader.factors())
      consider(i, [&](const Term& t) { return t.Has(factor); });
    if (leader.unit()) continue;
    consider(i, [&](const Term& t) {
      return std::abs(t.number) == std::abs(leader.number) && t.uniform == leader.uniform && t.x();
    });
  }
  if (best == before) return false;

  Term outer = split(best_members);
  const Signed sum = Sum(group);
  Scale(plan_, outer, sum.step);
  if (sum.negative) outer.number = -outer.number;
  const int place = static_cast<int>(std::bit_width(best_members)) - std::popcount(best_members);
  rest.insert(rest.begin() + place, outer);
  terms = std::move(rest);
  return true;
}

// What is free comes first, then scalars, and each vector is multiplied once.
Signed SumSpeller::Product(const Term& term) {
  const auto times = [&](StepId product, bool vector) {
    for (const bool divides : {false, true}) {
      for (const Atom f : term.factors()) {
        if (f.divides() != divides || (plan_.rows(f.step()) > 1) != vector) continue;
        const bool direct = divides && product != 0 && plan_.rows(product) == plan_.rows(f.step());
        product = direct ? plan_.Emit(Op::OpFDiv, plan_.rows(product), {product, f.step()})
                         : plan_.Multiply(product, divides ? plan_.Reciprocal(f.step()) : f.step());
      }
    }
    return product;
  };
  // A sign costs nothing in a constant, or in the sum.
  const bool negative = term.number == -1 && (term.x() || term.uniform != 0);
  const Coefficient rest{negative ? 1 : term.number, term.uniform};
  const StepId free = term.unit() && term.x() ? 0 : Realize(plan_, rest);
  const bool wide = free != 0 && plan_.rows(free) > 1;
  const StepId scalar = times(wide ? 0 : free, false);
  return {plan_.Multiply(scalar, times(wide ? free : 0, true)), negative};
}

// Terms keep their order, but a chain starts from one that is only added, so every product fuses.
Signed SumSpeller::Sum(std::vector<Term> terms) {
  while (terms.size() > 1 && FactorOnce(terms)) continue;
  Signed free;
  std::vector<const Term*> chains[2];
  for (const Term& term : terms) {
    const Price price = PriceOf(term);
    if (price.free) free = plan_.Add(free, Product(term));
    if (!price.free) chains[price.rows > 1 ? 1 : 0].push_back(&term);
  }
  Signed sum;
  for (std::vector<const Term*>& chain : chains) {
    const auto plain =
        std::ranges::find_if(chain, [&](auto* term) { return !PriceOf(*term).fuses; });
    if (plain != chain.end() && plain - chain.begin() <= kMaxWaitingTerms)
      std::rotate(chain.begin(), plain, plain + 1);
    // An offset that can wait does, so that it is not lost to terms which cancel.
    const bool takes_free =
        !chain.empty() && free.step != 0 && (&chain != chains || plan_.rows(free.step) == 1);
    if (takes_free && sum.step == 0 && PriceOf(*chain[0]).fuses) sum = std::exchange(free, {});
    for (const Term* term : chain) sum = plan_.Add(sum, Product(*term));
    if (takes_free) sum = plan_.Add(sum, std::exchange(free, {}));
  }
  return plan_.Add(sum, free);
}

StepId SumSpeller::Spell(std::vector<Term> terms) {
  const Signed sum = Sum(std::move(terms));
  const StepId step = plan_.Widen(sum.step, rows_);
  return sum.negative ? plan_.Emit(Op::OpFNegate, rows_, {step}) : step;
}

}  // namespace spvfold::algebra
