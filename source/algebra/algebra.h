// Matrix and quaternion algebra on values that are only partly known. See docs/algebra.md.
#pragma once

#include "rules/builder.h"

namespace spvfold::algebra {

enum class Part {
  kPosition,  // Its own copy. See passes/position.h.
  kRest,      // What does not feed the position.
  kAll,
};

// These two rewrite swept functions in place, and leave copies and dead code.
// With `frees_uniforms`, uniform arithmetic is taken to cost nothing.
void Simplify(rules::Builder& builder, Part part, bool frees_uniforms);
// Brings uniform factors and terms together, for a preshader of `room` words to take.
void GatherUniforms(rules::Builder& builder, Part part, int64_t room);

// For each load in the module's live functions, a bit for each lane that is read.
ir::SideTable<uint32_t> ReadLanesOfLoads(rules::Builder& builder);

}  // namespace spvfold::algebra
