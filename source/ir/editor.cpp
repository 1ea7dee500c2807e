#include "ir/editor.h"

#include <vector>

#include "grammar/families.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::ir {
namespace {

using enum Op;

constexpr uint16_t kStrict = Attributes::kNoContraction | Attributes::kFeedsPrecise |
                             Attributes::kFeedsInvariant | Attributes::kApart;

// A fixed place that is there in an input or a push constant. What a descriptor leads to may not
// be, and nor may the vertices of a patch.
bool IsAlwaysThere(const Module& module, Id pointer) {
  const bool chain = IsAccessChain(module[pointer].op);
  const Id root = chain ? module.operand(pointer, 0) : pointer;
  const StorageClass storage = module.type_of(root).storage;
  if (!module[root].has(Node::kReadOnly) || module[root].has(Node::kGuarded) ||
      (storage != StorageClass::Input && storage != StorageClass::PushConstant)) {
    return false;
  }
  Id type = module.type_of(root).element;
  if (storage == StorageClass::Input && module.type(type).kind == Type::Kind::kArray &&
      module.Has(Capability::Tessellation)) {
    return false;
  }
  for (uint32_t i = 1; chain && i < module[pointer].id_count; ++i) {
    const uint64_t index = IndexValue(module, module.operand(pointer, i)).value_or(UINT64_MAX);
    if (index >= module.type(type).count) return false;
    type = PartType(module, type, index);
  }
  return true;
}

// Whether an index of the access chain must be dynamically uniform: one that chooses a descriptor,
// unless that is NonUniform, or an element of push constants.
bool HasUniformIndex(const Module& module, Id chain, bool non_uniform) {
  const Type& pointer = module.type_of(module.operand(chain, 0));
  const bool descriptors = pointer.storage == StorageClass::UniformConstant ||
                           pointer.storage == StorageClass::Uniform ||
                           pointer.storage == StorageClass::StorageBuffer;
  if (descriptors ? non_uniform : pointer.storage != StorageClass::PushConstant) return false;
  // Arrays of descriptors have no stride, and those inside a block have one.
  Id type = pointer.element;
  for (uint32_t i = 1; i < module[chain].id_count; ++i, type = module.type(type).element) {
    const bool chooses = module[type].op != OpTypeStruct &&
                         !FindDecoration(module, type, Decoration::ArrayStride) &&
                         !module.type(type).numeric;
    if (descriptors && !chooses) return false;
    if (!module[module.operand(chain, i)].has(Node::kGlobal)) return true;
  }
  return false;
}

// Whether it is a resource or a pointer that such an index may have led to.
bool MayRestOnUniformIndex(const Module& module, Id id, bool non_uniform, int depth = 0) {
  constexpr int kMaxDepth = 16;
  const Node& node = module[id];
  const Type& type = module.type(node.type);
  const bool pointer = type.kind == Type::Kind::kPointer;
  if (node.has(Node::kGlobal) || type.numeric || !node.type || (!pointer && type.leaves != 0) ||
      (pointer && (type.storage == StorageClass::PhysicalStorageBuffer || IsVariable(node.op)))) {
    return false;
  }
  // A parameter, a phi, or a handle that was in a local variable, may come from anywhere.
  if (depth == kMaxDepth || node.id_count == 0 || node.op == OpPhi || node.op == OpFunctionCall ||
      (node.op == OpLoad &&
       module[PointerRoot(module, module.operand(id, 0))].has(Node::kLocalMemory))) {
    return true;
  }
  non_uniform |= node.attributes.has(Attributes::kNonUniform);
  if (IsAccessChain(node.op) && HasUniformIndex(module, id, non_uniform)) return true;
  return std::ranges::any_of(module.operand_words(id), [&](uint32_t operand) {
    return MayRestOnUniformIndex(module, {operand}, non_uniform, depth + 1);
  });
}

}  // namespace

