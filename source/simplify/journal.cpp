#include "simplify/journal.h"

#include <utility>

#include "ir/origin.h"
#include "ir/place_values.h"
#include "ir/types.h"
#include "ir/visitor.h"

namespace spvfold::simplify {

using ir::DebugInfo;
using ir::Id;

Journal::Journal(ir::Module& module, Environment& environment, const LocalMemory& memory,
                 const ir::Substitution& map)
    : module_(module),
      debug_(module.debug),
      environment_(environment),
      memory_(memory),
      map_(map),
      declares_(module.functions.size()) {
  PlaceValues(module);
  debug_.functions.resize(module.functions.size());
  states_.resize(debug_.subjects.size());
  environment.set_observer(this);
}

void Journal::Finish() {
  for (size_t i = 0; i < declares_.size(); ++i)
    debug_.functions[i].declares = std::move(declares_[i]);
  debug_.placed = false;
}

Journal::SubjectId Journal::Add(const DebugInfo::Subject& subject) {
  debug_.subjects.push_back(subject);
  states_.emplace_back();
  return frames_.back().subjects.emplace_back(static_cast<SubjectId>(states_.size() - 1));
}

Journal::SubjectId Journal::InThisCall(SubjectId subject, Id type) {
  DebugInfo::Subject copy = debug_.subjects[subject];
  copy.origin = AddVisit(module_, {copy.origin, frames_.back().call});
  copy.gone = GoneValue(module_, type);
  copy.declared = 0;
  return Add(copy);
}

Journal::SubjectId Journal::Assigned(DebugInfo::Note note) {
  SubjectId& subject = frames_.back().assigned[note.subject];
  if (subject == 0) subject = InThisCall(note.subject, module_[note.value].type);
  return subject;
}

void Journal::Log(SubjectId subject, Id value) {
  State& state = states_[subject];
  if (state.ended || state.value == value) return;
  debug_.history.push_back({subject, std::exchange(state.value, value), value});
}

// An undefined slot has not been assigned yet, and an empty one is known only to memory.
void Journal::LogSlot(SubjectId subject, Id value) {
  Log(subject, !value                             ? debug_.subjects[subject].gone
               : module_[value].op == Op::OpUndef ? Id{}
                                                  : value);
}

void Journal::Assign(SubjectId subject, Id value) {
  if (states_[subject].ended || states_[subject].value == value) return;
  trail_.push_back({subject, states_[subject].value});
  Log(subject, value);
}

void Journal::Declare(DebugInfo::Note note) {
  const Id pointer = map_(note.value);
  // A parameter may be passed by value.
  const bool is_pointer = module_.type_of(pointer).kind == ir::Type::Kind::kPointer &&
                          module_.type_of(pointer).storage != StorageClass::PhysicalStorageBuffer;
  const Id type = is_pointer ? module_.type_of(pointer).element : module_[pointer].type;
  const SubjectId whole = InThisCall(note.subject, type);
  debug_.subjects[whole].declared = whole;
  declares_[function_].push_back({whole, pointer});
  if (!is_pointer) return Log(whole, pointer);

  const LocalMemory::Contents contents = memory_.ContentsOf(pointer);
  if (contents.leaves == 0) return LogSlot(whole, contents.constant);
  if (watchers_.size() < environment_.size()) watchers_.resize(environment_.size());
  for (uint32_t leaf = 0; leaf < contents.leaves; ++leaf) {
    DebugInfo::Subject part = debug_.subjects[whole];
    Id part_type = type;
    for (const uint32_t index : LeafPath(module_, type, leaf))
      part_type = PartType(module_, part_type, index);
    part.type = type;
    part.leaf = leaf;
    part.gone = GoneValue(module_, part_type);
    const uint32_t slot = frames_.back().watched.emplace_back(contents.first_slot + leaf);
    LogSlot(watchers_[slot].emplace_back(Add(part)), environment_.Get(slot));
  }
}

void Journal::Enter(uint32_t function, Id call) {
  if (!call) function_ = function;
  frames_.push_back({module_[call].origin});
  for (const DebugInfo::Note note : debug_.functions[function].declares) Declare(note);
}

void Journal::Leave() {
  for (const uint32_t slot : frames_.back().watched) watchers_[slot].pop_back();
  for (const SubjectId subject : frames_.back().subjects) {
    Log(subject, {});
    states_[subject].ended = true;
  }
  frames_.pop_back();
}

void Journal::Visit(Id id) {
  if (const auto notes = debug_.values.find(id.index); notes != debug_.values.end()) {
    for (const DebugInfo::Note note : notes->second) Assign(Assigned(note), map_(note.value));
  }
  if (!module_[id].origin) return;
  if (!first_origins_[id]) first_origins_[id] = module_[id].origin;
  const Id visit = AddVisit(module_, {first_origins_[id], frames_.back().call, debug_.now()});
  module_[id].origin = visit;
}

void Journal::Repeats(ir::RegionId region, uint32_t first) {
  if (debug_.values.empty()) return;
  uint32_t seen = 0;
  ForEachNode(module_, region, [&](Id id) {
    const auto notes = debug_.values.find(id.index);
    if (seen++ < first || notes == debug_.values.end()) return;
    for (const DebugInfo::Note note : notes->second) {
      const SubjectId subject = Assigned(note);
      Assign(subject, debug_.subjects[subject].gone);
    }
  });
}

void Journal::Changed(uint32_t slot, Id value) {
  if (slot >= watchers_.size()) return;
  for (const SubjectId subject : watchers_[slot]) LogSlot(subject, value);
}

void Journal::RolledBack() {
  for (; trail_.size() > marks_.back().trail; trail_.pop_back()) {
    Log(trail_.back().subject, trail_.back().value);
    undone_.push_back(trail_.back().subject);
  }
}

void Journal::Closed() {
  for (; undone_.size() > marks_.back().undone; undone_.pop_back())
    Assign(undone_.back(), debug_.subjects[undone_.back()].gone);
  marks_.pop_back();
}

}  // namespace spvfold::simplify
