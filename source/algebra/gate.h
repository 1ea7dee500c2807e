// What the algebra may take apart. All of its numerical care is here; docs/algebra.md has the
// promises that it keeps.
#pragma once

#include <span>

#include "algebra/graph.h"
#include "algebra/polynomial.h"
#include "algebra/shapes.h"

namespace spvfold::algebra {

// Whether the module, and all that the instruction feeds, permit the rule.
bool Permits(const Graph& graph, ir::Id id, ir::Permissions needs, rules::PassRule rule);

// Sets Vertex::plain and Vertex::sealed from one lane's terms, and seals the operands of a
// difference: those of (a + b) - a must be the very values that their other users get.
void JudgeSum(Graph& graph, ir::Id id, const Summands& sum);

// Whether a constant may change its place in a sum whose largest coefficient is given. A large one
// may be there to round.
bool IsMovableOffset(double offset, double largest = 1);

// Whether a polynomial may be multiplied out by `scale`, which `factor` computes if it is uniform.
// With `alone`, nothing but constants is added to the product.
bool MayDistribute(const Graph& graph, std::span<const Term> terms, Coefficient offset,
                   Coefficient scale, Atom factor, bool alone);

// Whether neither offset is lost in their sum, where a float has so many bits.
bool MayMergeOffsets(Coefficient a, Coefficient b, int width);

}  // namespace spvfold::algebra
