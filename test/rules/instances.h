// Makes instructions in the IR, at random from a pattern or one by one, and computes their values.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "rules/builder.h"

namespace spvfold::test {

// The scalars of a value, in order. Those of a pointer are its root and its indices.
using Lanes = std::vector<uint64_t>;

// One run: a float mode, the inputs drawn so far, and what the floats on the way were like.
struct Sample {
  eval::FloatMode mode;
  bool edges = false;  // Otherwise the floats are moderate.
  std::map<ir::Id, Lanes> inputs;
  bool uncertain = false;
  bool has_nan = false;
  bool has_infinity = false;
  double largest = 0;
};

class Instances {
 public:
  Instances();

  ir::Id Type(eval::Shape shape);
  ir::Id Declare(Op op, std::vector<ir::Id> ids, std::vector<uint32_t> literals = {});
  ir::Id Input(ir::Id type);  // A new value that is known only at run time.
  ir::Id Constant(ir::Id type);
  ir::Id Index(uint32_t index);
  // No rule sees it.
  ir::Id Make(Op op, ir::Id type, std::vector<ir::Id> ids, std::vector<uint32_t> literals = {});

  // The shapes that the evaluator accepts for an opcode: the result's, and then the operands'.
  using Signature = std::vector<eval::Shape>;
  static const std::vector<Signature>& Signatures(Op op, int arity);
  // None if the shapes that it drew did not fit together.
  ir::Id Generate(const rules::Form& form, const Signature& root);

  // None if it is undefined.
  std::optional<Lanes> Evaluate(ir::Id id, Sample& sample);
  std::string Text(ir::Id id) const;

  uint64_t Below(uint64_t bound) { return random_() % bound; }

  ir::Module module;
  ir::FloatControls controls;
  rules::Settings settings;
  rules::Builder builder{module, settings};

 private:
  uint64_t RandomLane(eval::Shape shape, bool edges);
  void Draw(ir::Id type, bool edges, Lanes& lanes);
  size_t Offset(ir::Id type, std::span<const uint32_t> path);
  ir::Id Leaf(const rules::Term& term, eval::Shape shape);
  ir::Id Subtree(const rules::Form& form, int& next, eval::Shape shape, const Signature* signature);
  std::optional<Lanes> Compute(ir::Value value, const std::vector<Lanes>& operands, Sample& sample);

  std::mt19937_64 random_{1};
  std::array<ir::Id, rules::Variable::kCount> variables_;
};

}  // namespace spvfold::test
