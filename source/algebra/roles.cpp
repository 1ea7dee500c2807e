#include "algebra/roles.h"

#include <algorithm>

#include "eval/evaluate.h"
#include "grammar/families.h"
#include "ir/traits.h"

namespace spvfold::algebra {
namespace {

using enum Op;
using eval::Shape;
using ir::Value;

template <typename Test>
bool AllOperands(Value inst, Test test) {
  const ir::Module& module = inst.module();
  const std::span<const uint32_t> operands = module.operand_words(inst);
  return !operands.empty() && std::all_of(operands.begin(), operands.end(), [&](uint32_t operand) {
    const ir::Type& type = module.type_of({operand});
    return IsTracked(type) && test(type.shape);
  });
}

bool IsVector(Shape shape) { return shape.rows > 1 && shape.columns == 1; }

Shape Resized(Shape shape, uint8_t rows, uint8_t columns = 1) {
  return {shape.kind, shape.width, rows, columns};
}

// Whether the literals of an extract or insert lead from `whole` to `part`.
bool IsPath(Value inst, Shape whole, Shape part) {
  for (uint32_t i = 0; i < inst.literal_count(); ++i) {
    const bool matrix = whole.columns > 1;
    if (whole.lanes() == 1 || inst.literal(i) >= (matrix ? whole.columns : whole.rows))
      return false;
    whole = Resized(whole, matrix ? whole.rows : 1);
  }
  return whole == part && inst.literal_count() != 0;
}

bool IsConstruct(Value inst, Shape result) {
  int lanes = 0;
  const bool fit = AllOperands(inst, [&](Shape part) {
    lanes += part.lanes();
    return part.columns == 1 && (result.columns == 1 || part.rows == result.rows);
  });
  return fit && lanes == result.lanes() && lanes > 1;
}

bool IsMove(Value inst, Shape result) {
  const Shape a = inst[0].shape();
  switch (inst.op()) {
    case OpCompositeConstruct:
      return IsConstruct(inst, result);
    case OpCompositeConstructReplicateEXT:
      return inst.size() == 1 && a.lanes() == 1 && IsVector(result);
    case OpCompositeExtract:
      return inst.size() == 1 && IsPath(inst, a, result);
    case OpCompositeInsert:
      return inst.size() == 2 && inst[1].shape() == result && IsPath(inst, result, a);
    case OpVectorShuffle:
      return inst.size() == 2 && IsVector(a) && IsVector(inst[1].shape()) && IsVector(result) &&
             inst.literal_count() == result.rows;
    case OpTranspose:
      return inst.size() == 1 && a.columns > 1 && result == Resized(a, a.columns, a.rows);
    default:
      return inst.size() == 1 && a == result;
  }
}

bool IsSumOfProducts(Value inst, Shape result) {
  const Shape a = inst[0].shape();
  const Shape b = inst[1].shape();
  const auto alike = [&](uint32_t count) {
    return inst.size() == count && result.columns == 1 && a == result &&
           (count < 2 || b == result) && (count < 3 || inst[2].shape() == result);
  };
  const bool binary = inst.size() == 2;
  switch (inst.op()) {
    case OpFNegate:
    case GlslRadians:
    case GlslDegrees:
      return alike(1);
    case GlslFma:
    case GlslFMix:
      return alike(3);
    case GlslCross:
      return alike(2) && result.rows == 3;
    case OpVectorTimesScalar:
      return binary && a == result && IsVector(a) && b.lanes() == 1;
    case OpMatrixTimesScalar:
      return binary && a == result && a.columns > 1 && b.lanes() == 1;
    case OpDot:
      return binary && a == b && IsVector(a) && result.lanes() == 1;
    case OpOuterProduct:
      return binary && IsVector(a) && IsVector(b) && result == Resized(a, a.rows, b.rows);
    case OpVectorTimesMatrix:
      return binary && IsVector(a) && IsVector(result) && b == Resized(a, a.rows, result.rows);
    case OpMatrixTimesVector:
      return binary && IsVector(b) && IsVector(result) && a == Resized(a, result.rows, b.rows);
    case OpMatrixTimesMatrix:
      return binary && a.columns > 1 && b.columns > 1 && a.columns == b.rows &&
             result == Resized(a, a.rows, b.columns);
    default:
      return alike(2);
  }
}

bool IsLanewise(Value inst, Shape result) {
  if (!IsVector(result) || !ir::HasTrait(inst.op(), ir::kReusable) || inst.size() > 3) return false;
  if (inst.literal_count() != 0 || inst.is(OpBitcast)) return false;
  const eval::Operation* operation = eval::FindOperation(inst.op());
  return operation != nullptr && operation->lanewise && AllOperands(inst, [&](Shape operand) {
           return operand.columns == 1 && (operand.rows == 1 || operand.rows == result.rows);
         });
}

}  // namespace

bool IsLanewiseArithmetic(Op op) {
  switch (op) {
    case OpFNegate:
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpVectorTimesScalar:
    case GlslRadians:
    case GlslDegrees:
    case GlslFma:
    case GlslFMix:
      return true;
    default:
      return false;
  }
}

bool IsArithmetic(Op op) {
  return IsLanewiseArithmetic(op) || grammar::kLinearAlgebra.Has(op) || op == GlslCross ||
         op == GlslReflect;
}

Role RoleOf(Value inst) {
  if (!ir::HasTrait(inst.op(), ir::kRemovable) || inst.is(OpLoad)) return Role::kOpaque;
  const ir::Type& type = inst.module().type_of(inst);
  if (!IsTracked(type) || inst.attributes().has(kUntouchable)) return Role::kOpaque;
  const Shape result = type.shape;
  const auto same_lanes = [&](Shape operand) { return operand.scalar() == result.scalar(); };
  if (inst.is(OpPhi)) {
    const bool fit = AllOperands(inst, [&](Shape operand) { return operand == result; });
    return fit ? Role::kPhi : Role::kOpaque;
  }
  if ((grammar::kLaneMoves.Has(inst.op())) || inst.is(OpCompositeConstructReplicateEXT)) {
    return AllOperands(inst, same_lanes) && IsMove(inst, result) ? Role::kMove : Role::kOpaque;
  }
  if (IsArithmetic(inst.op())) {
    const bool fit = result.kind == eval::Kind::kFloat && AllOperands(inst, same_lanes) &&
                     IsSumOfProducts(inst, result);
    return fit ? Role::kArithmetic : Role::kOpaque;
  }
  if (inst.is(GlslNormalize))
    return inst[0].type_id() == inst.type_id() ? Role::kWhole : Role::kOpaque;
  return IsLanewise(inst, result) ? Role::kLanewise : Role::kOpaque;
}

}  // namespace spvfold::algebra
