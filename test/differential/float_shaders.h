// Random shaders of nothing but float arithmetic, as lighting and camera code has it: partial
// writes of vectors, swizzles, normalize, matrices and uniforms. They work the algebra, the
// preshader and linking hard.
#pragma once

#include <cstdint>
#include <string>

namespace spvfold::test {

// The two stages of one pipeline.
struct FloatShaders {
  std::string vertex;
  std::string fragment;
};

// With one seed, the position is the same expression whatever `other_uses` is. That seeds the
// vertex shader's other outputs, which share the position's parts; with 0 it has none.
FloatShaders GenerateFloatShaders(uint64_t seed, uint64_t other_uses = 1);

}  // namespace spvfold::test
