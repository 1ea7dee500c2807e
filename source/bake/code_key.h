#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace spvfold::bake {

// Equal for two modules only if either can stand for the other. It leaves out what depends on how a
// value came about: the ids, the order of constants and types, and the names of baked constants.
std::vector<uint32_t> CodeKey(std::span<const uint32_t> words);

}  // namespace spvfold::bake
