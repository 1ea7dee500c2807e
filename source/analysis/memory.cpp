#include "analysis/memory.h"

#include <algorithm>

#include "grammar/families.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/policy.h"
#include "ir/traits.h"
#include "ir/types.h"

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

bool IsAliased(const Module& module, Id variable, Id block) {
  const auto aliased = [](const Decorated& d) { return d.kind == Decoration::Aliased; };
  return AnyDecoration(module, variable, aliased) || AnyDecoration(module, block, aliased);
}

uint16_t BufferFlags(const Module& module, Id variable, Id block) {
  if (module.type(block).has_ordered) return 0;
  const bool uniform = module.type_of(variable).storage == StorageClass::Uniform &&
                       FindDecoration(module, block, Decoration::Block);
  // The same memory may be bound a second time and written there, if it is Aliased, or a storage
  // buffer that is not Restrict.
  const bool alone = !IsAliased(module, variable, block) &&
                     (uniform || IsWhollyDecorated(module, variable, block, Decoration::Restrict));
  if (uniform || IsWhollyDecorated(module, variable, block, Decoration::NonWritable))
    return Node::kPlainShared | (alone ? Node::kReadOnly : Node::kNonWritable);
  return Node::kPlainShared | (alone ? Node::kUnaliased : 0);
}

uint16_t WorkgroupFlags(const Module& module, Id variable, Id block) {
  if (module.type(block).has_ordered) return 0;
  // All Workgroup blocks start at the same address.
  const bool alone =
      !IsAliased(module, variable, block) && !FindDecoration(module, block, Decoration::Block);
  return Node::kPlainShared | (alone ? Node::kUnaliased : 0);
}

template <typename Test>
bool AnyEntryPoint(const Module& module, Test test) {
  return std::ranges::any_of(module.preamble, [&](Id id) {
    return module[id].op == Op::OpEntryPoint &&
           test(static_cast<ExecutionModel>(module.instruction(module.source(id).offset)[1]));
  });
}

// Sets the space and the aliasing of the location's root. False if it is not followed.
bool DescribeRoot(const Module& module, Location& location) {
  const Node& root = module[location.root];
  const ir::Type& pointer = module.type(root.type);
  if (pointer.kind != ir::Type::Kind::kPointer) return false;
  constexpr unsigned kOwn = Node::kLocalMemory | Node::kOwnOutput;
  // Any other pointer may lead into the midst of something that is ordered.
  const bool plain = root.op == Op::OpVariable
                         ? root.has(kOwn | Node::kPlainShared)
                         : !module.has_volatile && !module.has_coherent && !module.has_sealed &&
                               !module.type(pointer.element).has_ordered;
  if (!plain) return false;
  location.unaliased = root.has(kOwn | Node::kUnaliased);
  switch (pointer.storage) {
    case StorageClass::Function:
    case StorageClass::Private:
      location.space = Space::kLocal;
      return true;
    case StorageClass::Output:
      location.space = Space::kOutput;
      return root.has(Node::kOwnOutput);
    case StorageClass::Workgroup:
      location.space = Space::kWorkgroup;
      return true;
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
      // It may be an array of descriptors.
      for (Id type = pointer.element; module.type(type).kind == ir::Type::Kind::kArray &&
                                      location.descriptors < Location::kMaxDepth;
           type = module.type(type).element) {
        ++location.descriptors;
      }
      [[fallthrough]];
    case StorageClass::PhysicalStorageBuffer:
      location.space = Space::kBuffer;
      return true;
    default:
      return false;
  }
}

// What an instruction that is not followed may do through this pointer.
Effect::Kind UnknownAccess(const Module& module, Id pointer) {
  switch (module.type_of(pointer).storage) {
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer:
    case StorageClass::Workgroup:
    case StorageClass::Image:
      return Effect::Kind::kTouchesShared;
    default:
      return Effect::Kind::kAnything;
  }
}

Effect AccessEffect(const Module& module, Id id) {
  const bool reads = module[id].op == Op::OpLoad;
  const Id pointer = module.operand(id, 0);
  Effect effect;
  if (IsPlainAccess(module, id)) {
    if (reads && module[PointerRoot(module, pointer)].has(Node::kReadOnly)) return effect;
    effect.kind = reads ? Effect::Kind::kRead : Effect::Kind::kWrite;
    if (Locate(module, pointer, effect.location)) return effect;
  }
  effect.kind = UnknownAccess(module, pointer);
  return effect;
}

bool IsShared(Space space) { return space == Space::kBuffer || space == Space::kWorkgroup; }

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
      if (built_in == BuiltIn::HelperInvocation || built_in == BuiltIn::RayTmaxKHR) return 0;
      const auto is_guarded = [](const Decorated& d) {
        return d.kind == Decoration::BuiltIn && !d.operands.empty() &&
               !ir::IsAlwaysReadable(BuiltIn{d.operands[0]});
      };
      const bool guarded =
          AnyDecoration(module, variable, is_guarded) || AnyDecoration(module, block, is_guarded);
      return Node::kReadOnly | (guarded ? Node::kGuarded : 0);
    }
    case StorageClass::UniformConstant:
    case StorageClass::PushConstant:
      return Node::kReadOnly;
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
      return BufferFlags(module, variable, block);
    case StorageClass::Workgroup:
      return WorkgroupFlags(module, variable, block);
    case StorageClass::Output:
      return module.type(block).has_ordered || IsAliased(module, variable, block)
                 ? 0
                 : Node::kOwnOutput;
    default:
      return 0;
  }
}

