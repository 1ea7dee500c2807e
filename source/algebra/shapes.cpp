#include "algebra/shapes.h"
#include "algebra/gate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "eval/format.h"
#include "ir/constants.h"
#include "support/limits.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Id;

constexpr Summand kOne{1};

void Add(Summands& sum, Summand a, Summand b, double scale = 1) {
  if (a.number == 0 || b.number == 0 || scale == 0) {
    sum.sparse = true;
    return;
  }
  const double coefficient = a.number * b.number * scale;
  sum.valid &= std::isnormal(coefficient);
  sum.terms[sum.count++] = {coefficient, a.x ? a.x : b.x, a.x ? b.x : Atom{}};
}

// As Add, for a multiplication that the instruction really does.
void Multiply(Summands& sum, Summand a, Summand b, double sign = 1) {
  const auto is_unit = [](Summand term) { return !term.x && std::abs(term.number) == 1; };
  sum.sparse |= is_unit(a) || is_unit(b) || (!a.x && !b.x);
  Add(sum, a, b, sign);
}

}  // namespace

Magnitudes Magnitudes::Of(eval::Shape shape, bool relaxed) {
  // SPIR-V 2.14: RelaxedPrecision promises magnitudes from 2^-14 to 2^14.
  if (relaxed && shape.width == 32) return {0x1p-14, 0x1p14};
  const eval::Format format = eval::IeeeFormat(shape.width);
  return {format.smallest_normal(), format.largest()};
}

double RoundTo(eval::Shape shape, double value) {
  if (shape.width == 32) return static_cast<float>(value);
  return eval::ToDouble(eval::FromDouble(value, shape.width), shape.width);
}

void Shapes::Analyze() {
  order_.clear();
  for (Id id = graph_.last(); id; id = graph_[id].previous) {
    if (graph_[id].role != Role::kOpaque && graph_[id].role != Role::kLanewise) {
      order_.push_back(id);
    }
  }
  std::reverse(order_.begin(), order_.end());
  // Until the rewriting starts, a carried phi's `slot` has the lanes that are known to change.
  for (const Id phi : graph_.carried_phis()) graph_[phi].slot = 0;
  for (int pass = 0;; ++pass) {
    hopeful_ = pass < kHopefulPasses;
    lanes_.resize(1);
    for (const Id id : order_) Describe(id);
    if (!Refute()) return;
    for (const Id id : order_) graph_[id].first_lane = 0;
  }
}

// Notes the lanes that some edge changes after all, and says whether there were any.
bool Shapes::Refute() {
  bool refuted = false;
  for (const Id phi : graph_.carried_phis()) {
    if (graph_[phi].first_lane == 0) continue;
    for (int lane = 0; lane < graph_.shape(phi).lanes(); ++lane) {
      const Summand hope = Lane(phi, lane);
      if (hope.x || JoinedLane(phi, lane) == hope) continue;
      graph_[phi].slot |= 1U << lane;
      refuted = true;
    }
  }
  return refuted;
}

void Shapes::Describe(Id id) {
  Vertex& vertex = graph_[id];
  const eval::Shape shape = graph_.shape(id);
  if (shape.kind != eval::Kind::kFloat) return;
  vertex.algebraic = IsAlgebraic(id);
  vertex.step = !vertex.algebraic && IsStep(id);
  vertex.algebraic |= vertex.step;
  // Whether the position has a phi or a select depends on what else the branch does.
  const bool phi = vertex.role == Role::kPhi && !graph_.apart() &&
                   (!vertex.carried || (hopeful_ && shape.rows > 1));
  if (!vertex.algebraic && !phi) return;

  vertex.product = vertex.scales = vertex.sparse = vertex.plain = false;
  const auto first = static_cast<uint32_t>(lanes_.size());
  bool known = false;
  for (int lane = 0; lane < shape.lanes(); ++lane) {
    const Summand itself{1, Atom::Of(id, lane)};
    Summand term = itself;
    if (vertex.carried) {
      const Summand initial = Lane(graph_.module().operand(id, 0), lane);
      if (!initial.x && (vertex.slot >> lane & 1) == 0) term = initial;
    } else if (phi) {
      term = JoinedLane(id, lane);
    } else {
      term = vertex.role == Role::kMove ? MovedLane(id, lane) : ComputedLane(id, lane);
    }
    known |= term != itself;
    lanes_.push_back(term);
  }
  vertex.first_lane = known ? first : 0;
  if (!known) lanes_.resize(first);
}

