#include "grammar/grammar.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace spvfold::grammar {
namespace {

enum OperandKind : uint8_t {
  kId,
  kLiteral,
  kLiteralTail,  // A number as wide as its type: all remaining words.
  kString,
  kOpcode,  // Followed by that opcode's operands.
  kLiteralIdPair,
  kIdLiteralPair,
  kValueEnum,  // Followed by the enumerant's parameters.
  kBitEnum,    // Followed by the parameters of each set bit, lowest first.
};
enum Quantifier : uint8_t { kOne, kOptional, kAny };

struct Operand {
  OperandKind kind;
  Quantifier quantifier;
  uint8_t enumeration;
};

struct Enumerant {
  uint8_t enumeration;
  uint32_t value;
  uint16_t layout_first;
  uint8_t layout_size;
};

}  // namespace

#include "grammar/tables.inc"

static_assert(std::size(kOpInfos) <= kMaxOpSlots);

namespace {

constexpr bool HasNul(uint32_t word) { return ((word - 0x01010101) & ~word & 0x80808080) != 0; }

// Extensions are revised, and have given OpTypeFloat its encoding. Elsewhere more words are damage.
constexpr bool MayGainOperands(Op op) {
  constexpr uint32_t kFirstExtensionOp = 4096;
  const auto number = static_cast<uint32_t>(op);
  return op == Op::OpTypeFloat || number >= kFirstClDebugOp ||
         (number >= kFirstExtensionOp && !IsExtended(op));
}

class Classifier {
 public:
  Classifier(std::span<const uint32_t> words, std::vector<Word>& kinds)
      : words_(words), kinds_(kinds) {}

  Match Run(Op op) {
    kinds_.assign(words_.size(), Word::kUnknown);
    List(Info(op).layout_first, Info(op).layout_size);
    if (more()) Fail(MayGainOperands(op) ? Match::kNewer : Match::kMalformed);
    return match_;
  }

 private:
  bool more() const { return match_ == Match::kOk && next_ < words_.size(); }

  void Fail(Match match) {
    if (match_ == Match::kOk) match_ = match;
  }

  uint32_t Take(bool is_id) {
    if (!more()) {
      Fail(Match::kMalformed);
      return 0;
    }
    kinds_[next_] = is_id ? Word::kId : Word::kLiteral;
    return words_[next_++];
  }

  void List(uint32_t first, uint32_t size) {
    for (const Operand& operand : std::span(kOperands).subspan(first, size)) {
      if (operand.quantifier == kOne || more()) One(operand);
      while (operand.quantifier == kAny && more()) One(operand);
    }
  }

  void One(const Operand& operand) {
    const uint32_t word = Take(operand.kind == kId || operand.kind == kIdLiteralPair);
    switch (operand.kind) {
      case kId:
      case kLiteral:
        break;
      case kLiteralTail:
        while (more()) Take(false);
        break;
      case kString:
        for (uint32_t last = word; !HasNul(last);) last = Take(false);
        break;
      case kOpcode:
        Nested(CoreOp(word));
        break;
      case kLiteralIdPair:
      case kIdLiteralPair:
        Take(operand.kind == kLiteralIdPair);
        break;
      case kValueEnum:
        Parameters(operand.enumeration, word);
        break;
      case kBitEnum:
        for (uint32_t bits = word; bits != 0; bits &= bits - 1) {
          Parameters(operand.enumeration, bits & -bits);
        }
        break;
    }
  }

  void Nested(Op op) {
    if (op == Op::OpSpecConstantOp) return Fail(Match::kMalformed);
    if (!Info(op).known()) return Fail(Match::kNewer);
    List(Info(op).layout_first, Info(op).layout_size);
  }

  void Parameters(uint8_t enumeration, uint32_t value) {
    const auto key = [](const Enumerant& e) { return std::pair(e.enumeration, e.value); };
    const std::pair wanted(enumeration, value);
    const Enumerant* found =
        std::partition_point(std::begin(kEnumerants), std::end(kEnumerants),
                             [&](const Enumerant& e) { return key(e) < wanted; });
    if (found == std::end(kEnumerants) || key(*found) != wanted) {
      return Fail(Match::kNewer);
    }
    List(found->layout_first, found->layout_size);
  }

  std::span<const uint32_t> words_;
  std::vector<Word>& kinds_;
  size_t next_ = 0;
  Match match_ = Match::kOk;
};

}  // namespace

Match ClassifyOperands(Op op, std::span<const uint32_t> operands, std::vector<Word>& kinds) {
  return Classifier(operands, kinds).Run(op);
}

std::vector<uint32_t> StringWords(std::string_view text) {
  std::vector<uint32_t> words(text.size() / 4 + 1);
  for (size_t i = 0; i < text.size(); ++i)
    words[i / 4] |= uint32_t{static_cast<uint8_t>(text[i])} << i % 4 * 8;
  return words;
}

std::string ReadString(std::span<const uint32_t> words) {
  std::string text;
  for (const uint32_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(word >> shift);
      if (byte == '\0') return text;
      text += byte;
    }
  }
  return text;
}

}  // namespace spvfold::grammar
