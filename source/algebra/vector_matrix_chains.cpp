#include "algebra/vector_matrix_chains.h"
#include "algebra/gate.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "algebra/demand.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Id;
using ir::Value;

class Orderer {
 public:
  explicit Orderer(Graph& graph) : graph_(graph), builder_(graph.builder()) {}

  void Run() {
    // New products stand before the one that they replace, so they are ordered in their turn.
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      const Value inst = graph_.value(id);
      if (graph_[id].role != Role::kArithmetic || graph_.IsDead(id)) continue;
      if (!IsApplication(inst) && !inst.is(OpMatrixTimesMatrix)) continue;
      if (!Permits(graph_, id, rules::kRegrouping, rules::PassRule::kProductOrder)) continue;
      anchor_ = id;
      builder_.Replacing(id, rules::kRegrouping);
      if (const Id value = IsApplication(inst) ? Apply(inst) : OneTranspose(inst)) {
        builder_.Note(rules::PassRule::kProductOrder, id);
        graph_.Replace(id, value);
      }
    }
    if (graph_.changed()) ShareApplications();
  }

 private:
  static bool IsApplication(Value inst) {
    return inst.is(OpMatrixTimesVector) || inst.is(OpVectorTimesMatrix);
  }

  // It dies with its user, and is not computed outside its user's loop.
  bool IsExclusive(Value operand) const {
    const Vertex& vertex = graph_[operand];
    return vertex.role != Role::kOpaque && vertex.uses == 1 &&
           vertex.loop == graph_[anchor_].loop && vertex.position < graph_[anchor_].position;
  }

  Id Make(Op op, Id type, Id a, Id b) { return graph_.Insert(anchor_, op, type, {a, b}); }

  // matrix * vector, or vector * matrix for a row.
  Id Product(Value matrix, Id vector, bool row) {
    ir::Module& module = graph_.module();
    const eval::Shape shape = matrix.shape();
    const Id type =
        VectorType(module, ScalarType(module, matrix.type_id()), row ? shape.columns : shape.rows);
    return row ? Make(OpVectorTimesMatrix, type, vector, matrix)
               : Make(OpMatrixTimesVector, type, matrix, vector);
  }

  // Each case takes no more operations, for every shape of matrix.
  Id Apply(Value inst) {
    const bool row = inst.is(OpVectorTimesMatrix);
    const Value matrix = inst[row ? 1 : 0];
    const Value vector = inst[row ? 0 : 1];
    if (!IsExclusive(matrix) || graph_.IsFree(matrix)) return {};
    if (matrix.is(OpTranspose)) return Product(matrix[0], vector, !row);
    if (graph_[matrix].role != Role::kArithmetic || !builder_.Absorb(matrix)) return {};
    const Value near = matrix[row ? 0 : 1];
    const Value far = matrix[row ? 1 : 0];
    if (matrix.is(OpMatrixTimesMatrix)) return Product(far, Product(near, vector, row), row);
    if (matrix.is(OpOuterProduct)) {
      const Id dot = Make(OpDot, vector.type().element, near, vector);
      return Make(OpVectorTimesScalar, inst.type_id(), far, dot);
    }
    // A narrow type may have room for the product only once it is scaled, so the scale comes first.
    return Product(matrix[0], Make(OpVectorTimesScalar, vector.type_id(), vector, matrix[1]), row);
  }

  // transpose(A) * transpose(B) is transpose(B * A).
  Id OneTranspose(Value inst) {
    for (const Value operand : {inst[0], inst[1]}) {
      if (!operand.is(OpTranspose) || !IsExclusive(operand)) return {};
    }
    const Value a = inst[0][0];
    const Value b = inst[1][0];
    if (!graph_.MayUseMatrix(b.shape().rows, a.shape().columns)) return {};
    const Id type = MatrixType(graph_.module(), b.type().element, a.shape().columns);
    const Id product = Make(OpMatrixTimesMatrix, type, b, a);
    return graph_.Insert(anchor_, OpTranspose, inst.type_id(), {product});
  }

  Id SkipCopies(Id id) const {
    while (graph_[id].settled) id = graph_.module().operand(id, 0);
    return id;
  }

  // P * V * M * p and M * p now both have M * p, and must be one before unread lanes are dropped.
  void ShareApplications() {
    std::vector<Id> products;
    for (Id id = graph_.last(); id; id = graph_[id].previous) {
      if (graph_[id].role == Role::kArithmetic && !graph_.IsDead(id) &&
          IsApplication(graph_.value(id))) {
        products.push_back(id);
      }
    }
    std::reverse(products.begin(), products.end());
    const ir::Module& module = graph_.module();
    ir::ValueTable seen;
    for (const Id id : products) {
      for (const uint32_t i : {0, 1}) graph_.SetOperand(id, i, SkipCopies(module.operand(id, i)));
      const auto equal = [&](Id other) {
        return graph_[other].block == graph_[id].block && module.SameContent(id, other) &&
               module[other].attributes == module[id].attributes;
      };
      const Id twin = seen.FindOrAdd(ir::MixHash(module.Hash(id), graph_[id].block), equal, id);
      if (twin != id) graph_.Replace(id, twin);
    }
  }

  Graph& graph_;
  rules::Builder& builder_;
  Id anchor_;
};

// One column of A * B is A times that column of B.
bool KeepReadColumns(Graph& graph) {
  ir::Module& module = graph.module();
  rules::Builder& builder = graph.builder();
  SolveDemand(graph);
  bool changed = false;
  for (Id id = graph.last(); id; id = graph[id].previous) {
    const Value product = graph.value(id);
    const LaneMask read = graph[id].demanded;
    if (!product.is(OpMatrixTimesMatrix) || graph[id].role != Role::kArithmetic || read == 0 ||
        graph.IsFree(id))
      continue;
    const int rows = product.shape().rows;
    const auto column = static_cast<uint32_t>(std::countr_zero(read) / rows);
    if (read >> (column + 1) * rows != 0) continue;
    builder.Replacing(id);
    builder.Note(rules::PassRule::kProductOrder, id);
    const Id right = product[1];
    const Id type = product.type().element;
    const Id vector = graph.Insert(id, OpCompositeExtract, module.type_of(right).element,
                                   {&right, 1}, {&column, 1});
    std::vector<Id> columns(product.shape().columns, NullConstant(module, type));
    columns[column] = graph.Insert(id, OpMatrixTimesVector, type, {product[0], vector});
    graph.Replace(id, graph.Insert(id, OpCompositeConstruct, product.type_id(), columns));
    changed = true;
  }
  ResetDemand(graph);
  return changed;
}

}  // namespace

void OrderProducts(Graph& graph) {
  if (!graph.builder().Enabled(rules::PassRule::kProductOrder)) return;
  const bool narrowed = graph.multiplies_matrices() && KeepReadColumns(graph);
  if (narrowed || graph.has_matrix_product()) Orderer(graph).Run();
}

}  // namespace spvfold::algebra
