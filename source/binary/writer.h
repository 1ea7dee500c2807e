#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

// The live functions, and the globals that they or the module's interface need. None if some
// function has no valid form as blocks, an instruction is too long to encode, or the ids would pass
// both `max_bound` and the input's bound.
std::optional<std::vector<uint32_t>> Write(ir::Module& module,
                                           uint32_t max_bound = grammar::kMaxIdBound);

// Whether a declaration is written even if nothing refers to it.
bool AlwaysSurvives(const ir::Module& module, ir::Id id);

}  // namespace spvfold::binary
