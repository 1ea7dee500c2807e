#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Merges a chain of scales, or of offsets, that ends at this arithmetic. It needs only
// AllowReassoc, and so serves the instructions that permit too little to have forms.
void MergeConstants(Graph& graph, ir::Id id);

}  // namespace spvfold::algebra