bool Shapes::HasConstantLanes(Id id) const {
  for (int lane = 0; lane < graph_.shape(id).lanes(); ++lane) {
    if (Lane(id, lane).x) return false;
  }
  return true;
}

bool Shapes::IsAlgebraic(Id id) const {
  if (graph_[id].role != Role::kArithmetic) return graph_[id].role == Role::kMove;
  const ir::Value inst = graph_.value(id);
  const ir::Permissions needs = rules::kEveryIdentity | (inst.is(OpFDiv) ? ir::kAllowRecip : 0);
  if (!Permits(graph_, id, needs, rules::PassRule::kLinearForm)) return false;
  switch (inst.op()) {
    case OpFDiv:
    case GlslReflect:
      return HasConstantLanes(inst[1]);
    case GlslFMix:
      // a + (b - a) * t reaches b only if the difference is exact.
      for (int lane = 0; lane < inst.shape().rows; ++lane) {
        const Summand a = Lane(inst[0], lane);
        const Summand b = Lane(inst[1], lane);
        const double rise = RoundTo(inst.shape(), b.number - a.number);
        const bool exact = !b.x && rise + a.number == b.number && b.number - rise == a.number &&
                           !inst.attributes().has(ir::Attributes::kRelaxed);
        if (Lane(inst[2], lane).x && (a.x || (a.number != 0 && !exact))) return false;
      }
      return true;
    case GlslFma:
      // A fused product of run-time values is how shaders recover a rounding error.
      return HasConstantLanes(inst[0]) || HasConstantLanes(inst[1]);
    default:
      return true;
  }
}

// It scales or shifts by a constant that is neither 0 nor changes nothing. The builder keeps the
// constant of a commutative instruction on the right.
bool Shapes::IsStep(Id id) const {
  const ir::Value inst = graph_.value(id);
  const bool shifts = inst.is(OpFAdd) || inst.is(OpFSub);
  const ir::Permissions needs = ir::kAllowReassoc | (inst.is(OpFDiv) ? ir::kAllowRecip : 0);
  if (graph_[id].role != Role::kArithmetic || !inst[1].constant() ||
      !(shifts || inst.is(OpFMul) || inst.is(OpFDiv) || inst.is(OpVectorTimesScalar)) ||
      !Permits(graph_, id, needs, rules::PassRule::kMergeConstants))
    return false;
  for (int lane = 0; lane < inst.shape().rows; ++lane) {
    const Summand constant = Lane(inst[1], lane % inst[1].shape().rows);
    if (!Lane(inst[0], lane).x || constant.x || constant.number == 0 ||
        (!shifts && std::abs(constant.number) == 1))
      return false;
  }
  return true;
}

// Infinities, NaNs and denormals take no part in algebra: they are atoms.
Summand Shapes::ConstantLane(Id id, int lane) const {
  const ir::Module& module = graph_.module();
  const eval::Shape shape = graph_.shape(id);
  Id part = id;
  if (shape.columns > 1) part = module.operand(part, lane / shape.rows);
  if (shape.rows > 1) part = module.operand(part, lane % shape.rows);
  const eval::Format format = eval::IeeeFormat(shape.width);
  const uint64_t bits = ScalarBits(module, part);
  const uint64_t exponent = bits & format.exponent_mask();
  const bool ordinary =
      (exponent != 0 && exponent != format.exponent_mask()) || (bits & ~format.sign_bit()) == 0;
  return ordinary ? Summand{eval::Decode(bits, format)} : Summand{1, Atom::Of(id, lane)};
}

Summand Shapes::MovedLane(Id id, int lane) const {
  const OperandLane source = graph_.Source(id, lane);
  return source.node ? Lane(source.node, source.index) : Summand{1, Atom::Of(id, lane)};
}

// A value that arrives on every edge dominates the phi.
Summand Shapes::JoinedLane(Id phi, int lane) const {
  const Summand first = Lane(graph_.module().operand(phi, 0), lane);
  for (const uint32_t operand : graph_.module().operand_words(phi)) {
    const Summand other = Lane({operand}, lane);
    if (other != first || std::signbit(other.number) != std::signbit(first.number)) {
      return {1, Atom::Of(phi, lane)};
    }
  }
  const bool stays = !first.x || graph_[first.x.node()].loop == graph_[phi].loop;
  return stays ? first : Summand{1, Atom::Of(phi, lane)};
}

