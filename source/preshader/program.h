// A saved preshader, read into the form that is run and printed. docs/preshaders.md gives the
// format.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "preshader/operations.h"
#include "preshader/placement.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::preshader {

// The text of the module's OpSourceExtension starts so, and goes on with the version.
inline constexpr std::string_view kFormatName = "SPVFOLD_preshader ";

// The whole text. It has the oldest version whose reader would not go wrong.
std::string FormatMark(const Placement& placement, bool reads_storage);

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

  // The bytes of a source that one load may read.
  struct Extent {
    uint32_t source = 0;
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  std::vector<PreshaderSource> sources;
  std::vector<Extent> extents;
  analysis::Slot slot{.bound = true};
  uint32_t offset = 0;
  uint32_t size = 0;
  std::vector<Value> values;
  std::vector<Block> blocks;
};

// Takes any words in the host's order.
Status ReadProgram(std::span<const uint32_t> words, Program& program);

inline analysis::Slot SlotOf(const PreshaderSource& source) {
  if (source.push_constants) return {};
  return {true, source.binding.set, source.binding.binding};
}

}  // namespace spvfold::preshader
