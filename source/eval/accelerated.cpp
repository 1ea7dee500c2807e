#include "eval/accelerated.h"

namespace spvfold::eval {
namespace {

bool IsBinaryOnVectors(Operands operands, Results results) {
  return operands.size() == 2 && results.size() == 1 && IsVector(results[0].shape) &&
         operands[0].shape == results[0].shape && operands[1].shape == results[0].shape;
}

bool Run(kernels::LanewiseKernel kernel, Operands operands, Value& result) {
  return kernel(operands[0].lanes, operands[1].lanes, result.shape.rows, result.lanes);
}

}  // namespace

const kernels::FloatKernels* FloatKernelsFor(const Context& context, Shape shape) {
  const kernels::Table* table = context.path.table;
  if (table == nullptr || shape.kind != Kind::kFloat) return nullptr;
  if (Float(context, shape).mode() != FloatMode{}) return nullptr;
  return shape.width == 32 ? &table->f32 : shape.width == 64 ? &table->f64 : nullptr;
}

bool RunKernel(FloatKernel kernel, const Context& context, Operands operands, Results results) {
  if (!IsBinaryOnVectors(operands, results)) return false;
  const kernels::FloatKernels* kernels = FloatKernelsFor(context, results[0].shape);
  return kernels != nullptr && Run(kernels->*kernel, operands, results[0]);
}

bool RunKernel(IntKernel kernel, const Context& context, Operands operands, Results results) {
  const kernels::Table* table = context.path.table;
  if (table == nullptr || context.no_signed_wrap || context.no_unsigned_wrap) return false;
  return IsBinaryOnVectors(operands, results) &&
         results[0].shape.scalar() == Shape{Kind::kInt, 32} &&
         Run(table->i32.*kernel, operands, results[0]);
}

}  // namespace spvfold::eval
