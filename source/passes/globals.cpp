#include "passes/globals.h"

#include <vector>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/policy.h"
#include "ir/types.h"

namespace spvfold::passes {
namespace {

using ir::Decorated;
using ir::Id;
using ir::Module;
using ir::Node;
using rules::Builder;

// The variable, or every member of its block.
bool IsWhollyDecorated(const Module& module, Id variable, Id block, Decoration kind) {
  if (FindDecoration(module, variable, kind)) return true;
  uint32_t members = 0;
  AnyDecoration(module, block, [&](const Decorated& decoration) {
    members += decoration.kind == kind ? 1 : 0;
    return false;
  });
  return members != 0 && members == module.type(block).count;
}

uint16_t BufferFlags(const Module& module, Id variable, Id block) {
  const bool uniform = module.type_of(variable).storage == StorageClass::Uniform &&
                       FindDecoration(module, block, Decoration::Block);
  if ((!uniform && !IsWhollyDecorated(module, variable, block, Decoration::NonWritable)) ||
      (LimitsOf(module, block) & ir::Limit::kSealsValue) != 0) {
    return 0;
  }
  // The same memory may be bound a second time and written there, if it is Aliased, or a storage
  // buffer that is not Restrict.
  const auto aliased = [](const Decorated& d) { return d.kind == Decoration::Aliased; };
  const bool alone = !AnyDecoration(module, variable, aliased) &&
                     !AnyDecoration(module, block, aliased) &&
                     (uniform || IsWhollyDecorated(module, variable, block, Decoration::Restrict));
  return alone ? Node::kReadOnly : Node::kNonWritable;
}

uint16_t MemoryFlags(const Module& module, Id variable) {
  const ir::Type& pointer = module.type_of(variable);
  if (pointer.kind != ir::Type::Kind::kPointer || module[variable].op != Op::OpVariable) return 0;
  if (module.has_volatile && (module.type(pointer.element).has_volatile ||
                              FindDecoration(module, variable, Decoration::Volatile))) {
    return Node::kVolatile;
  }
  Id block = pointer.element;
  for (int depth = module.type(block).depth;
       depth > 0 && module.type(block).kind == ir::Type::Kind::kArray; --depth) {
    block = module.type(block).element;
  }
  if ((LimitsOf(module, variable) & ir::Limit::kSealsValue) != 0) return 0;
  switch (pointer.storage) {
    case StorageClass::Function:
    case StorageClass::Private:
      return (LimitsOf(module, variable) & ir::Limit::kKeepsVariable) != 0 ? 0 : Node::kLocalMemory;
    case StorageClass::Input: {
      // These two change as the shader runs, and older modules do not mark them Volatile.
      const auto built_in =
          static_cast<BuiltIn>(FindDecoration(module, variable, Decoration::BuiltIn).value_or(0));
      return built_in == BuiltIn::HelperInvocation || built_in == BuiltIn::RayTmaxKHR
                 ? 0
                 : Node::kReadOnly;
    }
    case StorageClass::UniformConstant:
    case StorageClass::PushConstant:
      return Node::kReadOnly;
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
      return BufferFlags(module, variable, block);
    default:
      return 0;
  }
}

void LinkOperands(Module& module, Id id) {
  for (uint32_t i = 0; i < module[id].id_count; ++i) {
    module.set_operand(id, i, module[module.operand(id, i)].link);
  }
}

// The global that an OpSpecConstantOp or OpSpecConstantComposite comes to, if any.
Id FoldSpecExpression(Builder& builder, Id id) {
  Module& module = builder.module();
  const Node node = module[id];
  std::vector<Id> operands;
  operands.reserve(node.id_count);
  for (const uint32_t operand : module.operand_words(id)) operands.push_back({operand});
  if (node.op != Op::OpSpecConstantOp) {
    const uint32_t count = module.type(node.type).count;
    if (node.op == Op::OpSpecConstantCompositeReplicateEXT && count <= UINT16_MAX) {
      operands.resize(count, operands[0]);
    }
    return CompositeConstant(module, node.type, operands);
  }
  // The opcode comes before the expression's own literals, and the mask of ids after them.
  const std::span<const uint32_t> words = module.literals(id);
  if (!node.has(Node::kInterleaved) || words.size() + node.id_count > 33) return {};
  const std::vector<uint32_t> literals(words.begin() + 1, words.end() - 1);
  builder.Replacing({});
  const Id draft = builder.Draft(grammar::CoreOp(words[0]), node.type, operands, literals);
  module[draft].attributes = node.attributes;
  const Id value = builder.Add(draft);
  return module[value].has(Node::kGlobal) ? value : Id{};
}

Id DeclareSpecExpression(Builder& builder, Id id) {
  Module& module = builder.module();
  LinkOperands(module, id);
  if (!builder.Enabled(rules::PassRule::kSpecConstantOp) ||
      module[id].attributes.has(ir::Attributes::kSealed))
    return id;
  const Id value = FoldSpecExpression(builder, id);
  if (!value) {
    const bool plain = !IsDecorated(module, id);
    return plain ? module.Intern(id) : id;
  }
  builder.Note(rules::PassRule::kSpecConstantOp, id);
  if (!module[value].has(Node::kConstant)) return value;
  // It keeps its id, for the types and execution modes that name it.
  Node& node = module[id];
  node.op = module[value].op;
  node.flags &= ~Node::kInterleaved;
  node.first = module[value].first;
  node.id_count = module[value].id_count;
  node.literal_count = module[value].literal_count;
  return value;
}

// Memory that another global refers to can be seen through that one.
void ExposeOperands(Module& module, Id id) {
  for (const uint32_t operand : module.operand_words(id)) {
    module[Id{operand}].flags &= ~Node::kLocalMemory;
  }
}

Id Declare(Builder& builder, Id id) {
  Module& module = builder.module();
  switch (module[id].op) {
    case Op::OpConstantTrue:
    case Op::OpConstantFalse:
    case Op::OpConstant:
    case Op::OpConstantComposite:
    case Op::OpConstantCompositeReplicateEXT:
    case Op::OpConstantNull:
      return DeclareConstant(module, id);
    case Op::OpSpecConstantOp:
    case Op::OpSpecConstantComposite:
    case Op::OpSpecConstantCompositeReplicateEXT:
      return DeclareSpecExpression(builder, id);
    case Op::OpUndef:
      return module[id].has(Node::kAnnotated) ? id : module.Intern(id);
    case Op::OpVariable:
      module[id].flags |= MemoryFlags(module, id);
      return id;
    default:
      if (!module[id].type && grammar::Info(module[id].op).has_result) DeclareType(module, id);
      return id;
  }
}

ir::FloatControls ControlsOfAllEntryPoints(const Module& module) {
  ir::FloatControls controls;
  for (const Id id : module.preamble) {
    if (module[id].op != Op::OpEntryPoint) continue;
    controls.Include(EntryPointControls(module, module.operand(id, 0)));
  }
  if (module.Has(Capability::Linkage)) controls.Include(StrictestControls(module));
  return controls;
}

}  // namespace

void DeclareGlobals(Builder& builder) {
  Module& module = builder.module();
  const ir::FloatControls controls = ControlsOfAllEntryPoints(module);
  builder.BeginFunction(controls);
  module.ReserveGlobals(module.declarations.size());
  for (const Id id : module.declarations) {
    const Id link = Declare(builder, id);
    module[id].link = link;
  }
  for (const std::vector<Id>* section : {&module.declarations, &module.trailer}) {
    for (const Id id : *section) {
      if (!module[id].has(Node::kConstant)) ExposeOperands(module, id);
    }
  }
  for (const Id id : module.pinned) module[id].flags &= ~Node::kLocalMemory;
  for (const ir::Function& function : module.functions) {
    for (const Id variable : function.variables) {
      module[variable].flags |= MemoryFlags(module, variable);
    }
  }
}

}  // namespace spvfold::passes
