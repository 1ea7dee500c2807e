// Rewrites that pay only if a preshader then takes the uniform arithmetic.
#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Spells out the instructions that hide such arithmetic, as x / u hides 1 / u.
void ExposeUniformParts(Graph& graph);

// Where a value is linear in lanes that vary, gives each of those one uniform coefficient. So a
// chain of matrices becomes one, and a rotation by a uniform quaternion a mat3. Each coefficient
// that must be computed uses up a word of `room`.
void CollapseUniformForms(Graph& graph, int64_t& room);

}  // namespace spvfold::algebra
