#include "report/remarks.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "bake/catalog.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "report/dependence.h"
#include "grammar/first_word.h"

namespace spvfold::report {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Module;
using rules::Event;

// Instructions of NonSemantic.Shader.DebugInfo.100.
constexpr uint32_t kDebugLine = 103;
constexpr uint32_t kDebugNoLine = 104;

// The words that a node of the input was read from; the node itself may have changed since.
std::span<const uint32_t> WordsOf(const Module& module, Id id) {
  return module.instruction(module.source(id).offset);
}

Op OpcodeOf(const Module& module, Id id) {
  return grammar::OpcodeOf(WordsOf(module, id)[0]);
}

std::string StringOf(const Module& module, Id id) {
  const Op op = module[id].op;
  const bool is_string = op == Op::OpString || op == Op::OpExtInstImport;
  return is_string ? grammar::ReadString(WordsOf(module, id).subspan(2)) : "";
}

// For each node of the input, the DebugLine in force. It lasts to the end of its block.
std::vector<Id> DebugLines(const Module& module) {
  std::vector<Id> lines(module.sources.size());
  Id line;
  for (uint32_t i = 1; module.has_debug_info && i < lines.size(); ++i) {
    const Id id{i};
    if (module[id].op == Op::OpLabel) line = {};
    if (module[id].op == Op::OpExtInst &&
        StringOf(module, module.operand(id, 0)).starts_with("NonSemantic.Shader.DebugInfo")) {
      if (module.literal(id, 0) == kDebugLine) line = id;
      if (module.literal(id, 0) == kDebugNoLine) line = {};
    }
    lines[i] = line;
  }
  return lines;
}

struct Reason {
  std::string word;
  std::string message;
};

// Why a float instruction may not be rearranged.
Reason Restraint(const Module& module, Id id, bool exact) {
  const Attributes attributes = module[id].attributes;
  if (attributes.has(Attributes::kNoContraction | Attributes::kFeedsPrecise)) {
    return {"precise", "marked precise"};
  }
  if (attributes.has(Attributes::kFeedsInvariant))
    return {"invariant", "feeds an invariant output"};
  return exact ? Reason{"exact", "the float mode is exact"}
               : Reason{"float-controls", "the module's float controls forbid it"};
}

Reason ReasonFor(const Module& module, const Event& event, bool exact) {
  if (event.kind == Event::Kind::kForbidden) return Restraint(module, event.node, exact);
  if (event.kind == Event::Kind::kUndefined) return {"undefined", "undefined result"};
  if (event.kind == Event::Kind::kUncertain) {
    return {"rounding", "the rounding of the result cannot be told"};
  }
  return event.rule == static_cast<rules::RuleId>(rules::PassRule::kInline)
             ? Reason{"inline-budget", "inlining budget exceeded"}
             : Reason{"loop-budget", "loop budget exceeded"};
}

template <typename Visit>
void ForEachInstruction(const Module& module, const Visit& visit) {
  for (const ir::Function& function : module.functions) {
    if (function.live) ForEachNode(module, function.body, visit);
  }
}

void AddOnce(std::vector<std::string>& list, std::string_view item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.emplace_back(item);
}

class Collector {
 public:
  explicit Collector(const Module& module)
      : module_(module),
        catalog_(bake::MakeCatalog(module)),
        debug_lines_(DebugLines(module)),
        survives_(module.sources.size()) {
    ForEachInstruction(module, [&](Id id) { survives_[module[id].origin.index] = true; });
  }

  // The algebra never looks at what it may not change, so it logs no refusals. What it was kept
  // from shows as the restrained arithmetic that the permissive folding is without.
  void AddRestrained(const Module& permissive, bool exact) {
    constexpr unsigned kStrict =
        Attributes::kNoContraction | Attributes::kFeedsPrecise | Attributes::kFeedsInvariant;
    std::set<std::pair<Id, Op>> stays_anyway;
    ForEachInstruction(
        permissive, [&](Id id) { stays_anyway.emplace(permissive[id].origin, permissive[id].op); });
    ForEachInstruction(module_, [&](Id id) {
      const ir::Node& node = module_[id];
      if ((exact || node.attributes.has(kStrict)) && module_.type_of(id).is(eval::Kind::kFloat) &&
          IsArithmetic(node.op) && !stays_anyway.contains({node.origin, node.op})) {
        Add(id, Restraint(module_, id, exact), {});
      }
    });
  }

