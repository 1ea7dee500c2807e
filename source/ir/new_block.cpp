#include "ir/new_block.h"

#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::ir {
namespace {

Id AddType(Module& module, Op op, std::span<const Id> operands) {
  const Id id = module.Add(op, {}, operands);
  module[id].flags = Node::kGlobal;
  DeclareType(module, id);
  return id;
}

void Decorate(Module& module, Id target, Decoration kind, std::vector<uint32_t> operands = {}) {
  operands.insert(operands.begin(), static_cast<uint32_t>(kind));
  module.added_annotations.push_back({target, Op::OpDecorate, std::move(operands)});
}

}  // namespace

Id AddBlock(Module& module, const NewBlock& block) {
  std::vector<Id> types;
  types.reserve(block.members.size());
  for (const NewBlock::Member& member : block.members) types.push_back(member.type);
  const Id type = AddType(module, Op::OpTypeStruct, types);
  Decorate(module, type, block.kind);
  for (uint32_t i = 0; i < types.size(); ++i) {
    module.added_annotations.push_back(
        {type,
         Op::OpMemberDecorate,
         {i, static_cast<uint32_t>(Decoration::Offset), block.members[i].offset}});
  }
  const Id variable = module.Add(Op::OpVariable, PointerType(module, block.storage, type), {},
                                 {static_cast<uint32_t>(block.storage)});
  module[variable].flags = Node::kGlobal | (block.kind == Decoration::Block ? Node::kReadOnly : 0);
  if (block.storage != StorageClass::PushConstant) {
    Decorate(module, variable, Decoration::DescriptorSet, {block.set});
    Decorate(module, variable, Decoration::Binding, {block.binding});
  }
  if (!block.name.empty())
    module.added_annotations.push_back({variable, Op::OpName, grammar::StringWords(block.name)});
  module.added_blocks.push_back(variable);
  return variable;
}

Id AddArrayType(Module& module, Id element, uint32_t length, uint32_t stride) {
  const Id operands[] = {element, IndexConstant(module, length)};
  const Id type = AddType(module, Op::OpTypeArray, operands);
  Decorate(module, type, Decoration::ArrayStride, {stride});
  return type;
}

}  // namespace spvfold::ir
