// What lines and debug information say about where an instruction came from.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.h"

namespace spvfold::report {

struct SourceLine {
  std::string file;      // May be empty.
  uint32_t line = 0;     // 0 where the module does not say.
  std::string function;  // Only from full debug information.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  std::strong_ordering operator<=>(const SourceLine&) const = default;
};

// Each takes the origin of a node.
class SourceMap {
 public:
  explicit SourceMap(const ir::Module& module);

  SourceLine LineOf(ir::Id origin) const;
  // The calls that it was inlined into, innermost first.
  std::vector<SourceLine> CallsOf(ir::Id origin) const;
  // The source variable that its result goes into. Empty if none is known.
  std::string VariableOf(ir::Id origin) const;

 private:
  std::string StringOf(ir::Id id) const;
  SourceLine InScope(ir::Id scope, uint32_t line) const;

  const ir::Module& module_;
  ir::SideTable<ir::Id> variables_;  // The DebugLocalVariable or DebugGlobalVariable.
};

}  // namespace spvfold::report
