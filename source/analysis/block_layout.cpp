#include "analysis/block_layout.h"

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"

namespace spvfold::analysis {
namespace {

using ir::Id;
using ir::Module;

// Far more than a device allows a block, and small enough that no sum of offsets wraps.
constexpr uint64_t kMaxBytes = 1 << 24;
constexpr size_t kMaxIndices = 16;

bool IsUsable(uint64_t bytes) { return bytes < kMaxBytes && bytes % 4 == 0; }

bool EnterMember(const Module& module, uint32_t member, BlockPlace& place) {
  const auto find = [&](Decoration kind) {
    return FindDecoration(module, place.type, kind, member);
  };
  const uint32_t offset = find(Decoration::Offset).value_or(1);
  const ir::Type& part = module.type(PartType(module, place.type, member));
  const bool may_be_matrix = !part.numeric || part.shape.columns > 1;
  const uint32_t stride = may_be_matrix ? find(Decoration::MatrixStride).value_or(0) : 0;
  const bool row_major = stride != 0 && find(Decoration::RowMajor);
  place.offset += offset;
  place.column_stride = row_major ? 4 : stride;
  place.row_stride = row_major ? stride : 4;
  return IsUsable(offset) && IsUsable(stride);
}

bool Enter(const Module& module, Id index, BlockPlace& place) {
  const ir::Type& type = module.type(place.type);
  const std::optional<uint64_t> known = IndexValue(module, index);
  const bool open_ended = module[place.type].op == Op::OpTypeRuntimeArray && known;
  const uint64_t count = open_ended ? std::min(*known, kMaxBytes) + 1 : type.count;
  if (known.value_or(0) >= count) return false;
  if (type.kind == ir::Type::Kind::kStruct) {
    if (!known || !EnterMember(module, static_cast<uint32_t>(*known), place)) return false;
  } else {
    const uint32_t stride =
        type.kind == ir::Type::Kind::kVector ? place.row_stride
        : type.kind == ir::Type::Kind::kMatrix
            ? place.column_stride
            : FindDecoration(module, place.type, Decoration::ArrayStride).value_or(0);
    if (stride == 0 || !IsUsable(stride) || !IsUsable(stride * count)) return false;
    place.offset += static_cast<uint32_t>(known.value_or(0)) * stride;
    if (!known) place.indices.push_back({index, stride, type.count});
  }
  place.type = PartType(module, place.type, known.value_or(0));
  return true;
}

}  // namespace

bool IsParameterBlock(const Module& module, Id variable) {
  if (module.host_blocks) return std::ranges::count(*module.host_blocks, variable) != 0;
  if (module[variable].op != Op::OpVariable || !module[variable].has(ir::Node::kReadOnly))
    return false;
  const ir::Type& pointer = module.type_of(variable);
  if (!FindDecoration(module, pointer.element, Decoration::Block)) return false;
  return pointer.storage == StorageClass::PushConstant ||
         (pointer.storage == StorageClass::Uniform &&
          FindDecoration(module, variable, Decoration::Binding));
}

std::optional<BlockPlace> LocateInBlock(const Module& module, Id pointer) {
  std::array<Id, kMaxIndices> indices;  // Last first.
  size_t count = 0;
  for (size_t links = 0; ir::IsAccessChain(module[pointer].op) && links < kMaxIndices; ++links) {
    if (count + module[pointer].id_count > kMaxIndices + 1) return std::nullopt;
    for (uint32_t i = module[pointer].id_count; i-- > 1;)
      indices[count++] = module.operand(pointer, i);
    pointer = module.operand(pointer, 0);
  }
  if (!IsParameterBlock(module, pointer)) return std::nullopt;
  BlockPlace place{pointer, module.type_of(pointer).element};
  while (count != 0) {
    if (!Enter(module, indices[--count], place)) return std::nullopt;
  }
  return place;
}

}  // namespace spvfold::analysis
