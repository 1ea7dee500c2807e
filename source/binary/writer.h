#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/module.h"

namespace spvfold::binary {

// The live functions, and the globals that they or the module's interface need. None only past
// one of SPIR-V's limits: on an instruction's length, on nesting, or on ids, which may reach the
// greater of `max_bound` and the input's bound.
std::optional<std::vector<uint32_t>> Write(ir::Module& module,
                                           uint32_t max_bound = grammar::kMaxIdBound);

// Whether a declaration is written even if nothing refers to it.
bool AlwaysSurvives(const ir::Module& module, ir::Id id);

}  // namespace spvfold::binary
