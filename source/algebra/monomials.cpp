#include "algebra/monomials.h"
#include "support/limits.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace spvfold::algebra {
namespace {

using enum Op;
using Scale = std::array<double, kMaxRows>;

constexpr Scale kUnit = {1, 1, 1, 1};

Scale Unsigned(Scale scale) {
  const double sign = scale[0] < 0 ? -1 : 1;
  for (double& lane : scale) lane *= sign;
  return scale;
}

bool IsSplat(const Scale& scale) { return std::ranges::count(scale, scale[0]) == kMaxRows; }

// Takes what all the terms have in common out of them.
Monomial TakeCommon(std::span<Monomial> terms) {
  Monomial common;
  const Monomial first = terms[0];
  for (const Factor factor : first.factors()) {
    const auto has = [&](const Monomial& t) {
      return std::ranges::count(t.factors(), factor) != 0;
    };
    if (!std::ranges::all_of(terms, has)) continue;
    for (Monomial& term : terms) term.Remove(factor);
    common.Append(factor);
  }
  const Scale scale = Unsigned(first.scale);
  if (std::ranges::all_of(terms, [&](const Monomial& t) { return Unsigned(t.scale) == scale; })) {
    common.scale = scale;
    for (Monomial& term : terms) term.scale.fill(term.scale[0] < 0 ? -1 : 1);
  }
  return common;
}

}  // namespace

bool Monomial::Remove(Factor factor) {
  const auto end = list.begin() + count;
  const auto found = std::find(list.begin(), end, factor);
  if (found == end) return false;
  std::copy(found + 1, end, found);
  --count;
  return true;
}

// As Product spells it.
SumSpeller::Price SumSpeller::PriceOf(const Monomial& term) const {
  const bool scaled = Unsigned(term.scale) != kUnit;
  bool free_scalar = scaled && IsSplat(term.scale);
  bool free_vector = scaled && !free_scalar;
  int scalars = 0;
  int vectors = 0;
  for (const Factor factor : term.factors()) {
    const bool vector = plan_.rows(factor.step) > 1;
    if (plan_.free(factor.step)) {
      (vector ? free_vector : free_scalar) = true;
    } else {
      ++(vector ? vectors : scalars);
    }
  }
  const bool free = scalars + vectors == 0;
  vectors += free_vector ? 1 : 0;
  scalars += free_scalar && !free_vector ? 1 : 0;
  const int wide = vectors == 0 ? 0 : vectors - (scalars == 0 ? 1 : 0);
  return {free ? 0 : std::max(scalars - 1, 0) + wide * rows_, vectors != 0 ? rows_ : 1,
          !free && scalars + vectors > 1, free};
}

