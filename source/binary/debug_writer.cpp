#include "binary/debug_writer.h"

#include "binary/emitter.h"
#include "ir/constants.h"
#include "ir/origin.h"
#include "ir/place_values.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::binary {

using enum DebugOp;
using ir::DebugInfo;
using ir::Id;

DebugWriter::DebugWriter(ir::Module& module) : module_(module), debug_(module.debug) {
  if (!debug_.present()) return;
  PlaceValues(module);
  for (size_t i = 0; i < debug_.functions.size(); ++i) {
    if (module.functions[i].live) Prepare(module.functions[i], debug_.functions[i]);
  }
  for (const std::vector<Id>* section : {&module.declarations, &module.trailer}) {
    for (const Id id : *section) {
      if (!DebugOpOf(module, id)) continue;
      Id& none = nones_[module.operand(id, 0)];
      if (!none) none = AddGlobal(id, DebugInfoNone, {}, nullptr);
    }
  }
}

// Of the same set and type as `like`.
Id DebugWriter::AddGlobal(Id like, DebugOp op, std::vector<Id> ids, const uint32_t* first_literal) {
  std::vector<uint32_t> literals = {static_cast<uint32_t>(op)};
  if (first_literal != nullptr) literals.push_back(*first_literal);
  // The set comes before the literals, and the other ids after them.
  literals.push_back(1 | ((1U << ids.size()) - 1) << (1 + literals.size()));
  ids.insert(ids.begin(), module_.operand(like, 0));
  const Id id = module_.Add(Op::OpExtInst, module_[like].type, ids, literals);
  module_[id].flags = ir::Node::kGlobal | ir::Node::kInterleaved;
  return id;
}

// Where an origin stands, if its function was inlined at `outer`.
DebugWriter::Place DebugWriter::Resolve(Id origin, Id outer) {
  const ir::Visit visit = VisitOf(module_, origin);
  const DebugInfo::Place own = debug_.places.Get(module_.input(origin));
  // Code that has no scope of its own counts as part of the call.
  if (visit.call && !own.scope) return Resolve(visit.call, outer);
  if (visit.call) return Resolve(visit.inner, SiteOf(visit.call, outer));
  if (!own.scope) return {.line = own.line};
  return {{module_.operand(own.scope, 1), Rebase(module_.operand(own.scope, 2), outer, 0)},
          own.line};
}

Id DebugWriter::SiteOf(Id call, Id outer) {
  if (const auto known = sites_.find({call, outer}); known != sites_.end()) return known->second;
  const auto [scope, line] = Resolve(call, outer);
  Id site = outer;
  if (scope.lexical) {
    std::vector<Id> ids = {scope.lexical};
    if (scope.inlined_at) ids.push_back(scope.inlined_at);
    const uint32_t number = module_.literal(module_.sources[module_.input(call).index].line, 0);
    const bool literal = HasLiteralNumbers(module_, scope.lexical);
    if (!literal)
      ids.insert(ids.begin(), line ? module_.operand(line, 2) : IndexConstant(module_, number));
    site = AddGlobal(scope.lexical, DebugInlinedAt, ids, literal ? &number : nullptr);
  }
  return sites_[{call, outer}] = site;
}

// The input's own chain of calls, continued at `outer`.
Id DebugWriter::Rebase(Id site, Id outer, uint32_t depth) {
  if (!outer) return site;
  if (DebugOpOf(module_, site) != DebugInlinedAt || depth == kMaxInlineDepth) return outer;
  if (const auto known = sites_.find({site, outer}); known != sites_.end()) return known->second;
  const bool literal = HasLiteralNumbers(module_, site);
  const uint32_t scope = literal ? 1 : 2;
  std::vector<Id> ids = {module_.operand(site, scope),
                         Rebase(module_.operand(site, scope + 1), outer, depth + 1)};
  if (!literal) ids.insert(ids.begin(), module_.operand(site, 1));
  const uint32_t number = module_.literal(site, 1);
  return sites_[{site, outer}] = AddGlobal(site, DebugInlinedAt, ids, literal ? &number : nullptr);
}

