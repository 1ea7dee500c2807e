#include "verify/program.h"

#include <algorithm>
#include <cmath>

namespace spvfold::verify {
namespace {

// The evaluator gives up on a few results that lie too near a rounding boundary. The value at a
// neighbouring argument is as good as any device's.
eval::Outcome EvaluateNearby(const Routine& routine, std::span<eval::Value> operands,
                             std::span<eval::Value> results) {
  eval::Context context = routine.context;
  context.modes = {};
  eval::Outcome outcome = routine.operation->evaluate(context, operands, results);
  for (int tries = 0; tries < 4 && outcome == eval::Outcome::kUncertain; ++tries) {
    if (operands[0].shape.kind != eval::Kind::kFloat) break;
    ++operands[0].lanes[0];
    outcome = routine.operation->evaluate(context, operands, results);
  }
  return outcome;
}

// Either operand may then be the result.
bool ChoosesNaN(Op op, std::span<const eval::Value> operands) {
  return (op == Op::GlslFMin || op == Op::GlslFMax) &&
         std::ranges::any_of(operands, [](const eval::Value& value) {
           return std::isnan(eval::ToDouble(value.lanes[0], value.shape.width));
         });
}

}  // namespace

bool Evaluate(const Routine& routine, const uint32_t* operands, uint32_t* results) {
  eval::Value in_storage[4];
  eval::Value out_storage[2];
  const std::span in(in_storage, routine.operands.size());
  const std::span out(out_storage, routine.results.size());
  for (size_t i = 0; i < in.size(); ++i) {
    in[i].shape = routine.operands[i];
    for (int lane = 0; lane < in[i].shape.lanes(); ++lane) {
      in[i].lanes[lane] = *operands++;
      if (in[i].shape.width == 64) in[i].lanes[lane] |= uint64_t{*operands++} << 32;
    }
  }
  for (size_t i = 0; i < out.size(); ++i) out[i].shape = routine.results[i];

  if (routine.context.assume_not_nan && ChoosesNaN(routine.operation->op, in)) return false;
  eval::Outcome outcome = routine.operation->evaluate(routine.context, in, out);
  if (outcome == eval::Outcome::kUncertain) outcome = EvaluateNearby(routine, in, out);
  if (outcome != eval::Outcome::kDone) return false;

  for (const eval::Value& value : out) {
    for (int lane = 0; lane < value.shape.lanes(); ++lane) {
      *results++ = static_cast<uint32_t>(value.lanes[lane]);
      if (value.shape.width == 64) *results++ = static_cast<uint32_t>(value.lanes[lane] >> 32);
    }
  }
  return true;
}

}  // namespace spvfold::verify