bool Editor::MayMove(Id id) const {
  const auto rests = [&](uint32_t word) { return MayRestOnUniformIndex(module_, {word}, false); };
  return MayMerge(id) &&
         (IsAccessChain(module_[id].op) ? !rests(id.index)
                                        : std::ranges::none_of(module_.operand_words(id), rests));
}

bool Editor::MaySpeculate(Id id) const {
  const Node& node = module_[id];
  if (node.attributes.has(Attributes::kPinned)) return false;
  if (HasTrait(node.op, kSpeculatable)) {
    return module_.type(node.type).numeric &&
           !node.attributes.has(Attributes::kNoSignedWrap | Attributes::kNoUnsignedWrap |
                                Attributes::kHasRounding);
  }
  if (node.op == OpUDiv || node.op == OpUMod)
    return SplatBits(module_, module_.operand(id, 1)).value_or(0) != 0;
  if (node.op == OpLoad)
    return IsRemovable(module_, id) && IsAlwaysThere(module_, module_.operand(id, 0));
  return IsAccessChain(node.op) && IsAlwaysThere(module_, id);
}

bool Editor::IsHarmless(Id id) const {
  const Op op = module_[id].op;
  const bool floats = grammar::kRemaindersAndProducts.Has(op) || grammar::kGlslArithmetic.Has(op);
  return MaySpeculate(id) ||
         (floats && HasTrait(op, kReusable) && MayMerge(id) && module_.type_of(id).numeric);
}

Permissions Editor::Withheld(Id id) const {
  constexpr Permissions kInexact = kAllowRecip | kAllowContract | kAllowReassoc | kAllowTransform;
  if (!module_.knows_feeds) return module_.casts_floats ? kFastMath : kInexact | kNotInf;
  const Attributes attributes = module_[id].attributes;
  uint8_t feeds = attributes.feeds & ~Feeds::kRepeated;
  if (attributes.has(Attributes::kApart) && !module_.position_settled) feeds &= ~Feeds::kPosition;
  if ((feeds & Feeds::kBits) != 0) return kFastMath;
  return feeds == 0 ? 0 : (feeds & Feeds::kFiniteTest) != 0 ? kInexact | kNotInf : kInexact;
}

Permissions Editor::PermissionsByModule(Id id) const {
  const Permissions declared = DeclaredPermissions(module_, *controls_, id);
  // A device may flush x * 1 and not x, or divide inexactly by 4.
  if (module_[id].attributes.has(Attributes::kFeedsInvariant)) return 0;
  return exact_ ? declared & kNoFlush : declared;
}

void Editor::InheritDecorations(Id id) {
  inherited_.attributes =
      module_[id].attributes.only(Attributes::kRelaxed | Attributes::kHasFastMath | kStrict);
  inherited_.declared = DeclaredPermissions(module_, *controls_, id);
}

bool Editor::Absorb(Id id) {
  const Attributes absorbed = module_[id].attributes;
  if ((inherited_.needs & ~PermissionsOf(id)) != 0 || absorbed.has(Attributes::kPinned))
    return false;
  uint16_t& bits = inherited_.attributes.bits;
  if (!absorbed.has(Attributes::kRelaxed)) bits &= ~Attributes::kRelaxed;
  bits |= absorbed.bits & (Attributes::kHasFastMath | kStrict) & ~Attributes::kApart;
  if (module_.has_fast_math) inherited_.declared &= DeclaredPermissions(module_, *controls_, id);
  return true;
}

Id Editor::Draft(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals) {
  const Id id = module_.Add(op, type, ids, literals);
  module_[id].origin = inherited_.origin;
  Attributes attributes = module_[id].attributes = inherited_.attributes;
  if (attributes.bits == 0) return id;
  const Type& result = module_.type(type);
  if (!result.numeric || result.shape.width != 32) attributes.bits &= ~Attributes::kRelaxed;
  const bool is_float = result.is(eval::Kind::kFloat) ||
                        (!ids.empty() && module_.type_of(ids[0]).is(eval::Kind::kFloat));
  if (HasTrait(op, kMove) || !is_float) {
    attributes.bits &= ~(Attributes::kNoContraction | Attributes::kHasFastMath);
  }
  if (attributes.has(Attributes::kHasFastMath)) {
    // The two decorations exclude each other, and the mask says all that NoContraction would.
    attributes.bits &= ~Attributes::kNoContraction;
    attributes.fast_math = inherited_.declared & kFastMath;
  }
  module_[id].attributes = attributes;
  return id;
}

