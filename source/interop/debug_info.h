// What the stock passes that strip cannot do: they free debug instructions that they then read, and
// without SPV_KHR_non_semantic_info, which SPIR-V 1.6 does not ask for, --strip-debug deletes the
// strings of DebugPrintf.
#pragma once

#include <cstdint>
#include <vector>

#include "spirv-tools/libspirv.hpp"

namespace spvfold::interop {

enum class DebugSets { kAll, kNonSemantic };

// Removes the extended sets of debug information, with whatever only describes their instructions.
// SPV_KHR_non_semantic_info is then declared if and only if another non-semantic set remains.
// A module that cannot be parsed is left for the stock pass to refuse.
void RemoveDebugInfo(DebugSets sets, spv_target_env env, std::vector<uint32_t>& words);

}  // namespace spvfold::interop
