// Compound instructions as the scalar operations of Vulkan's formulas for them. That puts them on
// the batch kernels, and exposes each inner rounding to the test for sensitive inputs.
#pragma once

#include "verify/emitter.h"

namespace spvfold::verify {

// Nothing if the instruction is left whole. With `exact`, only formulas that give the evaluator's
// bits are used.
std::optional<Slots> Expand(Emitter& out, Op op, std::span<const Numbers> operands,
                            eval::Shape result, bool exact);

// Lower lanes take the lower bits.
Slots Bitcast(Emitter& out, const Numbers& from, eval::Shape to);

}  // namespace spvfold::verify
