// The first word of an instruction, which holds its length and its opcode (SPIR-V 2.3).
#pragma once

#include "grammar/encoding.h"
#include "grammar/grammar.h"

namespace spvfold::grammar {

constexpr uint32_t WordCount(uint32_t first_word) { return first_word >> kWordCountShift; }
constexpr Op OpcodeOf(uint32_t first_word) { return CoreOp(first_word & kOpCodeMask); }
constexpr uint32_t FirstWord(Op op, size_t words) {
  return static_cast<uint32_t>(words) << kWordCountShift | static_cast<uint32_t>(op);
}

}  // namespace spvfold::grammar
