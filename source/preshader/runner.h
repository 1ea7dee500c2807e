// Runs a preshader. Every host gives the evaluator's bits: the host computes only what is
// certain to round alike, and hands any other operation or result to the evaluator.
#pragma once

#include <span>
#include <vector>

#include "preshader/program.h"

namespace spvfold::preshader {

enum class Ran {
  kDone,
  kUndefined,  // Done, but SPIR-V leaves some result on the way undefined. That one was 0.
  kOutOfBounds,
  kTooLong,
};

// The program as one list of instructions on registers. Any number of threads may run it at once.
class Runner {
 public:
  Runner() = default;
  explicit Runner(const Program& program);

  // There is one span for each source, and `result` has room for the program's size.
  Ran Run(std::span<const std::span<const std::byte>> sources, std::span<std::byte> result) const;

 private:
  class Compiler;
  class Machine;

  enum class Code : uint8_t;
  struct Instruction {
    Code code;
    uint32_t to = 0;
    uint32_t a = 0;
    uint32_t b = 0;
    uint32_t c = 0;
  };
  // Words at fixed places of a source, which are copied to registers before the run.
  struct Stretch {
    uint32_t source = 0;
    uint32_t offset = 0;
    uint32_t bytes = 0;
    uint32_t to = 0;
  };

  std::vector<Instruction> code_;
  std::vector<Program::Step> steps_;  // Of each instruction, for the evaluator.
  std::vector<uint32_t> constants_;   // The first registers.
  std::vector<Stretch> stretches_;
  std::vector<uint32_t> source_sizes_;
  uint32_t registers_ = 0;
  uint32_t size_ = 0;
};

}  // namespace spvfold::preshader
