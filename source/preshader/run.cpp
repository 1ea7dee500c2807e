// Runs a preshader with the evaluator, so that every host gives the same bits.

#include <algorithm>
#include <cstring>

#include "preshader/program.h"
#include "support/float_state.h"
#include "support/limits.h"

namespace spvfold::preshader {
namespace {

eval::Shape ShapeOf(char kind) {
  if (Kind{kind} == Kind::kBool) return {};
  return {Kind{kind} == Kind::kFloat ? eval::Kind::kFloat : eval::Kind::kInt, 32};
}

class Runner {
 public:
  Runner(const Program& program, std::span<const std::span<const std::byte>> sources,
         std::span<std::byte> result)
      : program_(program), sources_(sources), result_(result), values_(program.values.size()) {
    std::ranges::transform(program.values, values_.begin(), &Program::Value::bits);
    std::ranges::fill(result.first(program.size), std::byte{});
  }

  Ran Run() {
    uint64_t steps = 0;
    for (const Program::Block* block = program_.blocks.data();; block = &Leave(*block)) {
      for (const Program::Step& step : block->steps) {
        if (!Take(step)) return Ran::kOutOfBounds;
      }
      if (block->edges.empty()) return undefined_ ? Ran::kUndefined : Ran::kDone;
      steps += block->steps.size() + block->edges.size();
      if (steps > kMaxPreshaderSteps) return Ran::kTooLong;
    }
  }

 private:
  const Program::Block& Leave(const Program::Block& block) {
    const Program::Edge& edge = *std::ranges::find(block.edges.begin(), block.edges.end() - 1,
                                                   values_[block.selector], &Program::Edge::when);
    passing_.clear();
    for (const Program::Copy& copy : edge.copies) passing_.push_back(values_[copy.from]);
    for (size_t i = 0; i < passing_.size(); ++i) values_[edge.copies[i].to] = passing_[i];
    return program_.blocks[edge.target];
  }

  bool Take(const Program::Step& step) {
    const auto [a, b, c] = step.operands;
    if (step.op == Op::OpLoad) {
      const uint64_t offset = uint64_t{16} * values_[b] + uint64_t{4} * values_[c];
      if (offset + 4 > sources_[a].size()) return false;
      std::memcpy(&values_[step.result], &sources_[a][offset], 4);
    } else if (step.op == Op::OpStore) {
      std::memcpy(&result_[size_t{4} * a], &values_[b], 4);
    } else {
      values_[step.result] = step.evaluator != nullptr ? Evaluate(step) : values_[a];
    }
    return true;
  }

  uint32_t Evaluate(const Program::Step& step) {
    const std::string_view kinds = step.operation->kinds;
    std::array<eval::Value, 3> storage;
    const std::span<eval::Value> operands =
        std::span(storage).first(std::min(kinds.size() - 1, storage.size()));
    for (size_t i = 0; i < operands.size(); ++i) {
      operands[i].shape = ShapeOf(kinds[i + 1]);
      operands[i].lanes[0] = values_[step.operands[i]];
    }
    eval::Value result;
    result.shape = ShapeOf(kinds[0]);
    eval::Outcome outcome = step.evaluator->evaluate(context_, operands, {&result, 1});
    if (outcome == eval::Outcome::kUncertain) {
      // It lies so near the middle of two floats that either will do.
      result.shape.width = 64;
      for (eval::Value& operand : operands) {
        operand.shape.width = 64;
        operand.lanes[0] = eval::FromDouble(eval::ToDouble(operand.lanes[0], 32), 64);
      }
      outcome = step.evaluator->evaluate(context_, operands, {&result, 1});
      if (outcome == eval::Outcome::kDone)
        return eval::FromDouble(eval::ToDouble(result.lanes[0], 64), 32);
    }
    undefined_ |= outcome != eval::Outcome::kDone;
    return outcome == eval::Outcome::kDone ? static_cast<uint32_t>(result.lanes[0]) : 0;
  }

  const Program& program_;
  std::span<const std::span<const std::byte>> sources_;
  std::span<std::byte> result_;
  eval::Context context_;
  std::vector<uint32_t> values_;
  std::vector<uint32_t> passing_;
  bool undefined_ = false;
};

}  // namespace

Ran Run(const Program& program, std::span<const std::span<const std::byte>> sources,
        std::span<std::byte> result) {
  const DefaultFloatState float_state;
  return Runner(program, sources, result).Run();
}

}  // namespace spvfold::preshader
