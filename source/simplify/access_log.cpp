#include "simplify/access_log.h"

#include <algorithm>

#include "ir/traits.h"
#include "support/limits.h"

namespace spvfold::simplify {

using analysis::Location;
using analysis::Space;
using ir::Attributes;
using ir::Id;
using ir::Node;
using rules::PassRule;

AccessLog::AccessLog(rules::Builder& builder)
    : out_(builder),
      module_(builder.module()),
      has_helpers_(analysis::HasHelperInvocations(module_)) {}

// Whether a value that is known to be at the location may stand for a later load of it.
bool AccessLog::MayShare(Id value, const Location& location) const {
  const Node& root = module_[location.root];
  // Legalizing repeats a load whose value no variable can hold, and would see later stores.
  if (!out_.Enabled(PassRule::kKnownMemory) || module_.type_of(value).leaves == 0 ||
      !out_.MayMerge(value)) {
    return false;
  }
  // Other locals and outputs are promoted, and the walk does not log all their stores.
  const bool own = location.space == Space::kLocal || location.space == Space::kOutput;
  return !own || (root.op == Op::OpVariable && location.space == Space::kLocal &&
                  module_.type(module_.type(root.type).element).aggregate());
}

// The latest access that tells what is at the location now.
const AccessLog::Access* AccessLog::Find(const Location& location) {
  const std::vector<Access>& accesses = LogOf(location.space).accesses;
  const size_t first = accesses.size() - std::min<size_t>(accesses.size(), kMaxRecentAccesses);
  for (size_t i = accesses.size(); i-- > first;) {
    const Access& access = accesses[i];
    if (access.value && access.location.Covers(location) && out_.IsWatched(access.node))
      return &access;
    if (access.writes && access.location.MayOverlap(location)) break;
  }
  return nullptr;
}

Id AccessLog::PartOf(const Access& access, const Location& location, Id load) {
  const bool loses_precision = !access.writes &&
                               module_[access.node].attributes.has(Attributes::kRelaxed) &&
                               !module_[load].attributes.has(Attributes::kRelaxed);
  // What happens to an invariant value must not depend on which other stores are near.
  const Node& root = module_[location.root];
  const bool may_be_invariant = root.op == Op::OpVariable
                                    ? root.attributes.has(Attributes::kFeedsInvariant)
                                    : module_.has_strict;
  if (loses_precision || (access.writes && may_be_invariant)) return {};
  Id value = access.value;
  out_.Replacing(load);
  for (uint32_t i = access.location.depth; i < location.depth; ++i) {
    if (location.path[i] >= module_.type_of(value).count) return {};
    value = out_.Extract(value, location.path[i]);
  }
  return module_[value].type == module_[load].type ? value : Id{};
}

void AccessLog::Append(const Access& access) {
  std::vector<Access>& accesses = LogOf(access.location.space).accesses;
  if (accesses.size() == size_t{4} * kMaxRecentAccesses)
    accesses.erase(accesses.begin(), accesses.end() - kMaxRecentAccesses);
  accesses.push_back(access);
  if (access.value) out_.Watch(access.node);
}

Id AccessLog::Load(Id load) {
  const analysis::Effect effect = analysis::EffectOf(module_, load);
  if (effect.kind != analysis::Effect::Kind::kRead) {
    Note(effect);
    return out_.Reuse(load);
  }
  const Location& location = effect.location;
  stores_again_ |= location.space == Space::kLocal;
  // The builder shares the loads of a buffer that is only read.
  const bool shares = !module_[location.root].has(Node::kNonWritable) && MayShare(load, location);
  const Access* const known = shares ? Find(location) : nullptr;
  if (const Id value = known != nullptr ? PartOf(*known, location, load) : Id{}) {
    out_.Note(PassRule::kKnownMemory, load);
    return out_.KeepNonUniform(load, value);
  }
  const Id value = out_.Reuse(load);
  if (value == load) loaded_[load] = ++clock_;
  if (shares) Append({location, load, load, false});
  return value;
}

bool AccessLog::Store(Id store) {
  const analysis::Effect effect = analysis::EffectOf(module_, store);
  if (effect.kind != analysis::Effect::Kind::kWrite) {
    Note(effect);
    out_.Append(store);
    return true;
  }
  const Location& location = effect.location;
  const Id value = module_.operand(store, 1);
  const bool shares = MayShare(value, location) && out_.MayMerge(store);
  // Promotion has removed most stores to locals that this could, and they are many.
  const Access* const known = shares && location.space != Space::kLocal ? Find(location) : nullptr;
  if (known != nullptr && known->value == value && known->location.depth == location.depth) {
    out_.Note(PassRule::kKnownMemory, store);
    return false;
  }
  out_.Append(store);
  stores_again_ |= location.space != Space::kLocal && stored_.Get(location.root) != 0;
  Log& log = LogOf(location.space);
  stored_[location.root] = log.written = ++clock_;
  if (!location.unaliased) log.written_aliased = clock_;
  const bool arrives = !has_helpers_ || location.space != Space::kBuffer;
  Append({location, store, shares && arrives ? value : Id{}, true});
  return true;
}

void AccessLog::Note(const analysis::Effect& effect) {
  if (effect.kind == analysis::Effect::Kind::kNone) return;
  for (size_t i = 0; i < logs_.size(); ++i) {
    if (!effect.MayWrite({.space = static_cast<Space>(i)})) continue;
    logs_[i].accesses.clear();
    logs_[i].cleared = ++clock_;
  }
}

void AccessLog::EnterLoop(bool writes_shared) {
  for (Log& log : logs_) log.accesses.clear();
  entered_loop_ = ++clock_;
  if (writes_shared) LogOf(Space::kBuffer).cleared = clock_;
}

bool AccessLog::IsCurrent(Id load) const {
  const analysis::Effect effect = analysis::EffectOf(module_, load);
  if (effect.kind != analysis::Effect::Kind::kRead)
    return effect.kind == analysis::Effect::Kind::kNone;
  const Location& location = effect.location;
  const Log& log = logs_[static_cast<size_t>(location.space)];
  const uint32_t written =
      location.unaliased ? std::max(log.written_aliased, stored_.Get(location.root)) : log.written;
  const uint32_t loop = module_[location.root].has(Node::kNonWritable) ? 0 : entered_loop_;
  return loaded_.Get(load) > std::max({log.cleared, written, loop});
}

}  // namespace spvfold::simplify
