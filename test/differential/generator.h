// Random valid shaders that always end and have no undefined behaviour.
#pragma once

#include <cstdint>
#include <string>

#include "support/spirv.h"

namespace spvfold::test {

struct ShaderRecipe {
  uint64_t seed = 0;
  Stage stage = Stage::kCompute;
  // Every float is a small whole number, so results are the same in any order and on any device.
  bool whole_floats = false;
  // A compute shader reaches its integers through buffer references, in a block at binding 3.
  bool references = false;

  // Most inputs come from a uniform block at binding 4, so that a preshader has work.
  bool uniforms = false;

  // Many branches depend on the specialization constants kSpecial, kFirst and kSecond.
  bool switches = false;
  // It is the vertex or fragment shader of float_shaders.h, and none of the above shapes it.
  bool only_floats = false;
};

// Binding 0 holds kGeneratedWords input integers for each invocation. A compute shader has
// workgroups of one, and updates as many integers in binding 1 and floats in binding 2. A fragment
// shader draws a digest of those in one row of pixels. Other stages give a digest as their outputs
// and in their calls. There is one int push constant.
inline constexpr uint32_t kGeneratedWords = 16;

std::string GenerateShader(const ShaderRecipe& recipe);

}  // namespace spvfold::test
