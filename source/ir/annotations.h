// Names and decorations of the input's nodes.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ir/module.h"

namespace spvfold::ir {

inline constexpr uint32_t kNoMember = ~0U;

struct Decorated {
  Decoration kind;
  uint32_t member;  // Or kNoMember.
  std::span<const uint32_t> operands;

  bool Is(BuiltIn built_in) const {
    return kind == Decoration::BuiltIn && !operands.empty() && BuiltIn{operands[0]} == built_in;
  }
};

// None for a name.
std::optional<Decorated> ReadDecoration(const Module& module, const Annotation& annotation);

// Whether `test` accepts some decoration of the node or of one of its members.
template <typename Test>
bool AnyDecoration(const Module& module, Id id, Test test) {
  if (!module[id].has(Node::kAnnotated)) return false;
  for (uint32_t i = module.source(id).annotation; i != 0; i = module.annotations[i].next) {
    const std::optional<Decorated> decoration = ReadDecoration(module, module.annotations[i]);
    if (decoration && test(*decoration)) return true;
  }
  return false;
}

inline bool IsDecorated(const Module& module, Id id) {
  return AnyDecoration(module, id, [](const Decorated&) { return true; });
}

// Fills Module::member_annotations, so that asking about each member stays linear.
void IndexMemberAnnotations(Module& module);

// The decoration's first operand, or 0 if it takes none.
std::optional<uint32_t> FindDecoration(const Module& module, Id id, Decoration kind,
                                       uint32_t member = kNoMember);

// Empty if there is none.
std::string FindName(const Module& module, Id id, uint32_t member = kNoMember);

// Records the decoration if it is one that Attributes holds, and says whether it is.
bool AddAttribute(const Decorated& decoration, Attributes& attributes);

// Between the mask of FPFastMathMode and permissions.
Permissions FromFastMathMask(uint32_t mask);
uint32_t ToFastMathMask(Permissions permissions);

// The decorations that are single bits of Attributes.
struct AttributeDecoration {
  Attributes::Bit bit;
  Decoration kind;
};
inline constexpr AttributeDecoration kAttributeDecorations[] = {
    {Attributes::kRelaxed, Decoration::RelaxedPrecision},
    {Attributes::kNonUniform, Decoration::NonUniform},
    {Attributes::kNoContraction, Decoration::NoContraction},
    {Attributes::kNoSignedWrap, Decoration::NoSignedWrap},
    {Attributes::kNoUnsignedWrap, Decoration::NoUnsignedWrap},
    {Attributes::kSaturated, Decoration::SaturatedConversion},
    {Attributes::kSaturatedFloat8, Decoration::SaturatedToLargestFloat8NormalConversionEXT},
    {Attributes::kHasRounding, Decoration::FPRoundingMode},
    {Attributes::kHasFastMath, Decoration::FPFastMathMode},
};

}  // namespace spvfold::ir
