// What is known of each lane of an integer or a float: bits, bounds, sign and whether it may be
// NaN.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "ir/value.h"

namespace spvfold::analysis {

struct IntRange {
  static IntRange Any(int width);
  static IntRange Exactly(uint64_t bits, int width);

  bool complete() const { return maybe_one == one; }

  uint64_t maybe_one = 0;  // Bits outside it are zero.
  uint64_t one = 0;
  uint64_t min = 0;  // Taken as unsigned.
  uint64_t max = 0;
  int64_t low = 0;  // Taken as signed.
  int64_t high = 0;
};

// The lane is within the bounds on any device, or else it is NaN. A zero has either sign.
struct FloatRange {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool may_be_nan = true;
  bool rounded = false;  // Regrouping could move it a little past a bound that is not 0.
};

// A comparison, turned so that it reads `left == right`, `!=`, `<` or `<=`.
struct Relation {
  enum class Kind : uint8_t { kEqual, kUnequal, kLess, kAtMost };
  enum class Domain : uint8_t { kUnsigned, kSigned, kFloat };

  Relation Negated() const;

  ir::Id left;
  ir::Id right;
  Kind kind = Kind::kEqual;
  Domain domain = Domain::kUnsigned;
  bool unordered = false;  // A NaN makes it hold.
};

std::optional<Relation> RelationOf(ir::Value comparison);

// Each question looks a few instructions back. What it learns of integers on the way is kept until
// an assumption comes or goes, or a pass begins a function.
class Ranges {
 public:
  static constexpr int kFuel = 16;            // Instructions that a question looks at.
  static constexpr int kMaxAssumedDepth = 3;  // Of conditions that && or || joins.

  // With `shallow`, it sees only constants.
  explicit Ranges(const ir::Module& module, bool shallow = false)
      : module_(module), first_fuel_(shallow ? 0 : kFuel) {}

  IntRange Int(ir::Id value, int lane) const {
    fuel_ = first_fuel_;
    return FindInt({module_, value}, lane);
  }
  FloatRange Float(ir::Id value, int lane) const {
    fuel_ = first_fuel_;
    return FindFloat({module_, value}, lane);
  }
  // For a sum: whether a bound that rounding could move is all that gives it a sign.
  bool IsTight(ir::Value sum, int lane) const;
  // With `no_nan`, the operands may be taken not to be NaN.
  std::optional<bool> Decide(const Relation& relation, int lane, bool no_nan) const;

  // A comparison of scalars holds from `time` on, until that time is forgotten.
  void Assume(const Relation& relation, uint32_t time);
  void Forget(uint32_t time) {
    for (; assumed_.back().time >= time && assumed_.size() > 1; assumed_.pop_back()) {
      latest_[assumed_.back().value] = assumed_.back().earlier;
      if (assumed_.back().relation.domain != Relation::Domain::kFloat) Invalidate();
    }
  }
  // Some nodes have changed.
  void Invalidate() { ++epoch_; }

  // For the phi of a loop that steps by a constant, and goes on only while `test` has it on the
  // side of some bound. Says whether that bounds it.
  bool BoundCounter(ir::Id phi, int64_t step, const Relation& test);

 private:
  struct Assumption {
    ir::Id value;
    Relation relation;
    uint32_t time = 0;
    uint32_t earlier = 0;  // About the same value.
  };
  struct Lane {
    ir::Value value;
    int index;
  };

  struct Remembered {
    ir::Id value;
    uint32_t epoch = 0;
    int lane = 0;
    int fuel = 0;  // With no more than this, a question would learn no more.
    IntRange range;
  };

  // Follows moves. False if nothing can be known of the lane that it comes to.
  bool Trace(Lane& lane) const;

  IntRange FindInt(ir::Value value, int lane) const;
  IntRange ComputeInt(ir::Value value, int lane) const;
  IntRange OfBuiltIn(ir::Value load, int lane) const;
  void Narrow(ir::Value value, IntRange& range) const;

  FloatRange FindFloat(ir::Value value, int lane) const;
  FloatRange ComputeFloat(ir::Value value, int lane) const;
  FloatRange OfArithmetic(ir::Value value, int lane) const;
  void Narrow(ir::Value value, FloatRange& range) const;

  const ir::Module& module_;
  std::vector<Assumption> assumed_{1};
  ir::SideTable<uint32_t> latest_;  // In `assumed_`.
  std::vector<IntRange> counters_{1};
  ir::SideTable<uint32_t> counter_of_;
  static constexpr size_t kRemembered = 128;
  mutable std::vector<Remembered> remembered_;  // By a hash of the value and the lane.
  uint32_t epoch_ = 1;
  mutable uint32_t floats_seen_ = 0;  // What rests on a float's range is not kept.
  int first_fuel_;
  mutable int fuel_ = 0;
};

}  // namespace spvfold::analysis
