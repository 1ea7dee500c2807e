// The first look at a module: its header, and where its instructions and functions end.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "grammar/grammar.h"
#include "support/status.h"

namespace spvfold::binary {

struct Framing {
  Status status;
  size_t instructions = 0;
  size_t first_unknown = 0;  // The offset of an opcode that the grammar lacks, or 0.
};

// Damage is found first, so that a truncated or garbage-ended module is never taken for a new one.
Framing CheckFraming(std::span<const uint32_t> words);

constexpr Op OpcodeOf(uint32_t first_word) { return grammar::CoreOp(first_word & 0xffff); }

constexpr bool MayFollowFunctions(Op op) {
  return op == Op::OpFunction || op == Op::OpExtInst || op == Op::OpExtInstWithForwardRefsKHR ||
         op == Op::OpLine || op == Op::OpNoLine;
}

// The end of a message.
[[gnu::cold]] std::string At(size_t offset);

}  // namespace spvfold::binary
