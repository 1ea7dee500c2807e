#include "grammar/families.h"
#include "verify/batch_kernels.h"

namespace spvfold::verify {
namespace {

bool ReadsSigned(Op op) {
  switch (op) {
    case Op::OpSConvert:
    case Op::OpConvertSToF:
    case Op::OpSDiv:
    case Op::OpSRem:
    case Op::OpSMod:
    case Op::OpShiftRightArithmetic:
    case Op::OpSLessThan:
    case Op::OpSLessThanEqual:
    case Op::OpSGreaterThan:
    case Op::OpSGreaterThanEqual:
    case Op::GlslSMin:
    case Op::GlslSMax:
      return true;
    default:
      return false;
  }
}

// Rounding to 32 bits and then to 16 is the same as rounding once only for the basic operations.
bool Needs32Bits(Op op) {
  const bool transcendental = grammar::kElementaryFunctions.Has(op) && op != Op::GlslSqrt;
  return transcendental || op == Op::OpConvertFToS || op == Op::OpConvertFToU;
}

}  // namespace

std::optional<KernelPlan> KernelPlan::Find(const BatchKernels& kernels, Op op,
                                           std::span<const eval::Shape> operands,
                                           eval::Shape result) {
  KernelPlan plan;
  plan.kernel_ = kernels.find(op);
  if (!plan.kernel_ || operands.empty() || operands.size() > 3) return std::nullopt;
  if (result.lanes() != 1 || result.width == 64) return std::nullopt;
  if (result.width != 32 && Needs32Bits(op)) return std::nullopt;
  for (size_t i = 0; i < operands.size(); ++i) {
    const eval::Shape shape = operands[i];
    if (shape.lanes() != 1 || shape.width == 64) return std::nullopt;
    plan.widths_[i] = shape.width;
    if (shape.width == 32) continue;
    if (shape.kind == eval::Kind::kFloat) plan.widen_[i] = kernels.widen_half;
    if (shape.kind == eval::Kind::kInt && ReadsSigned(op)) plan.widen_[i] = kernels.sign_extend;
  }
  plan.result_width_ = result.width;
  if (result.width != 32 && result.kind != eval::Kind::kBool) {
    plan.narrow_ = result.kind == eval::Kind::kFloat ? kernels.narrow_half : kernels.truncate;
  }
  return plan;
}

LaneMask KernelPlan::Run(Arguments arguments, Register& out) const {
  Register widened[3];
  LaneMask left = 0;
  for (int i = 0; i < 3; ++i) {
    if (!widen_[i]) continue;
    left |= widen_[i]({{arguments.in[i]}, widths_[i]}, widened[i]);
    arguments.in[i] = &widened[i];
  }
  arguments.width = widths_[0];
  left |= kernel_(arguments, out);
  if (narrow_) left |= narrow_({{&out}, result_width_}, out);
  return left;
}

}  // namespace spvfold::verify
