#include "analysis/resources.h"

#include "ir/annotations.h"

namespace spvfold::analysis {
namespace {

using ir::Id;

constexpr int kMaxStructDepth = 255;

// Of a member that is no struct.
std::optional<uint64_t> BytesOf(const ir::Module& module, Id block, uint32_t member) {
  const Id type = module.operand(block, member);
  const Id element = module.operand(type, 0);
  const auto find = [&](Decoration kind) { return FindDecoration(module, block, kind, member); };
  switch (module[type].op) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat:
      return module.literal(type, 0) / 8;
    case Op::OpTypePointer:
      return 8;
    case Op::OpTypeVector:
      return uint64_t{module.literal(element, 0) / 8} * module.literal(type, 0);
    case Op::OpTypeMatrix:
      return uint64_t{find(Decoration::MatrixStride).value_or(0)} *
             module.literal(find(Decoration::RowMajor) ? element : type, 0);
    case Op::OpTypeArray: {
      const Id length = module.canonical(module.operand(type, 1));
      if (module[length].op != Op::OpConstant) return std::nullopt;
      return uint64_t{FindDecoration(module, type, Decoration::ArrayStride).value_or(0)} *
             module.literal(length, 0);
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string Slot::text() const {
  return bound ? std::to_string(set) + "." + std::to_string(binding) : "push";
}

std::vector<Resource> ListResources(const ir::Module& module) {
  std::vector<Resource> resources;
  for (const Id id : module.declarations) {
    if (module[id].op != Op::OpVariable) continue;
    const StorageClass storage{module.literal(id, 0)};
    const std::optional<uint32_t> binding = FindDecoration(module, id, Decoration::Binding);
    if (!binding && storage != StorageClass::PushConstant) continue;
    Resource& resource = resources.emplace_back(Resource{id, module.operand(module[id].type, 0)});
    if (storage != StorageClass::PushConstant) {
      resource.slot = {true, FindDecoration(module, id, Decoration::DescriptorSet).value_or(0),
                       binding.value_or(0)};
    }
    if (module[resource.type].op != Op::OpTypeStruct) continue;
    if (storage == StorageClass::StorageBuffer ||
        FindDecoration(module, resource.type, Decoration::BufferBlock)) {
      resource.kind = Resource::Kind::kStorage;
    } else if (FindDecoration(module, resource.type, Decoration::Block)) {
      resource.kind = Resource::Kind::kParameters;
    }
  }
  return resources;
}

std::string NameOf(const ir::Module& module, const Resource& resource) {
  const std::string name = FindName(module, resource.variable);
  return name.empty() && resource.kind != Resource::Kind::kOther ? FindName(module, resource.type)
                                                                 : name;
}

std::optional<uint32_t> EndOf(const ir::Module& module, Id block) {
  const bool wide = module.Has(Capability::Float64) || module.Has(Capability::Int64);
  uint64_t end = 0;
  for (int depth = 0; depth < kMaxStructDepth; ++depth) {
    uint32_t last = 0;
    uint32_t start = 0;
    for (uint32_t i = 0; i < module[block].id_count; ++i) {
      const uint32_t offset = FindDecoration(module, block, Decoration::Offset, i).value_or(0);
      if (offset < start) continue;
      start = offset;
      last = i;
    }
    end += start;
    if (module[module.operand(block, last)].op == Op::OpTypeStruct) {
      block = module.operand(block, last);
      continue;
    }
    const std::optional<uint64_t> bytes =
        module[block].id_count == 0 ? 0 : BytesOf(module, block, last);
    if (!bytes || *bytes > INT32_MAX || end + *bytes > INT32_MAX) break;
    // A struct is padded to its alignment, which is that of a dvec4 at most.
    const uint32_t alignment = wide && depth != 0 ? 32 : 16;
    return static_cast<uint32_t>((end + *bytes + alignment - 1) / alignment * alignment);
  }
  return std::nullopt;
}

}  // namespace spvfold::analysis
