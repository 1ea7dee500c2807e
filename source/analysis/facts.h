// What a walk must know before it starts: how large loops and functions are, and what they write.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/calls.h"
#include "analysis/loops.h"

namespace spvfold::analysis {

// A Function or Private variable, or a pointer parameter. 0 is none. An output that is the
// invocation's own counts as Private.
using RootId = uint32_t;

struct RootFacts {
  ir::Id node;
  bool escapes = false;  // Something other than an access may see its address.
  bool loaded = false;
  uint32_t writes = 0;
  uint32_t dynamic_stores = 0;  // Through an index that is not a constant.
  ir::Id whole_value;           // What the last write stores, if it fills the variable.
};

struct LoopFacts {
  ir::Range writes;  // In Facts::writes.
  uint32_t size = 0;
  bool writes_shared = false;
  bool feeds_invariant = false;

  // Learnt during the walk.
  bool runs_once = false;
  uint8_t failures = 0;
};

struct FunctionFacts {
  std::vector<RootId> private_writes;  // Those of its callees too.
  ir::Range later_writes;  // In Facts::writes: if its body is blocks, those after the first.
  uint32_t size = 0;       // Instructions that promotion would leave, with its callees inlined.
  uint32_t nesting = 0;    // Its own.
  uint32_t returns = 0;
  bool recursive = false;
  bool keeps_calls = false;  // Inlining would lose what its decorations say.
  bool writes_shared = false;
  bool single_exit = true;  // Every path ends at the return that ends its body.
  bool feeds_invariant = false;
};

struct Facts {
  // Stands in a list of writes for every Private variable.
  static constexpr RootId kAllPrivates = 0;

  explicit Facts(const ir::Module& module);

  CallGraph calls;
  LoopNest nest;
  ir::SideTable<RootId> root_of;  // Of pointers.
  std::vector<RootFacts> roots;
  RootId private_end = 1;        // Private variables come first.
  std::vector<LoopFacts> loops;  // As `nest` numbers them.
  std::vector<FunctionFacts> functions;
  std::vector<RootId> writes;
};

}  // namespace spvfold::analysis
