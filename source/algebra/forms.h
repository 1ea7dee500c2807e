// A lane as a short sum of run-time lanes, and products of two, with constant coefficients.
// All the numerical care of the algebra is in what these forms refuse to look into.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "algebra/cone.h"
#include "algebra/shapes.h"
#include "support/limits.h"

namespace spvfold::algebra {

// Its terms have a first atom each, differ in their atoms, and are sorted by them.
struct Form {
  uint32_t first = 0;
  uint32_t count = 0;
  double offset = 0;
  bool known = false;
  bool sealed = false;  // Users take the lane as it is: nothing is distributed over it.
};

class Forms {
 public:
  struct Options {
    eval::Shape shape;
    bool relaxed = false;
    uint32_t loop = 0;
    int shared = 0;  // How many linear instructions outside the cone may be looked into.
  };

  Forms(const Graph& graph, const Shapes& shapes, Cone& cone)
      : graph_(graph), shapes_(shapes), cone_(cone) {}

  // Call it after each Cone::Collect.
  void Begin(const Options& options);

  // The form of a lane of a root, with each number rounded once to the lane's type.
  Form Resolve(Term lane);

  std::span<const Term> terms(const Form& form) const {
    return std::span(terms_).subspan(form.first, form.count);
  }
  // The instructions outside the cone that were looked into.
  std::span<const ir::Id> shared() const { return shared_; }
  // Whether looking outside the cone would have found more.
  bool stopped_at_shared() const { return stopped_at_shared_; }

 private:
  Form Single(Term term);
  bool MayExpand(ir::Id id);
  Form Expand(Atom atom);
  Form Operand(Atom atom);
  Form Compute(Atom atom);
  Term Factor(Atom atom);
  Form Summand(ir::Id user, const Summands& sum, const Term& term);
  std::optional<Form> Deep(ir::Id id, const Summands& sum);
  std::optional<Form> Finish(uint32_t first, double offset);
  bool IsPlain(const Form& form) const;
  bool IsDifference(ir::Id id, const Summands& sum);
  bool HasLargeOffset(const Form& form) const;

  const Graph& graph_;
  const Shapes& shapes_;
  Cone& cone_;
  Options options_;
  Magnitudes magnitudes_{};
  std::vector<Term> terms_;
  std::vector<Form> forms_;
  std::vector<ir::Id> shared_;
  bool stopped_at_shared_ = false;
};

}  // namespace spvfold::algebra
