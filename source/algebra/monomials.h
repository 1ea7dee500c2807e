// Sums of products of whole scalars and vectors, and the cheapest way to compute them.
#pragma once

#include <vector>

#include "algebra/plan.h"

namespace spvfold::algebra {

struct Factor {
  StepId step = 0;
  bool divides = false;

  bool operator==(const Factor&) const = default;
};

// A scalar stands for itself in every lane.
struct Monomial {
  static constexpr size_t kMaxFactors = 8;

  std::span<const Factor> factors() const { return std::span(list).first(count); }
  void Append(Factor factor) { list[count++] = factor; }
  // Says whether it had the factor.
  bool Remove(Factor factor);

  std::array<double, kMaxRows> scale{1, 1, 1, 1};  // Lanes that the sum lacks repeat the first.
  std::array<Factor, kMaxFactors + 1> list;
  size_t count = 0;
};

class SumSpeller {
 public:
  // The sum has so many lanes.
  SumSpeller(Plan& plan, int rows) : plan_(plan), rows_(rows) {}

  StepId Spell(std::vector<Monomial> terms);

 private:
  struct Signed {
    StepId step = 0;
    bool negative = false;
  };
  struct Price {
    int operations = 0;
    int rows = 1;
    bool fuses = false;  // Its last operation is a multiply.
    bool free = true;
  };

  Price PriceOf(const Monomial& term) const;
  int PriceOf(std::span<const Monomial> terms) const;
  bool FactorOnce(std::vector<Monomial>& terms);
  Signed Sum(std::vector<Monomial> terms);
  Signed Product(const Monomial& term);
  StepId Multiply(StepId a, Factor b);
  StepId Widen(StepId step, int rows);
  Signed Add(Signed a, Signed b);

  Plan& plan_;
  int rows_;
};

}  // namespace spvfold::algebra
