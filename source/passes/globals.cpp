#include "passes/globals.h"

#include <map>
#include <set>
#include <vector>

#include "analysis/memory.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/origin.h"
#include "ir/types.h"

namespace spvfold::passes {
namespace {

using ir::Id;
using ir::Module;
using ir::Node;
using rules::Builder;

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
  for (uint32_t i = 0; i < module[id].id_count; ++i) {
    module.set_operand(id, i, module.canonical(module.operand(id, i)));
  }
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
      module[id].flags |= analysis::MemoryFlags(module, id);
      return id;
    default:
      if (!module[id].type && grammar::Info(module[id].op).has_result) DeclareType(module, id);
      return id;
  }
}

// Of a specialization constant that has no other decoration.
std::optional<uint32_t> OnlySpecId(const Module& module, Id id) {
  if (module[id].op < Op::OpSpecConstantTrue || module[id].op > Op::OpSpecConstant ||
      AnyDecoration(module, id,
                    [](const ir::Decorated& d) { return d.kind != Decoration::SpecId; })) {
    return std::nullopt;
  }
  return FindDecoration(module, id, Decoration::SpecId);
}

// Reflection lists a constant that sets a mode, such as the size of a workgroup, apart from others.
std::set<Id> OperandsOfModes(const Module& module) {
  std::set<Id> operands;
  for (const Id id : module.preamble) {
    if (module[id].op != Op::OpExecutionModeId) continue;
    for (const uint32_t operand : module.operand_words(id)) operands.insert({operand});
  }
  return operands;
}

ir::FloatControls ControlsOfAllEntryPoints(const Module& module) {
  ir::FloatControls controls;
  for (const auto& [function, own] : ControlsOfEntryPoints(module)) controls.Include(own);
  if (module.Has(Capability::Linkage)) controls.Include(StrictestControls(module));
  return controls;
}

}  // namespace

void RedeclareExpressions(Builder& builder) {
  Module& module = builder.module();
  const ir::FloatControls controls = ControlsOfAllEntryPoints(module);
  builder.BeginFunction(controls);
  for (const Id id : module.declarations) {
    const Op op = module[id].op;
    if (op == Op::OpSpecConstantOp || op == Op::OpSpecConstantComposite ||
        op == Op::OpSpecConstantCompositeReplicateEXT)
      module.canonical.Bind(id, DeclareSpecExpression(builder, id));
  }
}

void DeclareGlobals(Builder& builder) {
  Module& module = builder.module();
  const ir::FloatControls controls = ControlsOfAllEntryPoints(module);
  builder.BeginFunction(controls);
  const std::set<Id> in_modes = OperandsOfModes(module);
  std::map<uint32_t, Id> by_spec_id;
  for (const Id id : module.declarations) {
    Id value = Declare(builder, id);
    if (const auto spec_id = OnlySpecId(module, id); spec_id && !in_modes.contains(id)) {
      const Id first = by_spec_id.emplace(*spec_id, id).first->second;
      if (module.SameContent(first, id) && builder.Enabled(rules::PassRule::kReuse)) value = first;
    }
    if (value != id) module.canonical.Bind(id, value);
  }
  for (const std::vector<Id>* section : {&module.declarations, &module.trailer}) {
    for (const Id id : *section) {
      if (!module[id].has(Node::kConstant) && !IsWeakDescription(module, id))
        ExposeOperands(module, id);
    }
  }
  for (const Id id : module.pinned) module[id].flags &= ~(Node::kLocalMemory | Node::kOwnOutput);
  if (!analysis::OutputsAreOwn(module)) {
    for (const Id id : module.declarations) module[id].flags &= ~Node::kOwnOutput;
  }
  for (const ir::Function& function : module.functions) {
    for (const Id variable : function.variables) {
      module[variable].flags |= analysis::MemoryFlags(module, variable);
    }
  }
}

}  // namespace spvfold::passes
