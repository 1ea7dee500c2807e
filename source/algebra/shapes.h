// What each lane of a float value is: a constant, or plus or minus a lane that is really computed.
#pragma once

#include <array>
#include <vector>

#include "algebra/graph.h"

namespace spvfold::algebra {

using StepId = uint16_t;  // Of a plan. 0 is none.

// One run-time lane, or a whole step of a plan or its reciprocal. Lanes sort by node and then by
// their number.
struct Atom {
  uint32_t key = 0;

  static Atom Of(ir::Id node, int lane) { return {node.index << 4 | static_cast<uint32_t>(lane)}; }
  static Atom Planned(StepId step, bool divides = false) {
    return {uint32_t{step} << 1 | (divides ? 1 : 0)};
  }
  StepId step() const { return static_cast<StepId>(key >> 1); }
  bool divides() const { return (key & 1) != 0; }
  ir::Id node() const { return {key >> 4}; }
  int lane() const { return static_cast<int>(key & 15); }
  explicit operator bool() const { return key != 0; }
  bool operator==(const Atom&) const = default;
  bool operator<(Atom other) const { return key < other.key; }
};

// number * x * y. `y` may be absent, and if it is, `x` may be too.
struct Summand {
  double number = 0;
  Atom x;
  Atom y;

  bool operator==(const Summand&) const = default;
};

// The terms that one instruction adds up for one lane, without those that are zero.
struct Summands {
  std::array<Summand, kMaxRows + 1> terms;
  int count = 0;
  bool valid = true;
  bool sparse = false;  // A constant made some multiplication or addition needless.

  std::span<const Summand> span() const { return std::span(terms).first(count); }
};

// The magnitudes that a new constant may have: the normal numbers of its type.
struct Magnitudes {
  double smallest;
  double largest;

  static Magnitudes Of(eval::Shape shape, bool relaxed);
  bool Hold(double value) const {
    return (value >= smallest && value <= largest) || (-value >= smallest && -value <= largest);
  }
};

double RoundTo(eval::Shape shape, double value);

// A scale moves out of a sum or a product only within these, lest that overflow without it.
inline constexpr Magnitudes kMovableScales{0x1p-16, 0x1p16};

class Shapes {
 public:
  explicit Shapes(Graph& graph) : graph_(graph) {}

  // Describes every node of the open function.
  void Analyze();
  // Describes one node, whose operands are described.
  void Describe(ir::Id id);

  // A constant, or an atom with a coefficient of 1 or -1.
  Summand Lane(ir::Id id, int lane) const {
    const uint32_t first = graph_[id].first_lane;
    if (first != 0) return lanes_[first + lane];
    return graph_.module()[id].has(ir::Node::kConstant) ? ConstantLane(id, lane)
                                                        : Summand{1, Atom::Of(id, lane)};
  }
  // Only for a node whose vertex is `algebraic`.
  Summands Expand(ir::Id id, int lane) const;

 private:
  Summand ConstantLane(ir::Id id, int lane) const;
  Summand MovedLane(ir::Id id, int lane) const;
  Summand JoinedLane(ir::Id phi, int lane) const;
  Summand ComputedLane(ir::Id id, int lane);
  bool IsAlgebraic(ir::Id id) const;
  bool IsStep(ir::Id id) const;
  bool HasConstantLanes(ir::Id id) const;
  bool Refute();

  Graph& graph_;
  std::vector<Summand> lanes_;
  std::vector<ir::Id> order_;
  bool hopeful_ = false;
};

}  // namespace spvfold::algebra
