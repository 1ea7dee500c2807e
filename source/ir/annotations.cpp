#include "ir/annotations.h"

#include "grammar/first_word.h"

namespace spvfold::ir {
namespace {

// FPFastMathMode has its first four flags where Permissions has them, then Fast, and the three
// flags of SPV_KHR_float_controls2 from bit 16.
constexpr uint32_t kSharedFlags = FPFastMathMode::kNotNaN | FPFastMathMode::kNotInf | FPFastMathMode::kNSZ | FPFastMathMode::kAllowRecip;
constexpr Permissions kNewerFlags = kAllowContract | kAllowReassoc | kAllowTransform;
constexpr int kNewerShift = 12;
static_assert(kAllowContract << kNewerShift == FPFastMathMode::kAllowContract);

}  // namespace

std::optional<Decorated> ReadDecoration(const Module& module, const Annotation& annotation) {
  const std::span<const uint32_t> words = module.instruction(annotation.offset);
  if (!annotation.target) return std::nullopt;
  switch (grammar::OpcodeOf(words[0])) {
    case Op::OpName:
    case Op::OpMemberName:
      return std::nullopt;
    case Op::OpMemberDecorate:
    case Op::OpMemberDecorateIdEXT:
    case Op::OpMemberDecorateString:
      return Decorated{static_cast<Decoration>(words[3]), words[2], words.subspan(4)};
    default:
      return Decorated{static_cast<Decoration>(words[2]), annotation.group_member,
                       words.subspan(3)};
  }
}

std::optional<uint32_t> FindDecoration(const Module& module, Id id, Decoration kind,
                                       uint32_t member) {
  std::optional<uint32_t> found;
  AnyDecoration(module, id, [&](const Decorated& decoration) {
    if (decoration.kind != kind || decoration.member != member) return false;
    found = decoration.operands.empty() ? 0 : decoration.operands[0];
    return true;
  });
  return found;
}

std::string FindName(const Module& module, Id id, uint32_t member) {
  if (!module[id].has(Node::kAnnotated)) return {};
  for (uint32_t i = module.source(id).annotation; i != 0; i = module.annotations[i].next) {
    const std::span<const uint32_t> words = module.instruction(module.annotations[i].offset);
    if (grammar::OpcodeOf(words[0]) == Op::OpName && member == kNoMember) {
      return grammar::ReadString(words.subspan(2));
    }
    if (grammar::OpcodeOf(words[0]) == Op::OpMemberName && words[2] == member) {
      return grammar::ReadString(words.subspan(3));
    }
  }
  return {};
}

bool AddAttribute(const Decorated& decoration, Attributes& attributes) {
  if (decoration.member != kNoMember) return false;
  const uint32_t operand = decoration.operands.empty() ? 0 : decoration.operands[0];
  for (const auto& [bit, kind] : kAttributeDecorations) {
    if (kind != decoration.kind) continue;
    attributes.bits |= bit;
    if (bit == Attributes::kHasRounding) attributes.rounding = operand & 3;
    if (bit == Attributes::kHasFastMath) attributes.fast_math = FromFastMathMask(operand);
    return true;
  }
  return false;
}

Permissions FromFastMathMask(uint32_t mask) {
  if ((mask & FPFastMathMode::kFast) != 0) return kFastMath;
  return (mask & kSharedFlags) | (mask >> kNewerShift & kNewerFlags);
}

uint32_t ToFastMathMask(Permissions permissions) {
  return (permissions & kSharedFlags) | (permissions & kNewerFlags) << kNewerShift;
}

}  // namespace spvfold::ir
