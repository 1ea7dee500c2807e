// The one form in which the algebra holds a value: a sum of products of run-time factors, each with
// a coefficient that is known before the shader runs.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "algebra/plan.h"

namespace spvfold::algebra {

// A number, times a step of the plan that costs the GPU nothing: a vector of constants, or with a
// preshader a uniform value.
struct Coefficient {
  double number = 0;
  StepId uniform = 0;

  bool unit() const { return uniform == 0 && (number == 1 || number == -1); }
  bool operator==(const Coefficient&) const = default;
};

// The plan may be null so long as no coefficient has a step.
inline Coefficient Times(Plan* plan, Coefficient a, Coefficient b) {
  const bool both = a.uniform != 0 && b.uniform != 0;
  return {a.number * b.number,
          both ? plan->Multiply(a.uniform, b.uniform) : std::max(a.uniform, b.uniform)};
}

inline StepId Realize(Plan& plan, Coefficient c) {
  if (c.uniform != 0 && c.number == 1) return c.uniform;
  const StepId number = plan.Gather(std::array{Pick{c.number}});
  return c.uniform != 0 ? plan.Multiply(c.uniform, number) : number;
}

inline Coefficient Plus(Plan* plan, Coefficient a, Coefficient b) {
  if (a.uniform == b.uniform) return {a.number + b.number, a.uniform};
  if (a.number == 0 || b.number == 0) return a.number == 0 ? b : a;
  return {1, plan->Emit(Op::OpFAdd, 1, {Realize(*plan, a), Realize(*plan, b)})};
}

// Its factors are lanes, or else whole steps, of which a scalar stands for itself in every lane.
struct Term : Coefficient {
  static constexpr size_t kMaxFactors = 6;

  Term() = default;
  Term(Coefficient coefficient, Atom x = {}, Atom y = {}) : Coefficient(coefficient), list{x, y} {}

  Atom x() const { return list[0]; }
  Atom y() const { return list[1]; }
  size_t count() const { return std::ranges::find(list, Atom{}) - list.begin(); }
  std::span<const Atom> factors() const { return std::span(list).first(count()); }
  bool Has(Atom factor) const { return std::ranges::count(list, factor) != 0; }
  void Append(Atom factor) { list[count()] = factor; }
  void Remove(Atom factor) {
    const auto found = std::ranges::find(list, factor);
    *std::shift_left(found, list.end(), 1) = {};
  }
  bool operator==(const Term&) const = default;

  std::array<Atom, kMaxFactors> list{};
};

// Its terms lie in a pool. They differ in their factors, and are sorted by them.
struct Polynomial {
  uint32_t first = 0;
  uint32_t count = 0;
  Coefficient offset;
};

}  // namespace spvfold::algebra
