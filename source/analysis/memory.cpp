#include "analysis/memory.h"

#include "ir/annotations.h"
#include "ir/policy.h"
#include "ir/traits.h"

namespace spvfold::analysis {
namespace {

using ir::Decorated;
using ir::Id;
using ir::Module;
using ir::Node;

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

}  // namespace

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

bool WritesSharedMemory(const Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpStore || !IsPlainAccess(module, id)) return !ir::HasTrait(op, ir::kTerminator);
  const StorageClass storage = module.type_of(module.operand(id, 0)).storage;
  return storage != StorageClass::Function && storage != StorageClass::Private &&
         storage != StorageClass::Output && storage != StorageClass::Workgroup;
}

}  // namespace spvfold::analysis
