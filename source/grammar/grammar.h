// What the SPIR-V grammar says about each opcode.
//
// `Op` holds the core opcodes under their own names, GLSL.std.450 as Op::GlslSin and so on, and
// OpenCL.std as Op::ClNativeSin and so on, so that one table can be keyed by all three.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/enums.h"

namespace spvfold::grammar {

inline constexpr uint32_t kMagicNumber = 0x07230203;
inline constexpr uint32_t kHeaderWords = 5;
inline constexpr uint32_t kMaxIdBound = 4194303;  // SPIR-V 2.17, Universal Limits.

constexpr uint32_t SwapBytes(uint32_t word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
}

// "Operands" are the words after the result type and result id; for an extended instruction, after
// the set and the instruction number too.
struct OpInfo {
  static constexpr uint8_t kAllIds = 254;
  static constexpr uint8_t kMixed = 255;

  const char* name = nullptr;  // As in assembly. Null for an opcode that the grammar lacks.
  bool has_type = false;
  bool has_result = false;
  uint8_t leading_ids = 0;  // So many ids and then only literals, or one of the values above.
  uint8_t min_operands = 0;
  uint16_t max_operands = 0;
  uint16_t layout_first = 0;
  uint8_t layout_size = 0;

  bool known() const { return name != nullptr; }
};

extern const OpInfo kOpInfos[];
extern const uint16_t kOpSlots[];

// A dense number for the opcode, below kMaxOpSlots; 0 for one that the grammar lacks.
inline constexpr uint32_t kMaxOpSlots = 2048;
inline uint32_t Slot(Op op) {
  const auto index = static_cast<uint32_t>(op);
  return index < kOpCount ? kOpSlots[index] : 0;
}

inline const OpInfo& Info(Op op) { return kOpInfos[Slot(op)]; }

// The opcode for a number read from a module; one that the grammar lacks if it is out of range.
constexpr Op CoreOp(uint32_t number) {
  return static_cast<Op>(number < kFirstGlslOp ? number : kOpCount);
}
// `first` is that of an extended set, such as kFirstGlslOp.
constexpr Op ExtendedOp(uint32_t first, uint32_t number) {
  const uint32_t room =
      first < kFirstClDebugOp ? kFirstClOp - kFirstGlslOp : kOpCount - kFirstOldDebugOp;
  return static_cast<Op>(number < room ? first + number : kOpCount);
}
constexpr bool IsExtended(Op op) { return static_cast<uint32_t>(op) >= kFirstGlslOp; }
constexpr bool IsOpenCl(Op op) { return static_cast<uint32_t>(op) >= kFirstClOp; }

enum class Match {
  kOk,
  kMalformed,  // Too few words, or too many for an instruction that cannot gain any.
  kNewer,      // An enumerant or an optional operand is newer than the grammar.
};

enum class Word : uint8_t {
  kLiteral,
  kId,
  kUnknown,  // From where the instruction is newer than the grammar, to its end.
};

// Says what each operand word is. The literals of OpSwitch count as one word each.
Match ClassifyOperands(Op op, std::span<const uint32_t> operands, std::vector<Word>& kinds);

// The nul-terminated string at the start of `words`. It takes size() / 4 + 1 words.
std::string ReadString(std::span<const uint32_t> words);
std::vector<uint32_t> StringWords(std::string_view text);

}  // namespace spvfold::grammar
