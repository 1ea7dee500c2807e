// Checks a statement on instances of its pattern, at each width and shape: both sides must have the
// same value, as far as its permissions ask. It is seeded, and serves our rules and a file's.
#pragma once

#include <functional>

#include "rulefile/instances.h"

namespace spvfold::rulefile {

class Checker {
 public:
  Checker(const rules::Statement& statement, ir::Permissions needs);

  // Instances of each signature of the form's root, until at least `wanted` of each have fired.
  // Says whether any was compared.
  bool TryForm(const rules::Form& form, int wanted);
  // Whether it fired.
  bool Try(const rules::Form& form, ir::Id id);
  // None if it does not apply.
  ir::Id Apply(const rules::Form& form, rules::Match& match);

  Instances instances;
  std::vector<rules::Form> forms;
  std::function<void(const rules::Form&, const rules::Match&)> on_firing;

  // What it has found.
  std::string fault;    // The first input on which the sides differ.
  int fault_width = 0;  // A width of that instance that is not 32, if it has one.
  int fired = 0;
  int compared = 0;
  ir::Id first_instance;
  rules::FileRule::Turns turns;

 private:
  bool Has(ir::Permissions any) const { return (needs_ & any) != 0; }
  bool approximates() const { return statement_.file != nullptr && statement_.file->within; }
  void Compare(const rules::Match& match, ir::Id replacement, bool edges);
  bool IsCloseCall(ir::Id id, Sample& sample, double largest);
  bool MayStandFor(uint64_t a, uint64_t b, int width, double largest) const;
  void NoteTurn(double before, double after);
  void Report(const rules::Match& match, Sample& sample, const Lanes& before,
              const std::optional<Lanes>& after);

  const rules::Statement& statement_;
  const ir::Permissions needs_;
  eval::FloatMode mode_;
};

// As in GLSL, such as `f16vec3`. Integers count as signed.
std::string ShapeName(eval::Shape shape);

}  // namespace spvfold::rulefile
