// The time of one look-up and evaluation.
#include <benchmark/benchmark.h>

#include "eval/evaluate.h"

namespace spvfold::eval {
namespace {

void Evaluate(benchmark::State& state, Op op, Shape shape, int operand_count) {
  const Context context;
  Value operand{shape, {}};
  operand.lanes.fill(shape.kind == Kind::kInt ? 3 : FromDouble(0.3, shape.width));
  const std::vector<Value> operands(operand_count, operand);
  Value result{shape, {}};
  while (state.KeepRunning()) {
    if (FindOperation(op)->evaluate(context, operands, {&result, 1}) != Outcome::kDone) {
      state.SkipWithError("declined");
    }
  }
}

#define EVALUATION(name, ...) BENCHMARK_CAPTURE(Evaluate, name, __VA_ARGS__)

EVALUATION(iadd_i32, Op::OpIAdd, Shape{Kind::kInt, 32}, 2);
EVALUATION(fadd_f16, Op::OpFAdd, Shape{Kind::kFloat, 16}, 2);
EVALUATION(fadd_f32, Op::OpFAdd, Shape{Kind::kFloat, 32}, 2);
EVALUATION(fmul_vec4, Op::OpFMul, Shape{Kind::kFloat, 32, 4}, 2);
EVALUATION(product_mat4, Op::OpMatrixTimesMatrix, Shape{Kind::kFloat, 32, 4, 4}, 2);
EVALUATION(sin_f32, Op::GlslSin, Shape{Kind::kFloat, 32}, 1);

}  // namespace
}  // namespace spvfold::eval

BENCHMARK_MAIN();
