// Reads a lane into a polynomial whose terms are run-time lanes, or products of two.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "algebra/cone.h"
#include "algebra/polynomial.h"
#include "algebra/shapes.h"
#include "support/limits.h"

namespace spvfold::algebra {

class Forms {
 public:
  struct Options {
    eval::Shape shape;
    bool relaxed = false;
    uint32_t loop = 0;
    int shared = 0;            // How many linear instructions outside the cone may be looked into.
    Plan* uniforms = nullptr;  // With it, uniform lanes go into the coefficients, as its steps.
  };

  Forms(const Graph& graph, const Shapes& shapes, Cone& cone)
      : graph_(graph), shapes_(shapes), cone_(cone) {}

  // Call it after each Cone::Collect.
  void Begin(const Options& options);
  // The polynomial of a lane of a root, with each number rounded once to the lane's type.
  Polynomial Resolve(Summand lane);
  std::span<const Term> terms(const Polynomial& form) const {
    return std::span(terms_).subspan(form.first, form.count);
  }

  // The instructions outside the cone that were looked into.
  std::span<const ir::Id> shared() const { return shared_; }
  // Whether looking outside the cone would have found more.
  bool stopped_at_shared() const { return stopped_at_shared_; }

 private:
  struct Known {
    std::optional<Polynomial> form;
    bool sealed = false;  // Users take the lane as it is.
  };
  // A summand, with what is known before the shader runs apart from what is not.
  struct Scaled {
    Coefficient scale;
    Atom factor;  // The uniform lane in `scale`.
    Atom x;
    Atom y;
  };

  Polynomial Single(Term term);
  Scaled Split(const Summand& term) const;
  bool MayExpand(ir::Id id);
  Known Expand(Atom atom);
  Polynomial Operand(Atom atom);
  Known Compute(Atom atom);
  Term Factor(Atom atom);
  Polynomial Part(ir::Id user, const Summands& sum, const Scaled& term);
  std::optional<Polynomial> Sum(ir::Id id, const Summands& sum, bool deep);
  std::optional<Polynomial> Finish(uint32_t first, Coefficient offset);
  bool HasLargeOffset(const Polynomial& form) const;
  void NoteKeptWhole(ir::Id id) const;

  const Graph& graph_;
  const Shapes& shapes_;
  Cone& cone_;
  Options options_;
  Magnitudes magnitudes_{};
  std::vector<Term> terms_;
  std::vector<Known> known_;
  std::vector<ir::Id> shared_;
  bool stopped_at_shared_ = false;
};

}  // namespace spvfold::algebra
