#include "bake/catalog.h"

#include "bake/scalars.h"
#include "ir/annotations.h"
#include "ir/types.h"
#include "passes/globals.h"
#include "rules/builder.h"

namespace spvfold::bake {
namespace {

using ir::Id;
using ir::Module;
using Kind = ir::Type::Kind;

// A few nested structs can have billions of members between them.
constexpr size_t kMaxListed = 1 << 16;
constexpr int kMaxDepth = 32;

Id WithoutArrays(const Module& module, Id type) {
  for (int i = 0; i < kMaxDepth && module.type(type).kind == Kind::kArray; ++i) {
    type = module.type(type).element;
  }
  return type;
}

void AddConstant(const Module& module, Id id, Catalog& catalog) {
  const ir::Type& type = module.type_of(id);
  const bool is_number = module[id].op == Op::OpSpecConstant;
  if (type.kind != Kind::kScalar || is_number == type.is(eval::Kind::kBool)) return;
  const uint64_t bits = is_number ? module.literal(id, 0) | uint64_t{module.literal(id, 1)} << 32
                                  : uint64_t{module[id].op == Op::OpSpecConstantTrue};
  catalog.constants.push_back({id, FindDecoration(module, id, Decoration::SpecId),
                               FindName(module, id), type, bits & eval::LowBits(type.shape.width)});
}

void AddVariable(const Module& module, Id id, Catalog& catalog) {
  const ir::Type& pointer = module.type_of(id);
  const Id inner = WithoutArrays(module, pointer.element);
  Block block{id, pointer.element};
  if (pointer.storage == StorageClass::PushConstant) {
    block.kind = ConstantKind::kPushConstant;
    block.number = "push";
  } else if (pointer.storage == StorageClass::Uniform) {
    // With BufferBlock it is a storage buffer, which the shader may write.
    if (!FindDecoration(module, inner, Decoration::Block)) return;
    const uint32_t set = FindDecoration(module, id, Decoration::DescriptorSet).value_or(0);
    const std::optional<uint32_t> binding = FindDecoration(module, id, Decoration::Binding);
    if (binding) block.number = std::to_string(set) + "." + std::to_string(*binding);
  } else {
    // OpenGL has uniforms outside of blocks.
    const bool is_data = module.type(inner).numeric || module.type(inner).kind == Kind::kStruct;
    if (pointer.storage != StorageClass::UniformConstant || module.is_kernel || !is_data) return;
  }
  block.instance = FindName(module, id);
  if (pointer.storage != StorageClass::UniformConstant) block.type_name = FindName(module, inner);
  if (!block.name().empty()) catalog.blocks.push_back(std::move(block));
}

// The globals on which more depends than instructions and other constants.
ir::SideTable<bool> FindShaping(const Module& module) {
  ir::SideTable<bool> shapes;
  for (const Id id : module.pinned) shapes[id] = true;
  shapes[module.workgroup_size] = true;
  for (const std::vector<Id>* section : {&module.preamble, &module.declarations}) {
    for (auto id = section->rbegin(); id != section->rend(); ++id) {
      const Op op = module[*id].op;
      const bool only_passes_on =
          op == Op::OpSpecConstantOp || op == Op::OpSpecConstantComposite || op == Op::OpExtInst;
      if (only_passes_on && !shapes.Get(*id)) continue;
      for (const uint32_t operand : module.operand_words(*id)) shapes[{operand}] = true;
    }
  }
  return shapes;
}

// An array of structs is listed whole, and then by the members of its first element.
void ListParts(const Module& module, Id type, const ConstantInfo& place, int depth, size_t& visited,
               std::vector<ConstantInfo>& list) {
  if (++visited > kMaxListed || depth == kMaxDepth) return;
  const auto list_part = [&](uint32_t index, const std::string& name, const std::string& number) {
    ListParts(module, PartType(module, type, index),
              {place.kind, place.name + name, place.number.empty() ? "" : place.number + number},
              depth + 1, visited, list);
  };
  if (module.type(type).kind == Kind::kStruct) {
    for (uint32_t i = 0; i < module.type(type).count; ++i) {
      list_part(i, "." + MemberName(module, type, i), "." + std::to_string(i));
    }
    return;
  }
  list.push_back(place);
  list.back().type = TypeName(module, type);
  const ir::Type& inner = module.type(WithoutArrays(module, type));
  if (inner.kind == Kind::kStruct) {
    list_part(0, "[0]", "[0]");
  } else if (!inner.numeric) {
    list.pop_back();
  }
}

}  // namespace

Module Declared(const Module& module, const Baking& baking) {
  Module copy = module;
  const rules::Settings settings;
  rules::Builder builder(copy, settings);
  BakeConstants(copy, baking);
  passes::DeclareGlobals(builder);
  return copy;
}

Catalog MakeCatalog(const Module& module) {
  Catalog catalog;
  for (const Id id : module.declarations) {
    const Op op = module[id].op;
    if (op == Op::OpSpecConstant || op == Op::OpSpecConstantTrue || op == Op::OpSpecConstantFalse) {
      AddConstant(module, id, catalog);
    } else if (op == Op::OpVariable) {
      AddVariable(module, id, catalog);
    }
  }
  const ir::SideTable<bool> shapes = FindShaping(module);
  for (size_t i = 0; i < catalog.constants.size(); ++i) {
    SpecConstant& constant = catalog.constants[i];
    constant.shapes = shapes.Get(constant.node) || constant.type.storage_only;
    if (!constant.name.empty()) catalog.by_name.emplace(constant.name, i);
    if (constant.spec_id) catalog.by_spec_id.emplace(*constant.spec_id, i);
  }
  return catalog;
}

std::vector<ConstantInfo> ListConstants(const Module& module, const Catalog& catalog) {
  std::vector<ConstantInfo> list;
  for (const SpecConstant& constant : catalog.constants) {
    const std::string name = constant.name.empty() ? constant.number() : constant.name;
    if (name.empty()) continue;
    list.push_back({ConstantKind::kSpecialization, name, constant.number(),
                    NumericTypeName(constant.type),
                    ScalarToJson(constant.default_bits, constant.type)});
  }
  size_t visited = 0;
  for (const Block& block : catalog.blocks) {
    ListParts(module, block.type, {block.kind, block.name(), block.number}, 0, visited, list);
  }
  return list;
}

std::string MemberName(const Module& module, Id type, uint32_t member) {
  const std::string name = FindName(module, type, member);
  return name.empty() ? std::to_string(member) : name;
}

std::string TypeName(const Module& module, Id type) {
  std::string lengths;
  for (int i = 0; i < kMaxDepth && module.type(type).kind == Kind::kArray; ++i) {
    const uint32_t count = module.type(type).count;
    lengths += count != 0 ? "[" + std::to_string(count) + "]" : "[]";
    type = module.type(type).element;
  }
  const ir::Type& inner = module.type(type);
  if (inner.numeric) return NumericTypeName(inner) + lengths;
  if (inner.kind != Kind::kStruct)
    return (inner.kind == Kind::kPointer ? "pointer" : "opaque") + lengths;
  const std::string name = FindName(module, type);
  return (name.empty() ? "struct" : name) + lengths;
}

}  // namespace spvfold::bake
