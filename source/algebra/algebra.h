// Matrix and quaternion algebra on values that are only partly known. See docs/algebra.md.
#pragma once

#include <span>

#include "ir/float_controls.h"
#include "rules/builder.h"

namespace spvfold::algebra {

// Rewrites swept functions in place, and says whether it changed any. Tidying and a sweep must
// remove the copies and dead code that it leaves. `controls` are those of Module::functions.
bool Simplify(rules::Builder& builder, std::span<const ir::FloatControls> controls);

// For each load in the module's live functions, a bit for each lane that is read.
ir::SideTable<uint32_t> ReadLanesOfLoads(rules::Builder& builder,
                                         std::span<const ir::FloatControls> controls);

// Brings uniform factors and terms together, for a preshader to take. Says whether it changed any.
bool GatherUniforms(rules::Builder& builder, std::span<const ir::FloatControls> controls);

}  // namespace spvfold::algebra
