// Whether a module is whole: its header, where its instructions end, and that no part is cut off.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "grammar/grammar.h"
#include "support/status.h"

namespace spvfold::binary {

Status CheckHeader(std::span<const uint32_t> words);

struct Framing {
  Status status;
  size_t first_unknown = 0;  // The offset of an opcode that the grammar lacks, or 0.
};

// The header too. The reader notices the same damage as it goes, and then asks here what it is.
Framing CheckFraming(std::span<const uint32_t> words);

constexpr bool MayFollowFunctions(Op op) {
  return op == Op::OpFunction || op == Op::OpExtInst || op == Op::OpExtInstWithForwardRefsKHR ||
         op == Op::OpLine || op == Op::OpNoLine;
}

// The end of a message.
[[gnu::cold]] std::string At(size_t offset);

}  // namespace spvfold::binary