Summand Shapes::ComputedLane(Id id, int lane) {
  const Summand itself{1, Atom::Of(id, lane)};
  const Summands sum = Expand(id, lane);
  if (!sum.valid) return itself;
  Vertex& vertex = graph_[id];
  vertex.sparse |= sum.sparse;
  JudgeSum(graph_, id, sum);
  Summand total;
  int variables = 0;
  for (const Summand& term : sum.span()) {
    variables += term.x ? 1 : 0;
    total.number += term.number;
    vertex.scales |= term.x && std::abs(term.number) != 1;
    if (!term.y) continue;
    vertex.product = graph_[term.x.node()].factor = graph_[term.y.node()].factor = true;
  }
  if (variables != 0) {
    const bool moved = sum.count == 1 && !sum.terms[0].y && std::abs(total.number) == 1;
    return moved ? sum.terms[0] : itself;
  }
  // Rounded as the instruction would, since adding a large constant is how shaders round.
  const eval::Shape shape = graph_.shape(id);
  if (total.number == 0) return {};
  if (!Magnitudes::Of(shape, false).Hold(total.number)) return itself;
  return {RoundTo(shape, total.number)};
}

Summands Shapes::Expand(Id id, int lane) const {
  const ir::Value inst = graph_.value(id);
  const Id operands[] = {inst[0], inst[1], inst[2]};
  const auto at = [&](int operand, int index) { return Lane(operands[operand], index); };
  Summands sum;
  switch (inst.op()) {
    case OpFNegate:
      Add(sum, at(0, lane), kOne, -1);
      break;
    case GlslRadians:
      Add(sum, at(0, lane), kOne, std::numbers::pi / 180);
      break;
    case GlslDegrees:
      Add(sum, at(0, lane), kOne, 180 / std::numbers::pi);
      break;
    case OpFAdd:
    case OpFSub:
      Add(sum, at(0, lane), kOne);
      Add(sum, at(1, lane), kOne, inst.is(OpFAdd) ? 1 : -1);
      break;
    case OpFMul:
      Multiply(sum, at(0, lane), at(1, lane));
      break;
    case OpFDiv:
      sum.valid = at(1, lane).number != 0;
      if (sum.valid) Multiply(sum, at(0, lane), {1 / at(1, lane).number});
      break;
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
      Multiply(sum, at(0, lane), at(1, 0));
      break;
    case GlslFma:
      Multiply(sum, at(0, lane), at(1, lane));
      Add(sum, at(2, lane), kOne);
      break;
    case GlslFMix:
      if (const Summand weight = at(2, lane); weight.x) {
        Add(sum, at(0, lane), kOne);
        Add(sum, at(0, lane), weight, -1);
      } else {
        Multiply(sum, at(0, lane), {1 - weight.number});
      }
      Multiply(sum, at(1, lane), at(2, lane));
      break;
    case GlslCross:
      Multiply(sum, at(0, (lane + 1) % 3), at(1, (lane + 2) % 3));
      Multiply(sum, at(0, (lane + 2) % 3), at(1, (lane + 1) % 3), -1);
      break;
    case GlslReflect:
      Add(sum, at(0, lane), kOne);
      for (int k = 0; k < graph_.shape(id).rows; ++k) {
        Add(sum, at(0, k), at(1, k), -2 * at(1, lane).number);
      }
      break;
    case OpOuterProduct: {
      const int rows = graph_.shape(id).rows;
      Multiply(sum, at(0, lane % rows), at(1, lane / rows));
      break;
    }
    default: {
      // A vector is a row on the left of a product, and a column on the right.
      const int rows = inst.is(OpVectorTimesMatrix) ? 1 : graph_.shape(id).rows;
      const int inner = graph_.shape(operands[1]).rows;
      const int row = lane % rows;
      const int column = lane / rows;
      for (int k = 0; k < inner; ++k)
        Multiply(sum, at(0, k * rows + row), at(1, column * inner + k));
    }
  }
  return sum;
}

}  // namespace spvfold::algebra
