// Wherever a kernel answers, it gives the evaluator's bits.
#include "verify/batch_kernels.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "verify/emitter.h"
#include "verify/formulas.h"

namespace spvfold::verify {
namespace {

using eval::Kind;
using eval::Shape;

constexpr Shape kScalars[] = {{Kind::kBool, 1}, {Kind::kInt, 8},    {Kind::kInt, 16},
                              {Kind::kInt, 32}, {Kind::kFloat, 16}, {Kind::kFloat, 32}};

uint32_t Draw(std::mt19937& random, Shape shape) {
  constexpr double kEdges[] = {0,     -0.0,  1,     -1,     0.5,     2.5,      -1e-9,
                               1e-40, 65504, 65520, 0x1p31, 0x1p-25, INFINITY, NAN};
  uint64_t bits = random();
  if (shape.kind != Kind::kFloat) {
    if (random() % 2 == 0) bits = bits % 40 - 4;
  } else if (random() % 4 == 0) {
    bits = eval::FromDouble(kEdges[bits % std::size(kEdges)], shape.width);
  } else if (random() % 4 != 0) {
    bits = eval::FromDouble(static_cast<double>(bits) * 0x1p-29 - 4, shape.width);
  }
  return static_cast<uint32_t>(bits & eval::LowBits(shape.width));
}

// The evaluator does not say what each opcode takes, but the names do.
bool Fits(Op op, Shape operand, Shape result) {
  const std::string_view name = grammar::Info(op).name;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (has("OpLogical")) return operand.kind == Kind::kBool && result == operand;
  if (has("ToF")) return operand.kind == Kind::kInt && result.kind == Kind::kFloat;
  if (has("FTo")) return operand.kind == Kind::kFloat && result.kind == Kind::kInt;
  const bool on_integers = grammar::IsExtended(op) ? has("SM") || has("UM") : !has("OpF");
  if (operand.kind != (on_integers ? Kind::kInt : Kind::kFloat)) return false;
  if (has("Convert")) return result.kind == operand.kind && result != operand;
  return has("Equal") || has("Than") ? result.kind == Kind::kBool : result == operand;
}

// Returns how many lanes the kernel answered.
int CheckKernel(const KernelPlan& plan, const Routine& routine) {
  std::mt19937 random(1);
  int answered = 0;
  for (int round = 0; round < 16; ++round) {
    Register in[2];
    for (Register& operand : in) {
      for (uint32_t& lane : operand.lanes) lane = Draw(random, routine.operands[0]);
    }
    Register out;
    const LaneMask left = plan.Run({{&in[0], routine.operands.size() > 1 ? &in[1] : nullptr}}, out);
    for (int lane = 0; lane < kWaveLanes; ++lane) {
      if (left >> lane & 1) continue;
      ++answered;
      const uint32_t operands[] = {in[0].lanes[lane], in[1].lanes[lane]};
      uint32_t expected = 0;
      if (Evaluate(routine, operands, &expected) && expected == out.lanes[lane]) continue;
      ADD_FAILURE() << routine.operation->name << " at width " << int{routine.operands[0].width}
                    << std::hex << " of " << operands[0] << ", " << operands[1] << " gives "
                    << out.lanes[lane] << ", not " << expected;
      return answered;
    }
  }
  return answered;
}

int CheckOperation(const BatchKernels& kernels, const eval::Operation* operation) {
  int plans = 0;
  for (Shape operand : kScalars) {
    for (Shape result : kScalars) {
      if (!Fits(operation->op, operand, result)) continue;
      const Routine routine{operation,
                            {.assume_not_nan = true, .assume_not_inf = true},
                            std::vector(grammar::Info(operation->op).min_operands, operand),
                            {result}};
      const auto plan = KernelPlan::Find(kernels, operation->op, routine.operands, result);
      if (!plan) continue;
      ++plans;
      EXPECT_GT(CheckKernel(*plan, routine), 50) << operation->name;
    }
  }
  return plans;
}

TEST(BatchKernels, MatchTheEvaluator) {
  for (const std::string& path : verify::PathNames()) {
    SCOPED_TRACE(path);
    const BatchKernels& kernels = FindBatchKernels(path);
    for (const eval::Operation* operation : eval::Operations()) {
      if (kernels.find(operation->op)) {
        EXPECT_GT(CheckOperation(kernels, operation), 0) << operation->name;
      }
    }
  }
}

TEST(BatchKernels, SumProductsStepByStep) {
  const BatchKernels& kernels = FindBatchKernels("auto");
  if (!kernels.sum_of_products) GTEST_SKIP() << "this CPU has no vector target";
  std::mt19937 random(1);
  Register file[4];
  for (Register& operand : file) {
    for (uint32_t& lane : operand.lanes) lane = Draw(random, kFloatShape);
  }
  const std::vector<Term> terms = {{0, 1}, {2, 3, true}, {1, 2}};
  Register out;
  const LaneMask left = kernels.sum_of_products(file, terms, out);
  for (int lane = 0; lane < kWaveLanes; ++lane) {
    const auto at = [&](int i) { return std::bit_cast<float>(file[i].lanes[lane]); };
    const float expected = at(0) * at(1) - at(2) * at(3) + at(1) * at(2);
    EXPECT_EQ(left >> lane & 1, !std::isfinite(expected));
    EXPECT_TRUE(!std::isfinite(expected) || out.lanes[lane] == std::bit_cast<uint32_t>(expected));
  }
}

// A constant that exact folding made must equal what the machine computes from the instruction.
TEST(Formulas, ExactOnesMatchTheEvaluator) {
  constexpr Shape kVec3{Kind::kFloat, 32, 3};
  constexpr Shape kVec2{Kind::kFloat, 32, 2};
  constexpr Shape kMat2x3{Kind::kFloat, 32, 3, 2};
  constexpr Shape kMat3x2{Kind::kFloat, 32, 2, 3};
  const struct {
    Op op;
    Shape result;
    std::vector<Shape> operands;
  } cases[] = {
      {Op::OpDot, kFloatShape, {kVec3, kVec3}},
      {Op::OpVectorTimesMatrix, kVec2, {kVec3, kMat2x3}},
      {Op::OpMatrixTimesVector, kVec3, {kMat2x3, kVec2}},
      {Op::OpMatrixTimesMatrix, {Kind::kFloat, 32, 3, 3}, {kMat2x3, kMat3x2}},
      {Op::OpMatrixTimesScalar, kMat2x3, {kMat2x3, kFloatShape}},
      {Op::OpOuterProduct, kMat2x3, {kVec3, kVec2}},
      {Op::OpTranspose, kMat3x2, {kMat2x3}},
      {Op::GlslCross, kVec3, {kVec3, kVec3}},
      {Op::GlslFMix, kVec2, {kVec2, kVec2, kVec2}},
      {Op::GlslReflect, kVec3, {kVec3, kVec3}},
      {Op::GlslFClamp, kFloatShape, {kFloatShape, kFloatShape, kFloatShape}},
      {Op::GlslSmoothStep, kFloatShape, {kFloatShape, kFloatShape, kFloatShape}},
  };
  const Module module;
  Program program(module);
  program.kernels = &FindBatchKernels("reference");
  Emitter out(program);
  out.set_evaluating(true);
  out.context().assume_not_nan = true;
  std::mt19937 random(1);
  for (const auto& [op, result, shapes] : cases) {
    int defined = 0;
    for (int round = 0; round < 200; ++round) {
      std::vector<Numbers> operands;
      for (Shape shape : shapes) {
        operands.push_back({shape});
        for (int i = 0; i < shape.lanes(); ++i) {
          const double value = random() % 8 == 0 ? 0 : static_cast<double>(random()) * 0x1p-29 - 4;
          operands.back().slots.push_back(out.Float(shape, value).slots[0]);
        }
      }
      const Slots whole = out.Apply(op, operands, {&result, 1});
      if (whole[0] == kUndefinedSlot) continue;
      ++defined;
      ASSERT_EQ(Expand(out, op, operands, result, /*exact=*/true), whole) << grammar::Info(op).name;
    }
    EXPECT_GT(defined, 50) << grammar::Info(op).name << out.failure();
  }
}

}  // namespace
}  // namespace spvfold::verify
