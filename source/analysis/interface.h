// The inputs and outputs that have locations, lane by lane.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "ir/module.h"

namespace spvfold::analysis {

// One scalar of a variable.
struct InterfaceLane {
  // Four for each location, and the component.
  uint32_t key = 0;
  ir::Id variable;
  ir::Id type;
  std::vector<uint32_t> path;  // After the index of the vertex, if there is one.
  bool per_vertex = false;     // The variable is an array of vertices or primitives.
  bool captured = false;       // By transform feedback.
  uint32_t qualifiers = 0;     // Lanes with the same bits are interpolated and stored alike.

  static constexpr uint32_t kPatch = 1, kPerPrimitive = 2, kSample = 64;
  uint32_t location() const { return key / 4; }
};

// What a pointer may name.
struct InterfacePart {
  std::span<const InterfaceLane> lanes;  // In the order of the type.
  bool exact = true;                     // It names all of them, and not one among several.
  ir::Id vertex;                         // None for the whole array, or where there is none.
};

class Interface {
 public:
  // Takes a module with one entry point, and Input or Output.
  Interface(const ir::Module& module, ExecutionModel model, StorageClass storage);

  // If not, something about it is unknown, and it has no lanes.
  bool understood() const { return understood_; }

  const std::map<ir::Id, std::vector<InterfaceLane>>& variables() const { return variables_; }

  // Without lanes for anything but a pointer into one of the variables.
  InterfacePart PartOf(ir::Id pointer) const;

 private:
  void AddVariable(ir::Id variable, bool arrayed);
  void Decorate(ir::Id id, uint32_t member, InterfaceLane& next);
  void AddLanes(ir::Id type, InterfaceLane& next, std::vector<InterfaceLane>& lanes);

  const ir::Module& module_;
  std::map<ir::Id, std::vector<InterfaceLane>> variables_;
  bool understood_ = true;
};

}  // namespace spvfold::analysis
