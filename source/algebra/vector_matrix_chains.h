#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// Applies the factors of a matrix to a vector one by one, where nothing else needs the matrix.
void OrderProducts(Graph& graph);

}  // namespace spvfold::algebra
