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

// Loads of one place may differ in nothing but the state of memory.
uint32_t ValueHash(const ir::Module& module, Id id, uint32_t state) {
  return module.Hash(id) + state * 0x9e3779b1;
}

}  // namespace

void Builder::BeginFunction(const ir::FloatControls& controls) {
  Editor::BeginFunction(controls);
  first_new_ = module_.size();
  pending_.clear();
  ranges_.Invalidate();
  Forget();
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

Id Builder::Find(Op op, Id type, Id a, Id b) {
  const Id operands[2] = {a, b};
  const Id draft = Draft(op, type, operands);
  const Id twin = values_.Find(ValueHash(module_, draft, kAlways),
                               [&](Id other) { return SameValue(draft, kAlways, other); });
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

std::optional<bool> Builder::Truth(Id condition) const {
  const Op op = module_[condition].op;
  if (op == Op::OpConstantTrue || op == Op::OpConstantFalse) return op == Op::OpConstantTrue;
  const Known known = truths_.Get(condition);
  return known != Known::kUnknown ? std::optional(known == Known::kTrue) : std::nullopt;
}

inline uint32_t Builder::StateOf(Id id) const {
  const Node& node = module_[id];
  if (!Enabled(PassRule::kReuse) || !MayMerge(id)) return kNever;
  if (node.op == Op::OpLoad) {
    const Node& root = module_[PointerRoot(module_, module_.operand(id, 0))];
    if (!root.has(Node::kReadOnly | Node::kNonWritable) || !IsPlainAccess(module_, id))
      return kNever;
    if (root.has(Node::kReadOnly)) return kAlways;
    // Legalizing repeats a load whose value no variable can hold, and would see later stores.
    return module_.type(node.type).leaves != 0 ? epoch_ : kNever;
  }
  if (!ir::HasTrait(node.op, ir::kReusable))
    return ir::IsGroupOperation(node.op) ? company_ : kNever;
  if (ir::HasTrait(node.op, ir::kReadsImage))
    return IsPlainImageRead(module_, id) ? epoch_ : kNever;
  // A cooperative result depends on who takes part.
  return module_.type(node.type).kind != ir::Type::Kind::kCooperative ? kAlways : kNever;
}

bool Builder::SameValue(Id id, uint32_t state, Id other) const {
  const Node& x = module_[id];
  const Node& y = module_[other];
  if (x.op != y.op || x.attributes != y.attributes) return false;
  if (module_.SameContent(id, other)) return state == kAlways || state == states_.Get(other);
  // The order of the position's operands decides how it is rewritten.
  if (module_.has_position && !module_.position_settled &&
      module_.type(x.type).is(eval::Kind::kFloat))
    return false;
  return ir::HasTrait(x.op, ir::kCommutative) && x.type == y.type &&
         module_.operand(id, 0) == module_.operand(other, 1) &&
         module_.operand(id, 1) == module_.operand(other, 0);
}

// An equal value that is available. If there is none, this one is from now on.
inline Id Builder::Twin(Id id, uint32_t state) {
  const auto equal = [&](Id other) { return SameValue(id, state, other); };
  return values_.FindOrAdd(ValueHash(module_, id, state), equal, id, clock_);
}

[[gnu::always_inline]] inline Id Builder::Share(Id id, uint32_t state) {
  const Id twin = state == kNever ? id : Twin(id, state);
  if (twin == id) {
    if (state > kAlways) states_[id] = state;
    return Append(id);
  }
  Note(PassRule::kReuse, twin);
  module_[twin].attributes.feeds |= module_[id].attributes.feeds;
  Drop(id);
  return twin;
}

Id Builder::Keep(Id id) {
  const uint32_t state = StateOf(id);
  return Share(id, state > kAlways ? states_.Get(id) : state);
}

Id Builder::Reuse(Id id) {
  if (IsPartlyConstant(id)) module_[id].flags |= Node::kPartlyConstant;
  return Share(id, StateOf(id));
}

inline bool Builder::IsPartlyConstant(Id id) const {
  if (module_.type_of(id).kind != ir::Type::Kind::kVector) return false;
  uint32_t count = 0;
  for (const uint32_t operand : module_.operand_words(id)) {
    count += module_[Id{operand}].has(Node::kConstant | Node::kPartlyConstant) ? 1 : 0;
  }
  return count != 0 && (count == module_[id].id_count || ir::HasTrait(module_[id].op, ir::kMove));
}

Id Builder::Phi(ir::LabelId label, std::span<const Id> values, Attributes attributes,
                Arena<Id>& phis) {
  const Id id = module_.Add(Op::OpPhi, module_[values[0]].type, values, std::span(&label.index, 1));
  module_[id].attributes = attributes;
  const Id twin = Twin(id, kAlways);
  twin == id ? phis.push_back(Place(id)) : module_.Discard(id);
  return twin;
}

Id Builder::HeaderPhi(Id initial, Attributes attributes) {
  const Id phi = module_.Add(Op::OpPhi, module_[initial].type, {initial, initial});
  module_[phi].attributes = attributes;
  return Place(phi);
}

void Builder::Watch(Id id) {
  values_.FindOrAdd(
      ir::MixHash(0, id.index), [&](Id other) { return other == id; }, id, clock_);
}

bool Builder::IsWatched(Id id) const {
  return values_.Find(ir::MixHash(0, id.index), [&](Id other) { return other == id; }) == id;
}

void Builder::Forget(Point point) {
  InvocationsChanged();
  values_.Forget(static_cast<uint32_t>(point));
  ranges_.Forget(static_cast<uint32_t>(point));
  for (; !assumptions_.empty() && Point{assumptions_.back().time} >= point;
       assumptions_.pop_back()) {
    truths_[assumptions_.back().id] = Known::kUnknown;
  }
}

void Builder::Assume(Id condition, bool truth, int depth) {
  if (Truth(condition) || module_[condition].op == Op::OpUndef) return;
  truths_[condition] = truth ? Known::kTrue : Known::kFalse;
  assumptions_.push_back({condition, clock_});
  const ir::Value value = (*this)(condition);
  if (value.attributes().has(Attributes::kRelaxed | Attributes::kPinned)) return;
  if (const std::optional<analysis::Relation> relation = analysis::RelationOf(value)) {
    ranges_.Assume(truth ? *relation : relation->Negated(), clock_);
  } else if (depth < analysis::Ranges::kMaxAssumedDepth &&
             value.is(truth ? Op::OpLogicalAnd : Op::OpLogicalOr)) {
    for (const uint32_t i : {0, 1}) Assume(value[i], truth, depth + 1);
  }
}

Builder::Checkpoint Builder::Save() {
  return {position(), Mark(), settings_.log != nullptr ? settings_.log->size() : 0,
          module_.rewritten};
}

void Builder::Restore(const Checkpoint& checkpoint) {
  pending_.Truncate(checkpoint.position);
  Forget(checkpoint.point);
  if (settings_.log != nullptr) settings_.log->resize(checkpoint.events);
  module_.rewritten = checkpoint.changed;
}

}  // namespace spvfold::rules
