// Vector times matrix and matrix times vector, with a matrix known only at run time. Each rule
// keeps every bit: the same products are added in the same order.
// Constant products are in eval/vector_matrix_ops.cpp, chains in algebra/vector_matrix_chains.cpp.

#include "rules/notation.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using namespace notation;

bool NotInvariant(const Match& m) {
  return !m[w].attributes().has(ir::Attributes::kFeedsInvariant);
}

constexpr Pattern kTransposedX = Named(w, Transpose(x));

// clang-format off
constexpr Statement kVectorMatrixRules[] = {
    Rewrite("algebra-transposed-product",
            "transpose(M) * v is v * M, and v * transpose(M) is M * v.", kExact,
            MatrixTimesVector(kTransposedX, y), VectorTimesMatrix(y, x)).When(NotInvariant),
    Also(VectorTimesMatrix(y, kTransposedX), MatrixTimesVector(x, y)).When(NotInvariant),
    Rewrite("algebra-transpose-twice", "transpose(transpose(M)) is M.", kExact,
            Transpose(kTransposedX), x).When(NotInvariant),
};
// clang-format on

}  // namespace

std::span<const Statement> VectorMatrixRules() { return kVectorMatrixRules; }

}  // namespace spvfold::rules
