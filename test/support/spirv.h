// Making and checking modules in tests. A failure throws std::runtime_error with the tool's
// message.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spvfold::test {

using Words = std::vector<uint32_t>;

// `env` is spelled as for spirv-opt's --target-env. It decides the version in the header.
Words Assemble(std::string_view text, const char* env = "spv1.3");

// A binary file in the host's byte order.
Words ReadModule(const std::string& path);

// With friendly names and without the header.
std::string Disassemble(std::span<const uint32_t> words);

// Empty for a valid module, else the validator's message.
std::string Validate(std::span<const uint32_t> words, const char* env = "spv1.6");

// The result of spirv-opt with these flags.
Words SpirvOpt(std::span<const uint32_t> words, const std::vector<std::string>& flags = {"-O"});

// In glslang's order. From kRayGeneration on, the module is SPIR-V 1.4.
enum class Stage {
  kVertex,
  kTessellationControl,
  kTessellationEvaluation,
  kGeometry,
  kFragment,
  kCompute,
  kRayGeneration,
  kIntersection,
  kAnyHit,
  kClosestHit,
  kMiss,
  kCallable,
  kTask,
  kMesh
};

// Unoptimized SPIR-V 1.3 for Vulkan 1.1.
// With `debug`, it has full debug information, as from glslang -gV.
Words CompileGlsl(std::string_view source, Stage stage = Stage::kCompute, bool debug = false);
// Debian 12's glslang crashes on many generated shaders when it writes debug information.
bool DebugBuildsMayCrash();

}  // namespace spvfold::test
