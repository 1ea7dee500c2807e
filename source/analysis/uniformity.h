// Which values are the same for a whole draw, and can be computed from the bytes of its blocks.
#pragma once

#include <vector>

#include "ir/editor.h"
#include "ir/side_table.h"

namespace spvfold::analysis {

// A value is uniform if it is made of constants, push constants and uniform blocks by instructions
// that a preshader has, in 32 bits, and if nothing asks for the GPU's own rounding of it. Branches
// around it do not count: `u * 2` is uniform under any condition.
//
// A construct is uniform if all that it holds is, nothing leaves it early, and its loops are
// certain to end. Inside one, a value is uniform in each iteration.
class Uniformity {
 public:
  explicit Uniformity(const ir::Editor& editor) : editor_(editor), module_(editor.module()) {}

  // The editor must have begun the function.
  void Analyze(const ir::Function& function);
  // For a new instruction.
  void Update(ir::Id id) { entries_[id].uniform = Holds(id); }

  // To see what would follow.
  void Suppose(ir::Id id, bool uniform) { entries_[id].uniform = uniform; }

  bool IsUniform(ir::Id id) const;

  // Why an instruction is not uniform, though its operands may be.
  enum class Obstacle : uint8_t {
    kNone,
    kVaries,     // An operand, or it is no arithmetic.
    kStrict,     // It is or feeds a precise or invariant value, or floats are to be exact.
    kType,       // It is not made of 32-bit numbers.
    kFloatMode,  // Of the entry point.
    kMagnified,  // Its last bits, which differ between a GPU and a C library.
    kPosition,   // It is shared with the position.
  };
  Obstacle ObstacleOf(ir::Id id) const;

  // The outermost uniform construct that holds the node or its label, or else the node itself.
  ir::Id Owner(ir::Id id) const { return entries_.Get(id).owner ? entries_.Get(id).owner : id; }
  // For a uniform phi that is its own owner: the If whose uniform condition chooses its value.
  ir::Id Chooser(ir::Id phi) const { return entries_.Get(phi).chooser; }

  // The uniform nodes that are their own owners, in program order.
  const std::vector<ir::Id>& owners() const { return owners_; }

 private:
  class Scanner;
  class Trial;

  struct Entry {
    ir::Id owner;
    ir::Id chooser;
    bool uniform = false;
  };

  bool Holds(ir::Id id) const { return ObstacleOf(id) == Obstacle::kNone; }
  bool OperandsAreUniform(ir::Id id) const;

  const ir::Editor& editor_;
  const ir::Module& module_;
  ir::SideTable<Entry> entries_;
  std::vector<ir::Id> owners_;
  bool plain_floats_ = false;  // They round to nearest, and keep their denormals.
};

}  // namespace spvfold::analysis
