// What NonSemantic.Shader.DebugInfo.100 and OpenCL.DebugInfo.100 say about function bodies. It is
// kept beside the nodes, so no pass sees it, and it cannot change the code.
//
// A node's scope and line follow from its origin (ir/origin.h). The values of source variables take
// two forms. Read from the input, and to be written, they are `values` that stand before a node. A
// walk turns those, and the stores that it promotes, into a `history`, and stamps the origin of
// each node with a time in it. Passes may then move and remove what they like: PlaceValues gives
// every node that is left the variables of its own time.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "ir/node.h"
#include "ir/side_table.h"

namespace spvfold::ir {

struct DebugInfo {
  using SubjectId = uint32_t;  // 0 is none.

  // The DebugScope and DebugLine in force.
  struct Place {
    Id scope;
    Id line;
  };

  // A source variable, or a part of one, in one call of its function.
  struct Subject {
    Id note;    // The DebugDeclare or DebugValue of the input that names it.
    Id origin;  // Of that, with the calls that it was inlined into.
    Id type;    // Of the array or struct, if this is one of its leaves.
    uint32_t leaf = 0;
    Id gone;                 // An OpUndef, which says that the value no longer exists.
    SubjectId declared = 0;  // While that one is in memory, this one needs no values.
  };

  struct Note {
    SubjectId subject = 0;
    Id value;
  };

  // No value means that nothing need be shown: the subject is not assigned yet, or out of scope.
  struct Change {
    SubjectId subject = 0;
    Id before;
    Id after;
  };

  struct Function {
    Id definition;               // Its DebugFunctionDefinition.
    std::vector<Note> declares;  // The values are pointers.
  };

  bool present() const { return !imports.empty(); }
  uint32_t now() const { return first_time + static_cast<uint32_t>(history.size()); }

  // For a pass that replaces values. One that it removes without a word is marked as gone.
  template <typename Map>
  void Forward(const Map& map) {
    const auto forward = [&](Id value) { return altered.Get(value) ? value : map(value); };
    for (Change& change : history)
      change = {change.subject, forward(change.before), forward(change.after)};
  }

  std::vector<Id> imports;
  SideTable<Place> places;  // Of the nodes of the input.
  std::vector<Subject> subjects;
  std::vector<Function> functions;                         // As the module numbers them.
  std::unordered_map<uint32_t, std::vector<Note>> values;  // By the index of the node.
  std::vector<Change> history;
  SideTable<bool> altered;  // Values of the history that a pass has changed in what nobody reads.
  uint32_t first_time = 1;  // Earlier stamps belong to an earlier walk.
  bool placed = true;       // Whether `values` is the form in force.
};

}  // namespace spvfold::ir
