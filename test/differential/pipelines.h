// Random pipelines, before and after linking.
#pragma once

#include <string>

#include "support/spirv.h"

namespace spvfold::test {

// Returns what went wrong, with the sources, or nothing. On Vulkan the pipeline is a vertex and a
// fragment shader; otherwise it may have any stages. `saved` gains the words that linking saved.
std::string CheckPipeline(uint64_t seed, bool on_vulkan, int64_t* saved = nullptr);

// The same for the stages of float_shaders.h.
std::string CheckFloatPipeline(uint64_t seed);

}  // namespace spvfold::test
