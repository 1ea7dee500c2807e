#include "algebra/merge_constants.h"

#include <array>
#include <cmath>
#include <optional>

#include "algebra/shapes.h"
#include "ir/constants.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using ir::Id;
using ir::Value;
using Numbers = std::array<double, kMaxRows>;

// What one instruction multiplies its first operand by, or adds to it. The builder keeps the
// constant of a commutative instruction on the right.
std::optional<Numbers> StepOf(const Graph& graph, Value inst, bool scales) {
  const bool fits = scales ? inst.is(OpFMul) || inst.is(OpVectorTimesScalar) || inst.is(OpFDiv)
                           : inst.is(OpFAdd) || inst.is(OpFSub);
  if (!fits || graph[inst].role != Role::kArithmetic || !inst[1].constant()) return std::nullopt;
  const ir::Permissions needs = ir::kAllowReassoc | (inst.is(OpFDiv) ? ir::kAllowRecip : 0);
  eval::Value constant;
  if ((needs & ~graph.builder().PermissionsOf(inst)) != 0 ||
      !ReadConstant(graph.module(), inst[1], constant)) {
    return std::nullopt;
  }
  Numbers numbers{};
  for (int i = 0; i < inst.shape().rows; ++i) {
    const double c = eval::ToDouble(constant.lanes[i % constant.shape.rows], constant.shape.width);
    if (scales ? !std::isnormal(c) : !(std::abs(c) <= kSmallOffset)) return std::nullopt;
    numbers[i] = inst.is(OpFDiv) ? 1 / c : inst.is(OpFSub) ? -c : c;
  }
  return numbers;
}

std::optional<Numbers> Merge(Value inst, Numbers outer, const Numbers& inner, bool scales) {
  const Magnitudes magnitudes =
      Magnitudes::Of(inst.shape(), inst.attributes().has(ir::Attributes::kRelaxed));
  for (int i = 0; i < inst.shape().rows; ++i) {
    outer[i] = scales ? outer[i] * inner[i] : outer[i] + inner[i];
    if (!magnitudes.Hold(outer[i]) && (scales || outer[i] != 0)) return std::nullopt;
  }
  return outer;
}

}  // namespace

void MergeConstants(Graph& graph, Id id) {
  rules::Builder& builder = graph.builder();
  const Value inst = graph.value(id);
  const bool scales = !inst.is(OpFAdd) && !inst.is(OpFSub);
  std::optional<Numbers> total = StepOf(graph, inst, scales);
  if (!total || !builder.Enabled(rules::PassRule::kMergeConstants)) return;
  builder.Replacing(id, ir::kAllowReassoc);
  Value base = inst[0];
  for (; graph[base].uses == 1 && base != inst; base = base[0]) {
    const std::optional<Numbers> step = StepOf(graph, base, scales);
    const std::optional<Numbers> merged = step ? Merge(inst, *total, *step, scales) : std::nullopt;
    if (!merged || !builder.Absorb(base)) break;
    total = merged;
  }
  if (base == inst[0] || base == inst) return;

  const Id constant = FloatConstant(graph.module(), inst.type_id(), *total);
  const Id merged = graph.Insert(id, scales ? OpFMul : OpFAdd, inst.type_id(), {base, constant});
  graph[merged].settled = true;
  builder.Note(rules::PassRule::kMergeConstants, id);
  graph.Replace(id, merged);
}

}  // namespace spvfold::algebra