void DebugWriter::Prepare(DebugInfo::SubjectId id) {
  if (subjects_.contains(id)) return;
  const DebugInfo::Subject& from = debug_.subjects[id];
  Subject& subject = subjects_[id];
  // A note stands in the scope of its variable, so that it counts wherever that is visible.
  subject.scope = Resolve(from.origin, {}).scope;
  const Id variable = module_.operand(from.note, 1);
  const Id parent = module_.operand(variable, HasLiteralNumbers(module_, from.note) ? 4 : 6);
  const std::optional<DebugOp> kind = DebugOpOf(module_, parent);
  if (kind == DebugFunction || kind == DebugLexicalBlock) subject.scope.lexical = parent;

  for (uint32_t i = 3; i < module_[from.note].id_count; ++i)
    subject.indices.push_back(module_.operand(from.note, i));
  for (const uint32_t index : LeafPath(module_, from.type, from.leaf))
    subject.indices.push_back(IndexConstant(module_, index));
}

void DebugWriter::Prepare(const ir::Function& function, const DebugInfo::Function& about) {
  for (const DebugInfo::Note& note : about.declares) Prepare(note.subject);
  ForEachNode(module_, function.body, [&](Id id) {
    const Place place = Resolve(module_[id].origin, {});
    places_[id] = place;
    const auto notes = debug_.values.find(id.index);
    if (notes == debug_.values.end()) return;
    for (const DebugInfo::Note& note : notes->second) Prepare(note.subject);
  });
}

void DebugWriter::Write(Emitter& out, Id like, DebugOp op, const std::vector<Id>& ids) {
  std::vector<uint32_t> operands = {out.IdOf(module_[like].type), out.FreshId(),
                                    out.IdOf(module_.operand(like, 0)), static_cast<uint32_t>(op)};
  for (const Id id : ids) {
    if (id) operands.push_back(out.IdOf(id));
  }
  out.Write(Op::OpExtInst, operands);
}

void DebugWriter::ChangeScope(Emitter& out, Scope scope) {
  if (scope == scope_) return;
  Write(out, scope.lexical ? scope.lexical : scope_.lexical,
        scope.lexical ? DebugScope : DebugNoScope, {scope.lexical, scope.inlined_at});
  scope_ = scope;
}

void DebugWriter::WriteNote(Emitter& out, DebugOp op, DebugInfo::Note note) {
  const Subject& subject = subjects_.at(note.subject);
  const Id like = debug_.subjects[note.subject].note;
  std::vector<Id> ids = {module_.operand(like, 1), note.value};
  ids.insert(ids.end(), subject.indices.begin(), subject.indices.end());
  ChangeScope(out, subject.scope);
  Write(out, like, op, ids);
}

void DebugWriter::BeginBody(Emitter& out, const ir::Function& function) {
  const uint32_t index = module_.function_index.Get(function.node);
  if (index >= debug_.functions.size()) return;
  const DebugInfo::Function& about = debug_.functions[index];
  if (about.definition) {
    ChangeScope(out, {module_.operand(about.definition, 1)});
    out.Write(about.definition);
  }
  for (const DebugInfo::Note& note : about.declares) WriteNote(out, DebugDeclare, note);
}

void DebugWriter::WriteValues(Emitter& out, Id node) {
  const auto notes = debug_.values.find(node.index);
  if (notes == debug_.values.end()) return;
  for (const DebugInfo::Note& note : notes->second) WriteNote(out, DebugValue, note);
}

void DebugWriter::WritePlace(Emitter& out, Id node) {
  if (!module_[node].origin) return;
  const auto [scope, line] = places_.Get(node);
  ChangeScope(out, scope);
  if (line == line_ || (line && line_ && module_.SameContent(line, line_))) return;
  std::vector<Id> ids;
  for (uint32_t i = 1; i < module_[line].id_count; ++i) ids.push_back(module_.operand(line, i));
  Write(out, line ? line : line_, line ? DebugLine : DebugNoLine, ids);
  line_ = line;
}

void DebugWriter::ForgetRemoved(const Emitter& out) {
  if (!debug_.present()) return;
  for (const std::vector<Id>* section : {&module_.declarations, &module_.trailer}) {
    for (const Id id : *section) {
      for (uint32_t i = 1; IsWeakDescription(module_, id) && i < module_[id].id_count; ++i) {
        const Id operand = module_.operand(id, i);
        const std::optional<uint32_t> function = module_.FunctionIndex(operand);
        if (function ? !module_.functions[*function].live
                     : module_[operand].has(ir::Node::kOnlyIfUsed) && !out.HasId(operand)) {
          module_.set_operand(id, i, nones_.at(module_.operand(id, 0)));
        }
      }
    }
  }
}

}  // namespace spvfold::binary
