// Work on uniforms that a preshader has left to the GPU.
#pragma once

#include <string>
#include <vector>

#include "ir/editor.h"
#include "report/source_map.h"

namespace spvfold::report {

struct Stayed {
  std::string reason;  // A fixed word, for programs.
  std::string message;
  std::vector<std::string> flags;  // With all of which it would move. None if no flag helps.
  uint64_t work = 0;               // Machine instructions.
  SourceLine place;                // Of the first of them, where that is known.
};

// That which stays whatever the flags, in a module that has its preshader. One for each reason.
std::vector<Stayed> FindImmovable(ir::Editor& editor);

}  // namespace spvfold::report
