#include "ir/annotations.h"

#include <algorithm>

#include "grammar/first_word.h"

namespace spvfold::ir {
namespace {

// FPFastMathMode has its first four flags where Permissions has them, then Fast, and the three
// flags of SPV_KHR_float_controls2 from bit 16.
constexpr uint32_t kSharedFlags = FPFastMathMode::kNotNaN | FPFastMathMode::kNotInf |
                                  FPFastMathMode::kNSZ | FPFastMathMode::kAllowRecip;
constexpr Permissions kNewerFlags = kAllowContract | kAllowReassoc | kAllowTransform;
constexpr int kNewerShift = 12;
static_assert(kAllowContract << kNewerShift == FPFastMathMode::kAllowContract);

bool IsIndexed(const Module& module, Id id) {
  constexpr uint32_t kManyMembers = 8;
  return module[id].op == Op::OpTypeStruct && module[id].id_count >= kManyMembers;
}

uint32_t MemberOf(const Module& module, const Annotation& annotation) {
  if (const std::optional<Decorated> decoration = ReadDecoration(module, annotation))
    return decoration->member;
  const std::span<const uint32_t> words = module.instruction(annotation.offset);
  return grammar::OpcodeOf(words[0]) == Op::OpMemberName ? words[2] : kNoMember;
}

// Offers at least those of the member to `test`, the last of the input first, until it accepts one.
template <typename Test>
void AnyAnnotation(const Module& module, Id id, uint32_t member, const Test& test) {
  if (!module[id].has(Node::kAnnotated)) return;
  // A block that has been extended has those of the type that it had.
  if (module[id].op == Op::OpTypeStruct) id = module[id].origin;
  if (!IsIndexed(module, id)) {
    for (uint32_t i = module.source(id).annotation; i != 0 && !test(module.annotations[i]);)
      i = module.annotations[i].next;
    return;
  }
  const auto& index = module.member_annotations;
  for (auto next = std::ranges::lower_bound(index, std::array{id.index, member, 0U});
       next != index.end() && (*next)[0] == id.index && (*next)[1] == member; ++next) {
    if (test(module.annotations[~(*next)[2]])) return;
  }
}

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

void IndexMemberAnnotations(Module& module) {
  for (const Id id : module.declarations) {
    if (!IsIndexed(module, id)) continue;
    for (uint32_t i = module.source(id).annotation; i != 0; i = module.annotations[i].next) {
      module.member_annotations.push_back({id.index, MemberOf(module, module.annotations[i]), ~i});
    }
  }
  std::ranges::sort(module.member_annotations);
}

std::optional<uint32_t> FindDecoration(const Module& module, Id id, Decoration kind,
                                       uint32_t member) {
  std::optional<uint32_t> found;
  AnyAnnotation(module, id, member, [&](const Annotation& annotation) {
    const std::optional<Decorated> decoration = ReadDecoration(module, annotation);
    if (!decoration || decoration->kind != kind || decoration->member != member) return false;
    found = decoration->operands.empty() ? 0 : decoration->operands[0];
    return true;
  });
  return found;
}

std::string FindName(const Module& module, Id id, uint32_t member) {
  std::string name;
  AnyAnnotation(module, id, member, [&](const Annotation& annotation) {
    const std::span<const uint32_t> words = module.instruction(annotation.offset);
    const bool own = member == kNoMember;
    if (grammar::OpcodeOf(words[0]) != (own ? Op::OpName : Op::OpMemberName) ||
        (!own && words[2] != member))
      return false;
    name = grammar::ReadString(words.subspan(own ? 2 : 3));
    return true;
  });
  return name;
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
