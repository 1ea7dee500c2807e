// What may be done to an instruction. One that is not listed is carried through in order.
#pragma once

#include <array>
#include <cstdint>

#include "grammar/families.h"
#include "ir/module.h"
#include "ir/policy.h"

namespace spvfold::ir {

enum Trait : uint16_t {
  kRemovable = 1 << 0,     // No effect but its result.
  kReusable = 1 << 1,      // An equal instruction that dominates it has the same result.
  kReadsImage = 1 << 2,    // Reusable only while nothing writes to shared memory.
  kSpeculatable = 1 << 3,  // Cheap, and harmless for any operands.
  kCommutative = 1 << 4,
  kMove = 1 << 5,  // Rearranges bits, so float controls do not apply.
  kTerminator = 1 << 6,
  kWritesLastOperand = 1 << 7,  // Arithmetic with a second result that goes through a pointer.
  kProduct = 1 << 8,            // A product or quotient of floats, or a sum of such products.
  kTranscendental = 1 << 9,     // Devices differ in more than its last bit.
};

extern const std::array<uint16_t, kOpCount> kTraits;

inline bool HasTrait(Op op, unsigned traits) {
  return (kTraits[static_cast<uint32_t>(op)] & traits) != 0;
}

constexpr bool IsVariable(Op op) { return op == Op::OpVariable || op == Op::OpUntypedVariableKHR; }

constexpr bool IsAccessChain(Op op) {
  return op == Op::OpAccessChain || op == Op::OpInBoundsAccessChain;
}

// Its result depends on which invocations take part, and on its operands alone otherwise.
constexpr bool IsGroupOperation(Op op) { return grammar::kGroupOperations.Has(op); }

constexpr bool ReadsStorageImage(Op op) {
  return op == Op::OpImageRead || op == Op::OpImageSparseRead;
}

// The variable, or other pointer, that access chains and copies lead back to.
inline Id PointerRoot(const Module& module, Id pointer) {
  // The builder merges chains, so the bound only matters to a malformed module.
  for (int i = 0; i < 256; ++i) {
    if (!IsAccessChain(module[pointer].op) && module[pointer].op != Op::OpCopyObject) break;
    pointer = module.operand(pointer, 0);
  }
  return pointer;
}

// A load, store or copy whose memory operands are at most hints.
inline bool IsPlainAccess(const Module& module, Id id) {
  if (module[id].attributes.has(Attributes::kSealed)) return false;
  if (module[id].op == Op::OpCopyMemory) return module[id].literal_count == 0;
  return (module.literal(id, 0) & ~kPlainAccessMask) == 0;
}

inline bool MayBeVolatile(const Module& module, Id pointer) {
  if (!module.has_volatile) return false;
  const Node& root = module[PointerRoot(module, pointer)];
  return root.op != Op::OpVariable || root.has(Node::kVolatile);
}

// Where the image that an instruction reads was loaded from. None if that is not known.
inline Id ImagePointer(const Module& module, Id id) {
  const Id image = PointerRoot(module, module.operand(id, 0));
  const bool described =
      module[image].op == Op::OpLoad &&
      module.type_of(module.operand(image, 0)).storage == StorageClass::UniformConstant;
  return described ? module.operand(image, 0) : Id{};
}

// Whether the instruction may go when its result is unused.
inline bool IsRemovable(const Module& module, Id id) {
  constexpr uint32_t kTexelOrdering =
      ImageOperands::kMakeTexelAvailable | ImageOperands::kMakeTexelVisible |
      ImageOperands::kNonPrivateTexel | ImageOperands::kVolatileTexel;
  const Op op = module[id].op;
  if (module[id].attributes.has(Attributes::kSealed)) return false;
  if (op == Op::OpLoad) {
    return IsPlainAccess(module, id) && !MayBeVolatile(module, module.operand(id, 0));
  }
  if (HasTrait(op, kReadsImage)) {
    return (module.literal(id, 0) & kTexelOrdering) == 0 &&
           !(ReadsStorageImage(op) && MayBeVolatile(module, ImagePointer(module, id)));
  }
  return HasTrait(op, kRemovable);
}

// For an instruction that reads an image: whether only a write can change what it gives.
bool IsPlainImageRead(const Module& module, Id id);

// Whether some operands give arithmetic undefined behaviour, and not just an undefined result.
inline bool MayTrap(const Module& module, Id id) {
  const Op op = module[id].op;
  return (grammar::kDivisions.Has(op) && op != Op::OpFDiv) || op == Op::OpConvertFToU ||
         op == Op::OpConvertFToS ||
         module[id].attributes.has(Attributes::kNoSignedWrap | Attributes::kNoUnsignedWrap);
}

// An instruction of a NonSemantic set.
bool IsNonSemantic(const Module& module, Id id);

}  // namespace spvfold::ir