  // An instruction that went in the end, by another rule or as dead code, needs no excuse.
  void AddEvents(std::span<const Event> log, bool exact) {
    for (const Event& event : log) {
      const Id origin = module_[event.node].origin;
      if (event.kind == Event::Kind::kFired || !origin || !survives_[origin.index]) continue;
      Remark& remark = Add(event.node, ReasonFor(module_, event, exact), {});
      AddOnce(remark.rules, rules::Table::Get()[event.rule].name);
    }
  }

  void AddDependences() {
    std::vector<Id> bakeable;
    for (const bake::SpecConstant& constant : catalog_.constants) {
      if (constant.spec_id || !constant.name.empty()) bakeable.push_back(constant.node);
    }
    for (const bake::Block& block : catalog_.blocks) bakeable.push_back(block.node);
    for (const Dependence& dependence : FindDependences(module_, bakeable)) {
      std::string message = "depends on ";
      std::vector<std::string> names;
      for (const Bakeable& value : dependence.on) {
        if (!names.empty()) message += names.size() + 1 == dependence.on.size() ? " and " : ", ";
        message += Describe(value, names.emplace_back());
      }
      Add(dependence.node, {"depends", message}, names);
    }
  }

  std::vector<Remark> Take() {
    std::vector<Remark> list;
    list.reserve(groups_.size());
    for (auto& [key, group] : groups_) list.push_back(std::move(group.remark));
    return list;
  }

 private:
  struct Group {
    Remark remark;
    std::set<Id> origins;
  };

  // As in "push constant `exposure`". `name` is what bakes it.
  std::string Describe(const Bakeable& value, std::string& name) const {
    for (const bake::SpecConstant& constant : catalog_.constants) {
      if (constant.node != value.node) continue;
      name = constant.name.empty() ? constant.number() : constant.name;
      return "specialization constant `" + name + "`";
    }
    const bake::Block& block =
        *std::find_if(catalog_.blocks.begin(), catalog_.blocks.end(),
                      [&](const bake::Block& other) { return other.node == value.node; });
    std::string steps;
    Id type = block.type;
    for (const uint32_t index : value.path) {
      const bool is_member = module_.type(type).kind == ir::Type::Kind::kStruct;
      steps += is_member ? "." + bake::MemberName(module_, type, index)
                         : "[" + std::to_string(index) + "]";
      type = PartType(module_, type, index);
    }
    name = block.name() + steps;
    const bool has_own_name = steps.starts_with('.') && (steps[1] < '0' || steps[1] > '9');
    return (block.kind == ConstantKind::kPushConstant ? "push constant `" : "uniform `") +
           (has_own_name ? steps.substr(1) : name) + "`";
  }

  void Locate(Id origin, Remark& remark) const {
    if (const Id line = debug_lines_[origin.index]) {
      remark.file = StringOf(module_, module_.operand(module_.operand(line, 1), 1));
      remark.line = module_.literal(module_.operand(line, 2), 0);
    } else if (const Id core_line = module_.source(origin).line) {
      remark.file = StringOf(module_, module_.operand(core_line, 0));
      remark.line = module_.literal(core_line, 0);
    }
  }

  Remark& Add(Id node, const Reason& reason, const std::vector<std::string>& names) {
    const Id origin = module_[node].origin;
    Remark remark{.reason = reason.word, .message = reason.message, .names = names};
    Locate(origin, remark);
    Group& group = groups_[{remark.file, remark.line, reason.message, names}];
    if (group.origins.empty()) group.remark = std::move(remark);
    group.remark.count += group.origins.insert(origin).second ? 1 : 0;
    const bool is_construct = ir::IsConstruct(module_[node].op);
    const Op op = is_construct && origin ? OpcodeOf(module_, origin) : module_[node].op;
    if (grammar::Info(op).known()) AddOnce(group.remark.instructions, grammar::Info(op).name);
    return group.remark;
  }

  const Module& module_;
  bake::Catalog catalog_;
  std::vector<Id> debug_lines_;
  std::vector<bool> survives_;  // By node of the input.
  std::map<std::tuple<std::string, uint32_t, std::string, std::vector<std::string>>, Group> groups_;
};

}  // namespace

std::vector<Remark> FindRemarks(const Module& module, std::span<const Event> log, bool exact,
                                const Module* permissive) {
  Collector collector(module);
  collector.AddEvents(log, exact);
  if (permissive != nullptr) collector.AddRestrained(*permissive, exact);
  collector.AddDependences();
  return collector.Take();
}

}  // namespace spvfold::report
