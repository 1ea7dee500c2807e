#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Rewrites sums of products of run-time floats where a scalar GPU then does less: scalars are
// multiplied before vectors, common factors come out, and chains start so that each product fuses.
// Says whether it has changed anything.
bool Regroup(Graph& graph);

// a * b + a * c is a * (b + c), and -(a * 5) is a * -5, if nothing else uses the products.
void FactorIntegers(Graph& graph);

}  // namespace spvfold::algebra
