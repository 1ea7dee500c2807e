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

Id AddStruct(Module& module, std::vector<Id> types, std::span<const NewBlock::Member> members) {
  auto index = static_cast<uint32_t>(types.size());
  for (const NewBlock::Member& member : members) types.push_back(member.type);
  const Id type = AddType(module, Op::OpTypeStruct, types);
  for (const auto& [unused, offset, name] : members) {
    module.added_annotations.push_back(
        {type, Op::OpMemberDecorate, {index, static_cast<uint32_t>(Decoration::Offset), offset}});
    std::vector<uint32_t> named = grammar::StringWords(name);
    named.insert(named.begin(), index++);
    if (!name.empty()) module.added_annotations.push_back({type, Op::OpMemberName, named});
  }
  return type;
}

}  // namespace

void ExtendBlock(Module& module, Id variable, std::span<const NewBlock::Member> members) {
  const Id old = module.type_of(variable).element;
  std::vector<Id> types;
  for (const uint32_t word : module.operand_words(old)) types.push_back({word});
  const Id type = AddStruct(module, std::move(types), members);
  module[type].origin = old;
  module[type].flags |= module[old].flags & Node::kAnnotated;
  const Id pointer = PointerType(module, module.type_of(variable).storage, type);
  module[variable].type = pointer;
  module.added_blocks.push_back(variable);
}

Id AddBlock(Module& module, const NewBlock& block) {
  const Id type = AddStruct(module, {}, block.members);
  Decorate(module, type, block.kind);
  const Id variable = module.Add(Op::OpVariable, PointerType(module, block.storage, type), {},
                                 {static_cast<uint32_t>(block.storage)});
  module[variable].flags =
      Node::kGlobal | (block.kind == Decoration::Block || block.read_only ? Node::kReadOnly : 0);
  if (block.storage != StorageClass::PushConstant) {
    Decorate(module, variable, Decoration::DescriptorSet, {block.set});
    Decorate(module, variable, Decoration::Binding, {block.binding});
  }
  if (block.read_only) Decorate(module, variable, Decoration::NonWritable);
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
