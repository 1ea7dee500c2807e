// Vector times matrix and matrix times vector, with an operand known only at run time. No rule
// changes a rounding, so they hold where numerical care keeps the algebra out.
// Constant products are in eval/vector_matrix_ops.cpp, chains in algebra/vector_matrix_chains.cpp.

#include <array>

#include "ir/constants.h"
#include "rules/lanes.h"
#include "rules/notation.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using namespace notation;

bool NotInvariant(const Match& m) {
  return !m[w].attributes().has(ir::Attributes::kFeedsInvariant);
}

using Selection = std::array<int, eval::kMaxLanes>;
constexpr int kNoLane = -1;

// For each row of a constant matrix, or each column, where its only 1 is. Nothing if another entry
// is not 0.
std::optional<Selection> SelectionOf(ir::Value constant, bool by_rows) {
  eval::Value matrix;
  if (!ReadConstant(constant.module(), constant, matrix)) return std::nullopt;
  Selection selection;
  selection.fill(kNoLane);
  for (int i = 0; i < matrix.shape.lanes(); ++i) {
    const double entry = eval::ToDouble(matrix.lanes[i], matrix.shape.width);
    if (entry == 0) continue;
    const int row = i % matrix.shape.rows;
    const int column = i / matrix.shape.rows;
    int& selected = selection[by_rows ? row : column];
    if (entry != 1 || selected != kNoLane) return std::nullopt;
    selected = by_rows ? column : row;
  }
  return selection;
}

ir::Id TimesSelection(Builder& b, const Match& m) {
  const auto selection = SelectionOf(m[c], m.is(Op::OpMatrixTimesVector));
  if (!selection || !AtRunTime(m)) return {};
  const size_t size = m.shape().rows;
  std::array<Lane, eval::kMaxLanes> lanes;
  for (size_t i = 0; i < size; ++i) {
    const int lane = (*selection)[i];
    lanes[i] = lane == kNoLane ? Lane{b.Float(m[x].type().element, 0)} : TraceLane(b, m[x], lane);
  }
  return Gather(b, m.type_id(), std::span(lanes).first(size), m.id());
}

bool TimesIdentity(const Match& m) {
  const auto selection = SelectionOf(m[c], false);
  if (!selection || !AtRunTime(m) || m[x].type_id() != m.type_id()) return false;
  for (int i = 0; i < m[c].shape().columns; ++i) {
    if ((*selection)[i] != i) return false;
  }
  return true;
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
    Rewrite("matrix-selects-lanes",
            "A product with the identity, or a matrix that only picks lanes, is those lanes.",
            ir::kFiniteUnsigned | ir::kNoFlush, MatrixTimesVector(c, x), TimesSelection),
    Also(VectorTimesMatrix(x, c), TimesSelection),
    Also(Is(OpMatrixTimesMatrix)(x, c), x).When(TimesIdentity),
    Also(Is(OpMatrixTimesMatrix)(c, x), x).When(TimesIdentity),
};
// clang-format on

}  // namespace

std::span<const Statement> VectorMatrixRules() { return kVectorMatrixRules; }

}  // namespace spvfold::rules
