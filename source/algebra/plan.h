// Instructions that are being considered. A plan is priced without touching the module.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "algebra/roles.h"
#include "algebra/shapes.h"

namespace spvfold::algebra {

// A step whose sign is still to be applied, where a sum can take it for nothing.
struct Signed {
  StepId step = 0;
  bool negative = false;
};

// A lane to put into a vector: of a step, times 1 or -1; or with no step, a constant.
struct Pick {
  double value = 0;
  StepId step = 0;
  uint8_t lane = 0;

  Pick operator-() const { return {value == 0 ? 0 : -value, step, lane}; }
  bool operator==(const Pick&) const = default;
};

class Plan {
 public:
  explicit Plan(Graph& graph) : graph_(&graph) {}

  // With `transposed`, the lanes of a matrix are taken from the columns of its transpose.
  void Clear(bool transposed);
  // Whether a column of a matrix had to be taken apart.
  bool splits_columns() const;

  // `sign` times a run-time lane.
  Pick Take(Atom atom, double sign);
  // A scalar, vector or matrix as it is.
  StepId Whole(ir::Id node);
  StepId Extract(StepId whole, int index);
  StepId Emit(Op op, int rows, std::initializer_list<StepId> operands);
  // These take scalars with vectors. No step stands for 1 in a product, and for 0 in a sum.
  StepId Multiply(StepId a, StepId b);
  Signed Add(Signed a, Signed b);
  StepId Reciprocal(StepId step);
  StepId Widen(StepId step, int count);
  // A scalar or vector of these lanes, in as few moves as it finds.
  StepId Gather(std::span<const Pick> picks);
  // A matrix of these columns, or the one column.
  StepId Matrix(std::span<const StepId> columns);
  bool MayUseMatrix(size_t rows, size_t columns) const {
    return graph_->MayUseMatrix(rows, columns);
  }
  size_t size() const { return steps_.size(); }
  // Whether it is arithmetic, and not a value that is there already.
  bool computes(StepId step) const { return IsArithmetic(steps_[step].op); }
  int rows(StepId step) const { return steps_[step].shape.rows; }
  // Whether it costs the GPU nothing, being known before the shader runs.
  bool free(StepId step) const { return steps_[step].free; }

  // Prices the steps that `result` needs, and lists the nodes that they use.
  // With `regrouped`, a matrix product will later be taken apart to fuse with a sum.
  Cost Finish(StepId result, bool regrouped = false);
  std::span<const ir::Id> leaves() const { return leaves_; }

  // Inserts those steps, and lists the new nodes in `made`. The result stands before `anchor`. So
  // that no value lives longer than it did, other steps may stand before the nodes that they
  // replace.
  ir::Id Commit(ir::Id anchor, std::span<const ir::Id> replaced, std::vector<ir::Id>& made);

 private:
  // OpNop stands for a node, and OpConstant for a scalar or vector of `constants_`.
  struct Step {
    Op op = Op::OpNop;
    eval::Shape shape;
    uint8_t operand_count = 0;
    uint8_t literal_count = 0;
    std::array<StepId, kMaxRows> operands{};
    std::array<uint8_t, kMaxRows> literals{};
    bool free = false;
    uint32_t payload = 0;

    bool operator==(const Step&) const = default;
  };
  using Numbers = std::array<double, kMaxRows>;

  static Step Make(Op op, size_t rows, std::span<const StepId> operands);
  StepId Intern(Step step);
  StepId Constant(std::span<const Pick> picks);
  StepId Scalar(Pick pick);
  StepId Shuffle(std::span<const Pick> picks);
  StepId Insert(std::span<const Pick> picks);
  StepId Construct(std::span<const Pick> picks);
  bool IsConstant(const Step& step) const;
  std::optional<double> Entry(StepId id, int column, int row) const;
  int Operations(const Step& step) const;
  bool Fuses(StepId operand, bool regrouped) const;
  void Place(ir::Id anchor, std::span<const ir::Id> replaced);
  ir::Id Realize(const Step& step, ir::Id anchor, ir::Id scalar_type);

  Graph* graph_;
  std::vector<Step> steps_;
  std::vector<Numbers> constants_;
  std::vector<uint16_t> uses_;
  std::vector<ir::Id> anchors_;   // In program order.
  std::vector<uint32_t> places_;  // Of each step, in `anchors_`.
  std::vector<ir::Id> leaves_;
  std::vector<ir::Id> nodes_;
  StepId result_ = 0;
  bool transposed_ = false;
};

}  // namespace spvfold::algebra