bool OutputsAreOwn(const Module& module) {
  return !module.Has(Capability::Linkage) && !AnyEntryPoint(module, [](ExecutionModel model) {
    return model != ExecutionModel::Vertex && model != ExecutionModel::TessellationEvaluation &&
           model != ExecutionModel::Geometry && model != ExecutionModel::Fragment;
  });
}

bool HasHelperInvocations(const Module& module) {
  return module.Has(Capability::Linkage) || AnyEntryPoint(module, [](ExecutionModel model) {
           return model == ExecutionModel::Fragment;
         });
}

bool WritesSharedMemory(const Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpStore || !IsPlainAccess(module, id)) return !ir::HasTrait(op, ir::kTerminator);
  const ir::Type& pointer = module.type_of(module.operand(id, 0));
  return pointer.kind != ir::Type::Kind::kPointer ||
         (pointer.storage != StorageClass::Function && pointer.storage != StorageClass::Private &&
          pointer.storage != StorageClass::Output && pointer.storage != StorageClass::Workgroup);
}

bool Location::Covers(const Location& other) const {
  return root == other.root && depth <= other.depth &&
         std::equal(path.begin(), path.begin() + depth, other.path.begin());
}

bool Location::MayOverlap(const Location& other) const {
  if (space != other.space) return false;
  if (root != other.root) return !unaliased || !other.unaliased;
  for (uint32_t i = 0; i < std::min(depth, other.depth); ++i) {
    if (path[i] == other.path[i]) continue;
    // Two descriptors may hold one buffer, at any offsets.
    if (i < descriptors) return true;
    if (((path[i] | other.path[i]) & kComputed) == 0) return false;
  }
  return true;
}

bool Location::IsFixed(const Module& module) const {
  return module[root].op == Op::OpVariable &&
         std::all_of(path.begin(), path.begin() + depth, [](uint32_t i) { return i < kComputed; });
}

Id Location::Type(const Module& module, uint32_t steps) const {
  Id type = module.type_of(root).element;
  for (uint32_t i = 0; i < steps; ++i)
    type = PartType(module, type, path[i] < kComputed ? path[i] : 0);
  return type;
}

bool Locate(const Module& module, Id pointer, Location& location) {
  location = {.root = PointerRoot(module, pointer)};
  if (!DescribeRoot(module, location)) return false;
  // The indices gather last first.
  for (Id link = pointer;; link = module.operand(link, 0)) {
    location.non_uniform |= module[link].attributes.has(ir::Attributes::kNonUniform);
    if (link == location.root) break;
    for (uint32_t i = module[link].id_count; i-- > 1;) {
      const Id index = module.operand(link, i);
      const uint64_t known = IndexValue(module, index).value_or(UINT64_MAX);
      if (!location.Push(known < Location::kComputed ? known : Location::kComputed | index.index))
        return false;
    }
  }
  std::reverse(location.path.begin(), location.path.begin() + location.depth);
  return true;
}

bool Effect::MayRead(const Location& place) const {
  if (kind == Effect::Kind::kRead) return location.MayOverlap(place);
  if (kind == Effect::Kind::kReadsTexels) return place.space == Space::kBuffer;
  return kind != Effect::Kind::kWrite && MayWrite(place);
}

bool Effect::MayWrite(const Location& place) const {
  if (kind == Effect::Kind::kWrite) return location.MayOverlap(place);
  return kind == Effect::Kind::kAnything ||
         (kind == Effect::Kind::kTouchesShared && IsShared(place.space));
}

bool Effect::CommutesWith(const Effect& other) const {
  // Even arithmetic must stay behind an exit that guards it.
  if (kind == Effect::Kind::kAnything || other.kind == Effect::Kind::kAnything) return false;
  if (kind == Effect::Kind::kNone || other.kind == Effect::Kind::kNone) return true;
  if (kind == Effect::Kind::kWrite) return !other.MayRead(location) && !other.MayWrite(location);
  if (kind == Effect::Kind::kRead) return !other.MayWrite(location);
  if (other.kind == Effect::Kind::kRead || other.kind == Effect::Kind::kWrite)
    return other.CommutesWith(*this);
  return kind == Effect::Kind::kReadsTexels && other.kind == Effect::Kind::kReadsTexels;
}

Effect EffectOf(const Module& module, Id id) {
  const Op op = module[id].op;
  if (module[id].attributes.has(ir::Attributes::kSealed)) return {Effect::Kind::kAnything};
  if (op == Op::OpLoad || op == Op::OpStore) return AccessEffect(module, id);
  if (ir::HasTrait(op, ir::kReadsImage))
    return {IsPlainImageRead(module, id) ? Effect::Kind::kReadsTexels
                                         : Effect::Kind::kTouchesShared};
  if (ir::HasTrait(op, ir::kRemovable)) return {};
  if (grammar::kCoreAtomics.Has(op)) return {UnknownAccess(module, module.operand(id, 0))};
  switch (op) {
    case Op::OpControlBarrier:
    case Op::OpMemoryBarrier:
    case Op::OpImageWrite:
    case Op::OpBeginInvocationInterlockEXT:
    case Op::OpEndInvocationInterlockEXT:
    case Op::OpDemoteToHelperInvocation:
      return {Effect::Kind::kTouchesShared};
    default:
      return {Effect::Kind::kAnything};
  }
}

}  // namespace spvfold::analysis
