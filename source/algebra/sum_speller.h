// The cheapest way to compute a sum of terms whose factors are whole scalars and vectors.
#pragma once

#include <span>
#include <vector>

#include "algebra/polynomial.h"

namespace spvfold::algebra {

// Multiplies or divides the term by a step. One that is free goes into the coefficient.
void Scale(Plan& plan, Term& term, StepId step, bool divides = false);

class SumSpeller {
 public:
  // The sum has so many lanes.
  SumSpeller(Plan& plan, int rows) : plan_(plan), rows_(rows) {}

  StepId Spell(std::vector<Term> terms);

 private:
  struct Price {
    int operations = 0;
    int rows = 1;
    bool fuses = false;  // Its last operation is a multiply.
    bool free = true;
  };

  Price PriceOf(const Term& term) const;
  int PriceOf(std::span<const Term> terms) const;
  bool FactorOnce(std::vector<Term>& terms);
  Signed Sum(std::vector<Term> terms);
  Signed Product(const Term& term);

  Plan& plan_;
  int rows_;
};

}  // namespace spvfold::algebra
