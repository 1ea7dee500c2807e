#include "algebra/plan.h"

#include <algorithm>
#include <bit>

#include "support/limits.h"

namespace spvfold::algebra {

using enum Op;
using ir::Id;

void Plan::Clear(bool transposed) {
  transposed_ = transposed;
  steps_.resize(1);
  constants_.clear();
}

bool Plan::splits_columns() const {
  return std::ranges::any_of(steps_, [&](const Step& step) {
    return (step.op == OpVectorShuffle || step.op == OpCompositeExtract) &&
           steps_[step.operands[0]].op == OpCompositeExtract;
  });
}

Plan::Step Plan::Make(Op op, size_t rows, std::span<const StepId> operands) {
  Step step{.op = op, .operand_count = static_cast<uint8_t>(operands.size())};
  step.shape.rows = static_cast<uint8_t>(rows);
  std::copy(operands.begin(), operands.end(), step.operands.begin());
  return step;
}

StepId Plan::Intern(Step step) {
  step.free = step.op != OpNop || graph_->IsFree({step.payload});
  for (int i = 0; i < step.operand_count; ++i) step.free &= steps_[step.operands[i]].free;
  const size_t oldest = steps_.size() - std::min(steps_.size() - 1, kReuseWindow);
  for (size_t i = steps_.size(); i-- > oldest;) {
    if (steps_[i].payload == step.payload && steps_[i] == step) return static_cast<StepId>(i);
  }
  steps_.push_back(step);
  return static_cast<StepId>(steps_.size() - 1);
}

StepId Plan::Whole(Id node) {
  const eval::Shape shape = graph_->shape(node);
  return Intern({.shape = {.rows = shape.rows, .columns = shape.columns}, .payload = node.index});
}

Pick Plan::Take(Atom atom, double sign) {
  const eval::Shape shape = graph_->shape(atom.node());
  StepId step = Whole(atom.node());
  if (shape.columns == 1) return {sign, step, static_cast<uint8_t>(atom.lane())};
  int column = atom.lane() / shape.rows;
  int row = atom.lane() % shape.rows;
  if (transposed_ && MayUseMatrix(shape.columns, shape.rows)) {
    Step transpose = Make(OpTranspose, shape.columns, {&step, 1});
    transpose.shape.columns = shape.rows;
    step = Intern(transpose);
    std::swap(row, column);
  }
  return {sign, Extract(step, column), static_cast<uint8_t>(row)};
}

StepId Plan::Emit(Op op, int rows, std::initializer_list<StepId> operands) {
  const Step& first = steps_[*operands.begin()];
  if (op == OpFNegate && first.op == OpFNegate) return first.operands[0];
  return Intern(Make(op, rows, operands));
}

StepId Plan::Widen(StepId step, int count) {
  if (rows(step) == count) return step;
  std::array<Pick, kMaxRows> picks;
  const std::optional<double> constant = Entry(step, 0, 0);
  picks.fill(constant ? Pick{*constant} : Pick{1, step});
  return Gather(std::span(picks).first(count));
}

StepId Plan::Multiply(StepId a, StepId b) {
  if (a == 0 || b == 0) return std::max(a, b);
  // Coefficients are told equal by their steps.
  if (rows(a) != rows(b) ? rows(a) < rows(b) : free(a) && free(b) && b < a) std::swap(a, b);
  if (steps_[a].op != OpConstant || steps_[b].op != OpConstant)
    return Emit(rows(a) == rows(b) ? OpFMul : OpVectorTimesScalar, rows(a), {a, b});
  std::array<Pick, kMaxRows> picks;
  for (int i = 0; i < rows(a); ++i)
    picks[i] = {Entry(a, 0, i).value_or(0) * Entry(b, 0, i).value_or(0)};
  return Constant(std::span(picks).first(rows(a)));
}

Signed Plan::Add(Signed a, Signed b) {
  if (a.step == 0 || b.step == 0) return a.step != 0 ? a : b;
  const int count = std::max(rows(a.step), rows(b.step));
  if (a.negative && !b.negative) std::swap(a, b);
  const StepId first = Widen(a.step, count);
  return {Emit(a.negative == b.negative ? OpFAdd : OpFSub, count, {first, Widen(b.step, count)}),
          a.negative};
}

StepId Plan::Reciprocal(StepId step) {
  const StepId ones = Widen(Constant(std::array{Pick{1}}), rows(step));
  return Emit(OpFDiv, rows(step), {ones, step});
}

StepId Plan::Constant(std::span<const Pick> picks) {
  Numbers numbers{};
  for (size_t i = 0; i < picks.size(); ++i) numbers[i] = picks[i].step != 0 ? 0 : picks[i].value;
  Step step = Make(OpConstant, picks.size(), {});
  const auto recent = constants_.end() - std::min<ptrdiff_t>(std::ssize(constants_), kReuseWindow);
  const auto same = [&](const Numbers& other) {
    return std::bit_cast<std::array<uint64_t, kMaxRows>>(other) ==
           std::bit_cast<std::array<uint64_t, kMaxRows>>(numbers);
  };
  step.payload = std::find_if(recent, constants_.end(), same) - constants_.begin();
  if (step.payload == constants_.size()) constants_.push_back(numbers);
  return Intern(step);
}

StepId Plan::Extract(StepId whole, int index) {
  const eval::Shape shape = steps_[whole].shape;
  Step step = Make(OpCompositeExtract, shape.columns > 1 ? shape.rows : 1, {&whole, 1});
  step.literals[step.literal_count++] = static_cast<uint8_t>(index);
  return Intern(step);
}

// For a pick whose sign is settled.
StepId Plan::Scalar(Pick pick) {
  if (pick.step == 0) return Constant({&pick, 1});
  return rows(pick.step) == 1 ? pick.step : Extract(pick.step, pick.lane);
}

StepId Plan::Gather(std::span<const Pick> picks) {
  const auto is_constant = [](const Pick& pick) { return pick.step == 0; };
  if (std::all_of(picks.begin(), picks.end(), is_constant)) return Constant(picks);
  const auto count = static_cast<int>(picks.size());
  std::array<Pick, kMaxRows> storage;
  const std::span<Pick> lanes = std::span(storage).first(count);
  const bool negative = std::all_of(picks.begin(), picks.end(), [](const Pick& pick) {
    return pick.step == 0 ? pick.value != 0 : pick.value < 0;
  });
  bool whole = true;
  for (int i = 0; i < count; ++i) {
    Pick& lane = lanes[i] = negative ? -picks[i] : picks[i];
    if (lane.step != 0 && lane.value < 0) {
      lane = {1, Emit(OpFNegate, rows(lane.step), {lane.step}), lane.lane};
    }
    whole &= lane.step == lanes[0].step && lane.lane == i;
  }
  StepId result = 0;
  if (whole && rows(lanes[0].step) == count) result = lanes[0].step;
  if (result == 0 && count == 1) result = Scalar(lanes[0]);
  if (result == 0) result = Shuffle(lanes);
  if (result == 0) result = Insert(lanes);
  if (result == 0) result = Construct(lanes);
  return negative ? Emit(OpFNegate, count, {result}) : result;
}

// From two vectors, of which one may be made of the constant lanes.
StepId Plan::Shuffle(std::span<const Pick> picks) {
  std::array<Pick, kMaxRows> lanes;
  StepId constants = 0;
  for (size_t i = 0; i < picks.size(); ++i) {
    lanes[i] = picks[i];
    if (picks[i].step == 0) {
      if (constants == 0) constants = Constant(picks);
      lanes[i] = {1, constants, static_cast<uint8_t>(i)};
    }
    if (rows(lanes[i].step) == 1) return 0;
  }
  std::array<StepId, 2> sources = {lanes[0].step, lanes[0].step};
  for (size_t i = 0; i < picks.size(); ++i) {
    if (sources[1] == sources[0]) sources[1] = lanes[i].step;
    if (lanes[i].step != sources[0] && lanes[i].step != sources[1]) return 0;
  }
  Step step = Make(OpVectorShuffle, picks.size(), sources);
  for (size_t i = 0; i < picks.size(); ++i) {
    const int base = lanes[i].step == sources[0] ? 0 : rows(sources[0]);
    step.literals[step.literal_count++] = static_cast<uint8_t>(base + lanes[i].lane);
  }
  return Intern(step);
}

// From a vector that has all the lanes but one in place.
StepId Plan::Insert(std::span<const Pick> picks) {
  for (size_t base = 0; base < 2; ++base) {
    const StepId vector = picks[base].step;
    if (vector == 0 || rows(vector) != std::ssize(picks)) continue;
    size_t misplaced = 0;
    size_t place = 0;
    for (size_t i = 0; i < picks.size(); ++i) {
      if (picks[i].step == vector && picks[i].lane == i) continue;
      ++misplaced;
      place = i;
    }
    if (misplaced != 1) continue;
    Step step = Make(OpCompositeInsert, picks.size(), std::array{Scalar(picks[place]), vector});
    step.literals[step.literal_count++] = static_cast<uint8_t>(place);
    return Intern(step);
  }
  return 0;
}

StepId Plan::Construct(std::span<const Pick> picks) {
  std::array<StepId, kMaxRows> parts{};
  size_t count = 0;
  for (size_t i = 0; i < picks.size();) {
    size_t run = 1;
    const auto in_vector = [&](size_t k) {
      return k < picks.size() && picks[k].step != 0 && rows(picks[k].step) > 1;
    };
    const auto continues = [&](size_t k) {
      return in_vector(k) && picks[k].step == picks[k - 1].step;
    };
    while (in_vector(i) && continues(i + run)) ++run;
    // One shuffle does the work of two extracts.
    if (run == 1 && in_vector(i) && in_vector(i + 1) && !continues(i + 2)) run = 2;
    parts[count++] = run == 1 ? Scalar(picks[i]) : Gather(picks.subspan(i, run));
    i += run;
  }
  return Intern(Make(OpCompositeConstruct, picks.size(), std::span(parts).first(count)));
}

StepId Plan::Matrix(std::span<const StepId> columns) {
  if (columns.size() == 1) return columns[0];
  const StepId source = steps_[columns[0]].operands[0];
  bool whole = steps_[source].shape.columns == columns.size();
  for (size_t i = 0; i < columns.size(); ++i) {
    const Step& column = steps_[columns[i]];
    whole &=
        column.op == OpCompositeExtract && column.operands[0] == source && column.literals[0] == i;
  }
  if (whole) return source;
  Step step = Make(OpCompositeConstruct, rows(columns[0]), columns);
  step.shape.columns = static_cast<uint8_t>(columns.size());
  return Intern(step);
}

}  // namespace spvfold::algebra
