#include "algebra/gate.h"

#include <cmath>

#include "ir/traits.h"

namespace spvfold::algebra {
namespace {

constexpr double kLargeOffset = 16;
// A smaller constant is taken for an epsilon, which must be added where it is written.
constexpr double kEpsilon = 0x1p-8;
// The share of an offset that rounding may take when it is merged.
constexpr double kMergeError = 0x1p-11;

bool IsPowerOfTwo(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5;
}

// Two steps with constants, or a product of matrices on a vector: what a reader expects to fold.
bool LooksRewritable(const Graph& graph, ir::Value inst) {
  for (const ir::Value inner : {inst[0], inst[1]}) {
    if (graph[inner].role != Role::kArithmetic || graph[inner].uses != 1) continue;
    if (inner.is(Op::OpMatrixTimesMatrix) && inst.shape().columns == 1) return true;
    const bool merges =
        ir::HasTrait(inst.op(), ir::kProduct) || !ir::HasTrait(inner.op(), ir::kProduct);
    if (merges && (inst[0].constant() || inst[1].constant()) &&
        (inner[0].constant() || inner[1].constant()))
      return true;
  }
  return false;
}

// Anything but a sum of products that exists only for its user.
bool IsPlain(const Graph& graph, ir::Id id) {
  const Vertex& vertex = graph[id];
  if (vertex.uses != 1 || vertex.role != Role::kArithmetic || graph.IsFree(id)) return true;
  return vertex.algebraic ? vertex.plain : graph.module()[id].op != Op::OpFDiv;
}

}  // namespace

bool Permits(const Graph& graph, ir::Id id, ir::Permissions needs, rules::PassRule rule) {
  rules::Builder& builder = graph.builder();
  if ((needs & ~builder.PermissionsByModule(id)) != 0) return false;
  if ((needs & builder.Withheld(id)) == 0) return true;
  // The position has had its turn, unless it came through a loop.
  const bool done = graph.module()[id].attributes.feeds == ir::Feeds::kPosition;
  if (builder.settings().log != nullptr && !done && LooksRewritable(graph, graph.value(id)))
    builder.Note(rule, id, rules::Event::Kind::kSensitive);
  return false;
}

void JudgeSum(Graph& graph, ir::Id id, const Summands& sum) {
  bool plain = false;
  for (const Summand& term : sum.span())
    plain |= term.x && !term.y && std::abs(term.number) == 1 && IsPlain(graph, term.x.node());
  graph[id].plain |= plain;

  const Op op = graph.module()[id].op;
  if ((op != Op::OpFAdd && op != Op::OpFSub) || sum.count != 2) return;
  const Summand& a = sum.terms[0];
  const Summand& b = sum.terms[1];
  if (!a.x || !b.x) {
    graph[id].sealed |= (a.x || b.x) && std::abs((a.x ? b : a).number) < kEpsilon;
  } else if (plain && a.number != b.number) {
    graph[id].sealed = graph[a.x.node()].held = graph[b.x.node()].held = true;
  }
}

bool IsMovableOffset(double offset, double largest) {
  return std::abs(offset) <= kLargeOffset * std::max(largest, 1.0);
}

bool MayDistribute(const Graph& graph, std::span<const Term> terms, Coefficient offset,
                   Coefficient scale, Atom factor, bool alone) {
  const bool shifted = offset.number != 0;
  // Infinities of both signs would meet.
  if (graph[factor.node()].unbounded && terms.size() + (shifted ? 1 : 0) > 1) return false;
  if (terms.size() != 1 || !shifted) return true;
  // x - c is 0 at c, and so must the result be, whether or not the device fuses.
  return alone &&
         ((scale.uniform == 0 && IsPowerOfTwo(scale.number)) ||
          (terms[0].uniform == offset.uniform && IsPowerOfTwo(offset.number / terms[0].number)));
}

bool MayMergeOffsets(Coefficient a, Coefficient b, int width) {
  if (a.number == 0 || b.number == 0 || a.uniform != 0 || b.uniform != 0) return true;
  const double sum = a.number + b.number;
  const double rounded = eval::ToDouble(eval::FromDouble(sum, width), width);
  const double smaller = std::min(std::abs(a.number), std::abs(b.number));
  // In double precision the sum itself may have lost it.
  return smaller >= 0x1p-40 * std::abs(sum) && std::abs(rounded - sum) <= kMergeError * smaller;
}

}  // namespace spvfold::algebra
