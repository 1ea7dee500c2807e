#include "rules/builder.h"

#include <algorithm>
#include <array>
#include <vector>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"

namespace spvfold::rules {

using ir::Attributes;
using ir::Id;
using ir::Node;

namespace {

constexpr uint16_t kStrict =
    Attributes::kNoContraction | Attributes::kFeedsPrecise | Attributes::kFeedsInvariant;

// A load's `aux` is the state of memory, and loads of one place may differ in nothing else.
uint32_t ValueHash(const ir::Module& module, Id id) {
  return module.Hash(id) + module[id].aux * 0x9e3779b1;
}

}  // namespace

void Builder::BeginFunction(const ir::FloatControls& controls) {
  controls_ = &controls;
  inherited_ = {};
  pending_.clear();
  Forget(0);
}

Id Builder::AsNonUniform(Id value, Id origin) {
  if (module_[value].attributes.has(Attributes::kNonUniform) ||
      module_[value].has(Node::kConstant)) {
    return value;
  }
  const Id copy = module_.Add(Op::OpCopyObject, module_[value].type, {value});
  module_[copy].attributes.bits = Attributes::kNonUniform;
  module_[copy].origin = origin;
  return Reuse(copy);
}

void Builder::InheritDecorations(Id id) {
  inherited_.attributes =
      module_[id].attributes.only(Attributes::kRelaxed | Attributes::kHasFastMath | kStrict);
  inherited_.declared = DeclaredPermissions(module_, *controls_, id);
}

bool Builder::Absorb(Id id) {
  const Attributes absorbed = module_[id].attributes;
  if ((inherited_.needs & ~PermissionsOf(id)) != 0 || absorbed.has(Attributes::kPinned))
    return false;
  uint16_t& bits = inherited_.attributes.bits;
  if (!absorbed.has(Attributes::kRelaxed)) bits &= ~Attributes::kRelaxed;
  bits |= absorbed.bits & (Attributes::kHasFastMath | kStrict);
  if (module_.has_fast_math) inherited_.declared &= DeclaredPermissions(module_, *controls_, id);
  return true;
}

Id Builder::Draft(Op op, Id type, std::span<const Id> ids, std::span<const uint32_t> literals) {
  const Id id = module_.Add(op, type, ids, literals);
  module_[id].origin = inherited_.origin;
  Attributes attributes = inherited_.attributes;
  if (attributes.bits == 0) return id;
  const ir::Type& result = module_.type(type);
  if (!result.numeric || result.shape.width != 32) attributes.bits &= ~Attributes::kRelaxed;
  const bool is_float = result.is(eval::Kind::kFloat) ||
                        (!ids.empty() && module_.type_of(ids[0]).is(eval::Kind::kFloat));
  if (ir::HasTrait(op, ir::kMove) || !is_float) {
    attributes.bits &= ~(Attributes::kNoContraction | Attributes::kHasFastMath);
  }
  if (attributes.has(Attributes::kHasFastMath)) {
    // The two decorations exclude each other, and the mask says all that NoContraction would.
    attributes.bits &= ~Attributes::kNoContraction;
    attributes.fast_math = inherited_.declared & ir::kFastMath;
  }
  module_[id].attributes = attributes;
  return id;
}

Id Builder::Find(Op op, Id type, Id a, Id b) {
  const Id operands[2] = {a, b};
  const Id draft = Draft(op, type, operands);
  const Id twin =
      values_.Find(ValueHash(module_, draft), [&](Id other) { return SameValue(draft, other); });
  module_.Discard(draft);
  return twin;
}

Id Builder::Extract(Id composite, uint32_t index) {
  const Id type = PartType(module_, module_[composite].type, index);
  return Make(Op::OpCompositeExtract, type, {composite}, {index});
}

Id Builder::Select(Id condition, Id when_true, Id when_false) {
  const uint32_t lanes = module_.type_of(when_true).shape.rows;
  if (lanes != module_.type_of(condition).shape.rows && !module_.selects_by_scalar()) {
    const Id type = VectorType(module_, module_[condition].type, lanes);
    condition = Make(Op::OpCompositeConstruct, type, std::vector(lanes, condition));
  }
  return Make(Op::OpSelect, module_[when_true].type, {condition, when_true, when_false});
}

Id Builder::Splat(Id type, uint64_t bits) { return SplatConstant(module_, type, bits); }

Id Builder::Float(Id type, double value) {
  if (!module_.type(type).is(eval::Kind::kFloat)) return {};
  return Splat(type, eval::FromDouble(value, module_.type(type).shape.width));
}

ir::Permissions Builder::PermissionsOf(Id id) const {
  const ir::Permissions declared = DeclaredPermissions(module_, *controls_, id);
  // A device may flush x * 1 and not x, or divide inexactly by 4.
  if (module_[id].attributes.has(Attributes::kFeedsInvariant)) return 0;
  return settings_.exact ? declared & ir::kNoFlush : declared;
}

std::optional<bool> Builder::Truth(Id condition) const {
  const Node& node = module_[condition];
  if (node.op == Op::OpConstantTrue || node.has(Node::kKnownTrue)) return true;
  if (node.op == Op::OpConstantFalse || node.has(Node::kKnownFalse)) return false;
  return std::nullopt;
}

// Whether an equal instruction may stand for this one. If that depends on memory, notes its state.
inline bool Builder::PrepareReuse(Id id) {
  Node& node = module_[id];
  // A rounding conversion may gain no use, and a cooperative one depends on who takes part.
  if (node.attributes.has(Attributes::kHasRounding | Attributes::kPinned)) return false;
  if (node.op == Op::OpLoad) {
    const Node& root = module_[PointerRoot(module_, module_.operand(id, 0))];
    if (!root.has(Node::kReadOnly | Node::kNonWritable) || !IsPlainAccess(module_, id))
      return false;
    node.aux = root.has(Node::kReadOnly) ? 0 : epoch_;
    return true;
  }
  if (!ir::HasTrait(node.op, ir::kReusable)) return false;
  if (ir::HasTrait(node.op, ir::kReadsImage)) {
    node.aux = epoch_;
    return IsRemovable(module_, id);
  }
  return module_.type(node.type).kind != ir::Type::Kind::kCooperative;
}

bool Builder::SameValue(Id a, Id b) const {
  const Node& x = module_[a];
  const Node& y = module_[b];
  if (x.attributes != y.attributes || x.aux != y.aux) return false;
  return module_.SameContent(a, b) ||
         (ir::HasTrait(x.op, ir::kCommutative) && x.op == y.op && x.type == y.type &&
          module_.operand(a, 0) == module_.operand(b, 1) &&
          module_.operand(a, 1) == module_.operand(b, 0));
}

// An equal value that is available. If there is none, this one is from now on.
inline Id Builder::Twin(Id id) {
  const auto equal = [&](Id other) { return SameValue(id, other); };
  return values_.FindOrAdd(ValueHash(module_, id), equal, id, now());
}

[[gnu::always_inline]] inline Id Builder::Share(Id id) {
  const Id twin = Twin(id);
  if (!twin) return Append(id);
  Note(PassRule::kReuse, twin);
  Drop(id);
  return twin;
}

Id Builder::Keep(Id id) { return module_[id].has(Node::kShareable) ? Share(id) : Append(id); }

Id Builder::Reuse(Id id) {
  if (IsPartlyConstant(id)) module_[id].flags |= Node::kPartlyConstant;
  if (!Enabled(PassRule::kReuse) || !PrepareReuse(id)) return Append(id);
  module_[id].flags |= Node::kShareable;
  return Share(id);
}

inline bool Builder::IsPartlyConstant(Id id) const {
  if (module_.type_of(id).kind != ir::Type::Kind::kVector) return false;
  uint32_t count = 0;
  for (const uint32_t operand : module_.operand_words(id)) {
    count += module_[Id{operand}].has(Node::kConstant | Node::kPartlyConstant) ? 1 : 0;
  }
  return count != 0 && (count == module_[id].id_count || ir::HasTrait(module_[id].op, ir::kMove));
}

Id Builder::Phi(ir::LabelId label, std::span<const Id> values, Attributes attributes) {
  const Id id = module_.Add(Op::OpPhi, module_[values[0]].type, values, std::span(&label.index, 1));
  module_[id].attributes = attributes;
  const Id twin = Twin(id);
  if (twin) module_.Discard(id);
  return twin ? twin : id;
}

void Builder::Forget(uint32_t time) {
  values_.Forget(time);
  for (; !assumptions_.empty() && assumptions_.back().time > time; assumptions_.pop_back()) {
    module_[assumptions_.back().id].flags &= ~assumptions_.back().flag;
  }
}

void Builder::Assume(Id condition, bool truth) {
  if (Truth(condition) || module_[condition].op == Op::OpUndef) return;
  const uint16_t flag = truth ? Node::kKnownTrue : Node::kKnownFalse;
  module_[condition].flags |= flag;
  Tick();
  assumptions_.push_back({condition, now(), flag});
}

Builder::Checkpoint Builder::Save() {
  return {position(), now(), settings_.log != nullptr ? settings_.log->size() : 0, changed_};
}

void Builder::Restore(const Checkpoint& checkpoint) {
  pending_.Truncate(checkpoint.position);
  Forget(checkpoint.time);
  if (settings_.log != nullptr) settings_.log->resize(checkpoint.events);
  changed_ = checkpoint.changed;
}

}  // namespace spvfold::rules
