// Makes instructions in the IR, at random from a pattern or one by one, and computes their values.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "rules/builder.h"
#include "rules/file_rule.h"

namespace spvfold::rulefile {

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
  bool extreme = false;  // A product of a few such numbers would overflow or underflow.
};

class Instances {
 public:
  explicit Instances(rules::Settings given = {});

  ir::Id Type(eval::Shape shape);
  ir::Id Declare(Op op, std::vector<ir::Id> ids, std::vector<uint32_t> literals = {});
  ir::Id Input(ir::Id type);  // A new value that is known only at run time.
  ir::Id Constant(ir::Id type);
  ir::Id Index(uint32_t index);
  // No rule sees it.
  ir::Id Make(Op op, ir::Id type, std::vector<ir::Id> ids, std::vector<uint32_t> literals = {});

  // The signatures that the root of a pattern can have.
  std::vector<const rules::Signature*> RootsOf(const rules::Form& form);
  // None if the shapes that it drew did not fit together.
  ir::Id Generate(const rules::Form& form, const rules::Signature& root);

  // None if it is undefined.
  std::optional<Lanes> Evaluate(ir::Id id, Sample& sample);

  uint64_t Below(uint64_t bound) { return random_() % bound; }

  std::vector<double> numbers;  // They and their neighbours are drawn among the edges.
  ir::Module module;
  ir::FloatControls controls;
  rules::Settings settings;
  rules::Builder builder{module, settings};

 private:
  std::span<const rules::Signature> Signatures(Op op, int arity);
  uint64_t EdgeLane(eval::Shape shape);
  uint64_t RandomLane(eval::Shape shape, bool edges);
  uint64_t LaneWithin(rules::FileRule::Range range, int width);
  void Draw(ir::Id type, bool edges, Lanes& lanes);
  size_t Offset(ir::Id type, std::span<const uint32_t> path) const;
  ir::Id Ranged(const rules::Term& term, ir::Id type, rules::FileRule::Range range);
  ir::Id Leaf(const rules::Term& term, eval::Shape shape, const rules::FileRule* file);
  ir::Id Subtree(const rules::Form& form, rules::Typer& typer, int index, eval::Shape shape,
                 const rules::Signature* signature = nullptr);
  std::optional<Lanes> Operate(ir::Value value, const std::vector<Lanes>& operands, Sample& sample);
  std::optional<Lanes> Compute(ir::Value value, const std::vector<Lanes>& operands, Sample& sample);

  std::mt19937_64 random_{1};
  std::array<ir::Id, rules::Variable::kCount> variables_;
  std::map<ir::Id, rules::FileRule::Range> ranges_;  // Of inputs.
  std::array<uint64_t, 4> recent_{};                 // Lanes that were drawn.
  // Of instructions that only the evaluator knows, by arity.
  std::map<std::pair<Op, int>, std::vector<rules::Signature>> evaluated_;
};

}  // namespace spvfold::rulefile
