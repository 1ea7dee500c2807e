// What a walk must know before it starts: who calls whom, and what loops and calls write.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/float_controls.h"
#include "ir/module.h"

namespace spvfold::analysis {

// A Function or Private variable, or a pointer parameter. 0 is none.
using RootId = uint32_t;

struct RootFacts {
  ir::Id node;
  bool escapes = false;  // Something other than an access may see its address.
  uint32_t writes = 0;
  uint32_t dynamic_stores = 0;  // Through an index that is not a constant.
  ir::Id whole_value;           // What the last write stores, if it fills the variable.
};

struct LoopFacts {
  ir::Range writes;  // In Facts::writes.
  uint32_t size = 0;
  bool writes_shared = false;
  bool leaks = false;  // A value from inside is used after it, with no phi between.
  bool feeds_invariant = false;

  // Learnt during the walk.
  bool runs_once = false;
  uint8_t failures = 0;
};

struct FunctionFacts {
  std::vector<uint32_t> callees;
  std::vector<RootId> private_writes;  // Those of its callees too.
  ir::Range later_writes;  // In Facts::writes: if its body is blocks, those after the first.
  ir::FloatControls controls;
  uint32_t callers = 0;
  uint32_t size = 0;     // Instructions that promotion would leave, with its callees inlined.
  uint32_t nesting = 0;  // Its own.
  uint32_t returns = 0;
  bool root = false;  // An entry point, an export, or named by a global.
  bool entry_point = false;
  bool recursive = false;
  bool keeps_calls = false;  // Inlining would lose what its decorations say.
  bool writes_shared = false;
  bool single_exit = true;  // Every path ends at the return that ends its body.
  bool feeds_invariant = false;
};

// While these are in use, the `aux` of a pointer is its root, and that of a Loop its index here.
struct Facts {
  // Stands in a list of writes for every Private variable.
  static constexpr RootId kAllPrivates = 0;

  // Only unrolling needs to know of leaks.
  Facts(ir::Module& module, bool find_leaks);

  RootId RootOf(const ir::Node& node) const {
    const bool has_root = !node.has(ir::Node::kGlobal) || node.op == Op::OpVariable;
    return has_root && node.aux < roots.size() ? node.aux : 0;
  }

  std::vector<RootFacts> roots;
  RootId private_end = 1;  // Private variables come first.
  std::vector<LoopFacts> loops;
  std::vector<FunctionFacts> functions;
  std::vector<RootId> writes;
};

// The index in Module::functions, if the node is a function.
inline std::optional<uint32_t> FunctionIndex(const ir::Module& module, ir::Id id) {
  if (module[id].op != Op::OpFunction) return std::nullopt;
  return module[id].aux;
}

// Whether an instruction with effects may change what a load of a buffer or an image gives.
bool WritesSharedMemory(const ir::Module& module, ir::Id id);

}  // namespace spvfold::analysis
