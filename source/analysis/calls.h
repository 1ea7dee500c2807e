// Who calls whom, and so which float controls each function runs under.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/float_controls.h"
#include "ir/module.h"

namespace spvfold::analysis {

struct CallGraph {
  struct Function {
    std::vector<uint32_t> callees;  // With repeats. Any operand that names a function counts.
    ir::FloatControls controls;
    uint32_t callers = 0;
    bool root = false;  // An entry point, an export, or named by a global.
    bool entry_point = false;
  };

  explicit CallGraph(const ir::Module& module);

  std::vector<Function> functions;  // As in Module::functions.
  std::vector<uint32_t> order;      // Those that a root reaches, callees first.
};

}  // namespace spvfold::analysis
