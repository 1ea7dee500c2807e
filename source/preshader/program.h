// A saved preshader, read into the form that is run and printed. docs/preshaders.md gives the
// format.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "preshader/operations.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::preshader {

// The text of the module's OpSourceExtension. Its number rises if an older reader would go wrong.
inline constexpr std::string_view kFormat = "SPVFOLD_preshader 1";

// Values are named by their ids in the module.
struct Program {
  struct Value {
    Kind kind = Kind::kNone;
    bool constant = false;
    uint32_t bits = 0;
  };

  // Without an operation, OpLoad takes a source's number, a row of four words and a word in it, and
  // OpStore the number of a word of the result and a value.
  struct Step {
    Op op = Op::OpNop;
    uint32_t result = 0;
    std::array<uint32_t, 3> operands{};
    const Operation* operation = nullptr;
    const eval::Operation* evaluator = nullptr;
  };

  struct Copy {
    uint32_t to = 0;
    uint32_t from = 0;
  };

  struct Edge {
    uint32_t when = 0;  // The selector's value. The last edge is taken otherwise.
    uint32_t target = 0;
    std::vector<Copy> copies;  // All at once.
  };

  struct Block {
    std::vector<Step> steps;
    uint32_t selector = 0;
    std::vector<Edge> edges;  // Without any, the run ends.
  };

  std::vector<PreshaderSource> sources;
  DescriptorBinding binding;
  uint32_t size = 0;
  std::vector<Value> values;
  std::vector<Block> blocks;
};

// Takes any words in the host's order.
Status ReadProgram(std::span<const uint32_t> words, Program& program);

enum class Ran {
  kDone,
  kUndefined,  // Done, but SPIR-V leaves some result on the way undefined. That one was 0.
  kOutOfBounds,
  kTooLong,
};

// There is one span for each source, and `result` has room for `program.size` bytes.
Ran Run(const Program& program, std::span<const std::span<const std::byte>> sources,
        std::span<std::byte> result);

}  // namespace spvfold::preshader
