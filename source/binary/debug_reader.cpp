#include "binary/debug_reader.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/editor.h"
#include "ir/origin.h"
#include "ir/visitor.h"

namespace spvfold::binary {
namespace {

using enum DebugOp;
using ir::DebugInfo;
using ir::Id;

// The ids of DebugDeclare and DebugValue, after the set.
constexpr uint32_t kVariable = 1;
constexpr uint32_t kValue = 2;
constexpr uint32_t kExpression = 3;

DebugInfo::SubjectId AddSubject(DebugInfo& debug, Id note) {
  debug.subjects.push_back({.note = note, .origin = note});
  return static_cast<DebugInfo::SubjectId>(debug.subjects.size() - 1);
}

// A source variable, and the DebugInlinedAt that the input gives it.
using Instance = std::pair<Id, Id>;

Instance InstanceOf(const ir::Module& module, Id note) {
  return {module.operand(note, kVariable), module.operand(module.debug.places.Get(note).scope, 2)};
}

// The subjects of a function's DebugValues. Each is followed by itself, so a variable is left out
// if two of them might be the same storage.
class ValueSubjects {
 public:
  ValueSubjects(ir::Module& module, uint32_t function) : module_(module) {
    for (const DebugInfo::Note& declare : module.debug.functions[function].declares)
      variables_[InstanceOf(module, module.debug.subjects[declare.subject].note)].plain = false;
    ForEachNode(module, module.functions[function].body, [&](Id id) {
      if (DebugOpOf(module, id) == DebugValue) Add(id);
    });
    for (auto& [instance, variable] : variables_) {
      const auto holds = [](const auto& part, const auto& next) {
        return std::ranges::mismatch(part.first, next.first).in1 == part.first.end();
      };
      variable.plain &= std::ranges::adjacent_find(variable.parts, holds) == variable.parts.end();
    }
  }

  DebugInfo::SubjectId Of(Id note) {
    Variable& variable = variables_[InstanceOf(module_, note)];
    return variable.plain ? variable.parts[PathOf(note)] : 0;
  }

 private:
  struct Variable {
    bool plain = true;
    Id expression;
    std::map<std::vector<uint32_t>, DebugInfo::SubjectId> parts;
  };

  std::vector<uint32_t> PathOf(Id note) const {
    std::vector<uint32_t> path;
    for (uint32_t i = kExpression + 1; i < module_[note].id_count; ++i)
      path.push_back(module_.literal(module_.operand(note, i), 0));
    return path;
  }

  void Add(Id note) {
    Variable& variable = variables_[InstanceOf(module_, note)];
    const Id expression = module_.operand(note, kExpression);
    if (!variable.expression) variable.expression = expression;
    variable.plain &= module_.SameContent(variable.expression, expression);
    for (uint32_t i = kExpression + 1; i < module_[note].id_count; ++i)
      variable.plain &= module_[module_.operand(note, i)].op == Op::OpConstant;
    DebugInfo::SubjectId& subject = variable.parts[PathOf(note)];
    if (subject == 0) subject = AddSubject(module_.debug, note);
  }

  ir::Module& module_;
  std::map<Instance, Variable> variables_;
};

}  // namespace

bool CanDetachDebugInfo(const ir::Module& module, std::span<const Id> nodes) {
  constexpr DebugOp kKnown[] = {
      DebugScope, DebugNoScope,           DebugLine, DebugNoLine, DebugDeclare,
      DebugValue, DebugFunctionDefinition};
  const auto is_local_note = [&](uint32_t operand) {
    return !module[Id{operand}].has(ir::Node::kGlobal) && DebugOpOf(module, {operand});
  };
  return std::ranges::all_of(nodes, [&](Id id) {
    const std::optional<DebugOp> op = DebugOpOf(module, id);
    return (!op || std::ranges::count(kKnown, *op) != 0) &&
           std::ranges::none_of(module.operand_words(id), is_local_note);
  });
}

std::vector<Id> DetachPlaces(ir::Module& module, uint32_t function, std::span<const Id> nodes) {
  DebugInfo& debug = module.debug;
  std::vector<Id> code;
  DebugInfo::Place place;
  for (const Id id : nodes) {
    if (module[id].op == Op::OpLabel) place = {};
    debug.places[id] = place;
    const std::optional<DebugOp> op = DebugOpOf(module, id);
    if (!op || op == DebugValue) code.push_back(id);
    if (op == DebugScope || op == DebugNoScope) place.scope = op == DebugScope ? id : Id{};
    if (op == DebugLine || op == DebugNoLine) place.line = op == DebugLine ? id : Id{};
    if (op == DebugFunctionDefinition) debug.functions[function].definition = id;
    // A declaration holds for the whole call, so it must name what exists for as long.
    const Id pointer = module.operand(id, kValue);
    if (op == DebugDeclare &&
        (module[pointer].op == Op::OpVariable || module[pointer].op == Op::OpFunctionParameter)) {
      debug.functions[function].declares.push_back({AddSubject(debug, id), pointer});
    }
  }
  return code;
}

uint32_t DetachValues(ir::Module& module, uint32_t function) {
  ValueSubjects subjects(module, function);
  ir::Editor editor(module);
  uint32_t count = 0;
  ForEachRegion(module, module.functions[function].body, [&](ir::RegionId region) {
    std::vector<DebugInfo::Note> notes;
    editor.Filter(module[region].nodes, [&](Id id) {
      if (DebugOpOf(module, id) != DebugValue) {
        if (!notes.empty()) module.debug.values[id.index] = std::exchange(notes, {});
        return true;
      }
      if (const DebugInfo::SubjectId subject = subjects.Of(id))
        notes.push_back({subject, module.operand(id, kValue)});
      ++count;
      return false;
    });
  });
  return count;
}

}  // namespace spvfold::binary