// As Sum spells it, without factoring.
int SumSpeller::PriceOf(std::span<const Monomial> terms) const {
  int operations = 0;
  int plain[2] = {};  // Among the scalars, and among the vectors.
  bool any_scalar = false;
  bool any_vector = false;
  int free_rows = 0;
  for (const Monomial& term : terms) {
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
bool SumSpeller::FactorOnce(std::vector<Monomial>& terms) {
  const int before = PriceOf(terms);
  int best = before;
  uint64_t best_members = 0;
  std::vector<Monomial> group;
  std::vector<Monomial> rest;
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
    Monomial outer = split(members);
    // For the price, a factor of the same kind stands for the sum.
    Factor widest;
    const auto rank = [&](Factor f) {
      return (plan_.free(f.step) ? 0 : kMaxRows) + plan_.rows(f.step);
    };
    for (const Monomial& term : group) {
      for (const Factor factor : term.factors())
        widest = widest.step == 0 || rank(factor) > rank(widest) ? factor : widest;
    }
    if (widest.step == 0 || outer.count == outer.list.size()) return;
    outer.Append(widest);
    rest.push_back(outer);
    if (const int price = PriceOf(group) + PriceOf(rest); price < best) {
      best = price;
      best_members = members;
    }
  };
  for (size_t i = 0; i + 1 < terms.size(); ++i) {
    for (const Factor factor : terms[i].factors())
      consider(i, [&](const Monomial& t) { return std::ranges::count(t.factors(), factor) != 0; });
    if (const Scale scale = Unsigned(terms[i].scale); scale != kUnit)
      consider(i, [&](const Monomial& t) { return Unsigned(t.scale) == scale && t.count != 0; });
  }
  if (best == before) return false;
  Monomial outer = split(best_members);
  const Signed sum = Sum(group);
  outer.Append({sum.step});
  for (double& lane : outer.scale) lane = sum.negative ? -lane : lane;
  const int place = static_cast<int>(std::bit_width(best_members)) - std::popcount(best_members);
  rest.insert(rest.begin() + place, outer);
  terms = std::move(rest);
  return true;
}

StepId SumSpeller::Widen(StepId step, int rows) {
  if (plan_.rows(step) == rows) return step;
  std::array<Pick, kMaxRows> picks;
  picks.fill({1, step});
  return plan_.Gather(std::span(picks).first(rows));
}

// No `a` stands for 1.
StepId SumSpeller::Multiply(StepId a, Factor b) {
  const int rows = plan_.rows(b.step);
  if (b.divides) {
    if (a != 0 && plan_.rows(a) == rows && plan_.free(a) >= plan_.free(b.step))
      return plan_.Emit(OpFDiv, rows, {a, b.step});
    const std::array<Pick, kMaxRows> ones = {Pick{1}, Pick{1}, Pick{1}, Pick{1}};
    b.step = plan_.Emit(OpFDiv, rows, {plan_.Gather(std::span(ones).first(rows)), b.step});
  }
  if (a == 0) return b.step;
  if (plan_.rows(a) == rows) return plan_.Emit(OpFMul, rows, {a, b.step});
  return rows == 1 ? plan_.Emit(OpVectorTimesScalar, plan_.rows(a), {a, b.step})
                   : plan_.Emit(OpVectorTimesScalar, rows, {b.step, a});
}

// What is free comes first, then scalars, and each vector is multiplied once.
SumSpeller::Signed SumSpeller::Product(const Monomial& term) {
  const auto times = [&](StepId product, bool free, bool vector) {
    for (const bool divides : {false, true}) {
      for (const Factor f : term.factors()) {
        if (f.divides == divides && plan_.free(f.step) == free &&
            (plan_.rows(f.step) > 1) == vector)
          product = Multiply(product, f);
      }
    }
    return product;
  };
  const bool scaled = Unsigned(term.scale) != kUnit || term.count == 0;
  StepId constant = 0;
  if (scaled) {
    std::array<Pick, kMaxRows> picks;
    for (int i = 0; i < kMaxRows; ++i) picks[i] = {term.scale[i]};
    constant = plan_.Gather(std::span(picks).first(IsSplat(term.scale) ? 1 : rows_));
  }
  const StepId free = times(times(constant, true, false), true, true);
  const bool wide = free != 0 && plan_.rows(free) > 1;
  const StepId scalar = times(wide ? 0 : free, false, false);
  const StepId vector = times(wide ? free : 0, false, true);
  return {vector != 0 ? Multiply(scalar, {vector}) : scalar, !scaled && term.scale[0] < 0};
}

SumSpeller::Signed SumSpeller::Add(Signed a, Signed b) {
  if (a.step == 0 || b.step == 0) return a.step != 0 ? a : b;
  const int rows = std::max(plan_.rows(a.step), plan_.rows(b.step));
  if (a.negative && !b.negative) std::swap(a, b);
  const StepId first = Widen(a.step, rows);
  return {
      plan_.Emit(a.negative == b.negative ? OpFAdd : OpFSub, rows, {first, Widen(b.step, rows)}),
      a.negative};
}

// Terms keep their order, but a chain starts from one that is only added, so every product fuses.
SumSpeller::Signed SumSpeller::Sum(std::vector<Monomial> terms) {
  while (terms.size() > 1 && FactorOnce(terms)) continue;
  Signed free;
  std::vector<const Monomial*> chains[2];
  for (const Monomial& term : terms) {
    const Price price = PriceOf(term);
    if (price.free) free = Add(free, Product(term));
    if (!price.free) chains[price.rows > 1 ? 1 : 0].push_back(&term);
  }
  Signed sum;
  for (std::vector<const Monomial*>& chain : chains) {
    const auto plain =
        std::ranges::find_if(chain, [&](auto* term) { return !PriceOf(*term).fuses; });
    if (plain != chain.end() && plain - chain.begin() <= kMaxWaitingTerms)
      std::rotate(chain.begin(), plain, plain + 1);
    // An offset that can wait does, so that it is not lost to terms which cancel.
    const bool takes_free =
        !chain.empty() && free.step != 0 && (&chain != chains || plan_.rows(free.step) == 1);
    if (takes_free && sum.step == 0 && PriceOf(*chain[0]).fuses) sum = std::exchange(free, {});
    for (const Monomial* term : chain) sum = Add(sum, Product(*term));
    if (takes_free) sum = Add(sum, std::exchange(free, {}));
  }
  return Add(sum, free);
}

StepId SumSpeller::Spell(std::vector<Monomial> terms) {
  const Signed sum = Sum(std::move(terms));
  const StepId step = Widen(sum.step, rows_);
  return sum.negative ? plan_.Emit(OpFNegate, rows_, {step}) : step;
}

}  // namespace spvfold::algebra
