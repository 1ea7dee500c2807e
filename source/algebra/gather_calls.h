#pragma once

#include "algebra/graph.h"

namespace spvfold::algebra {

// vec3(sin(a), sin(b), sin(c)) becomes sin(vec3(a, b, c)), which keeps every bit and gives the
// arguments a vector to be rewritten as. Lists the new nodes in `made`, or says that there are
// none.
bool GatherCalls(Graph& graph, ir::Id construct, std::vector<ir::Id>& made);

}  // namespace spvfold::algebra