Id Editor::DraftVariable(Id pointee, Id initializer) {
  // The storage class comes before the initializer: bit 1 of the mask marks the id.
  const uint32_t literals[] = {static_cast<uint32_t>(StorageClass::Function), 2};
  const size_t count = initializer ? 1 : 0;
  const Id id = module_.Add(OpVariable, PointerType(module_, StorageClass::Function, pointee),
                            std::span(&initializer, count), std::span(literals).first(1 + count));
  module_[id].flags = Node::kLocalMemory | (initializer ? Node::kInterleaved : 0);
  return id;
}

Id Editor::DraftTest(Id condition, Id exit) {
  const LabelId merge = module_.AddLabel();
  module_[merge].edges = 1;
  const Id stay = module_.AddExit({merge, 0});
  const Region arms[2] = {{module_.AddRange({&exit, 1})}, {module_.AddRange({&stay, 1})}};
  const uint32_t control = SelectionControl::kNone;
  return module_.AddConstruct(If, condition, merge, arms, {&control, 1});
}

void Editor::Become(Id id, Op op, std::span<const Id> ids, std::span<const uint32_t> literals) {
  module_[id].op = op;
  module_[id].flags &= ~Node::kInterleaved;
  module_.SetOperands(id, ids, literals);
  module_.changes |= Changed::kValues | Changed::kUses;
}

void Editor::Replace(Id id, Id value) {
  Become(id, OpCopyObject, std::span(&value, 1));
  module_[id].flags = Node::kChanged;
  module_[id].attributes =
      module_[id].attributes.only(Attributes::kNonUniform | Attributes::kApart);
}

uint32_t Editor::EditOf(Id id) {
  if (edit_of_[id] == 0) {
    edit_of_[id] = static_cast<uint32_t>(edits_.size());
    edits_.push_back({id});
  }
  return edit_of_[id];
}

void Editor::Link(uint32_t previous, uint32_t edit, uint32_t next) {
  edits_[edit].previous = previous;
  edits_[edit].next = next;
  edits_[previous].next = edits_[next].previous = edit;
}

Id Editor::InsertBefore(Id anchor, Id id) {
  const uint32_t next = EditOf(anchor);
  const uint32_t edit = EditOf(id);
  Link(edits_[next].previous, edit, next);
  return id;
}

Id Editor::InsertAfter(Id anchor, Id id) {
  const uint32_t previous = EditOf(anchor);
  const uint32_t edit = EditOf(id);
  Link(previous, edit, edits_[previous].next);
  return id;
}

void Editor::Commit(const Function& function) {
  if (edits_.size() == 1) return;
  module_.changes |= Changed::kValues;
  std::vector<Id> nodes;
  ForEachRegion(module_, function.body, [&](RegionId region) {
    const std::span<const Id> old = module_.ids(module_[region].nodes);
    if (std::ranges::none_of(old, [&](Id id) { return edit_of_.Get(id) != 0; })) return;
    nodes.clear();
    for (const Id id : old) {
      uint32_t edit = edit_of_.Get(id);
      if (edit == 0) nodes.push_back(id);
      if (edit == 0 || edits_[edit].moved) continue;
      while (edits_[edit].previous != 0) edit = edits_[edit].previous;
      for (; edit != 0; edit = edits_[edit].next) nodes.push_back(edits_[edit].node);
    }
    SetNodes(region, nodes);
  });
  for (; edits_.size() > 1; edits_.pop_back()) edit_of_[edits_.back().node] = 0;
}

}  // namespace spvfold::ir
