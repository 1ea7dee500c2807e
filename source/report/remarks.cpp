#include "report/remarks.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "analysis/cost.h"
#include "analysis/loops.h"
#include "bake/catalog.h"
#include "bake/json.h"
#include "bake/sample.h"
#include "bake/scalars.h"
#include "grammar/first_word.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "ir/visitor.h"
#include "report/dependence.h"
#include "rules/file_rule.h"
#include "support/limits.h"

namespace spvfold::report {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Module;
using rules::Event;

// The words that a node of the input was read from; the node itself may have changed since.
std::span<const uint32_t> WordsOf(const Module& module, Id id) {
  return module.instruction(module.source(id).offset);
}

Op OpcodeOf(const Module& module, Id id) { return grammar::OpcodeOf(WordsOf(module, id)[0]); }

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

Reason Care(uint8_t feeds) {
  if ((feeds & (ir::Feeds::kMagnified | ir::Feeds::kBits)) != 0)
    return {"care", "feeds a rounding, a conversion or a test for equality, so every bit stays"};
  if ((feeds & ir::Feeds::kFiniteTest) != 0) return {"care", "feeds a test for NaN or infinity"};
  if ((feeds & ir::Feeds::kTightBound) != 0) return {"care", "decides the sign of a sum"};
  return {"care", "feeds the position, which other passes must compute alike"};
}

Reason ReasonFor(const Module& module, const Event& event, bool exact) {
  if (event.kind == Event::Kind::kForbidden) return Restraint(module, event.node, exact);
  if (event.kind == Event::Kind::kSensitive) return Care(module[event.node].attributes.feeds);
  if (event.kind == Event::Kind::kKeptWhole)
    return {"care", "kept whole, so that its zero, sign or small terms survive"};
  if (event.kind == Event::Kind::kUndefined) return {"undefined", "undefined result"};
  if (event.kind == Event::Kind::kUncertain) {
    return {"rounding", "the rounding of the result cannot be told"};
  }
  return {"inline-budget",
          "inlining budget exceeded; make the function smaller, or call it from fewer places"};
}

// Whether the walk would unroll it if it were marked: all its turns must be alike, and fit.
bool MarkWouldUnroll(const Module& module, Id loop, uint64_t turns) {
  const ir::Construct construct = module.construct(loop);
  uint64_t size = 0;
  int exits = 0;
  bool straight = (module.literal(loop, ir::Construct::kLiterals) & LoopControl::kUnroll) == 0;
  ForEachNode(module, construct.region(0), [&](Id id) {
    ++size;
    straight &= module[id].op != Op::Loop;
    const ir::LabelId label = module[id].op == Op::Exit ? module.exit(id).label : ir::LabelId();
    exits += label == construct.merge || label == module[construct.region(1)].entry ? 1 : 0;
  });
  return straight && exits <= 2 && turns <= kMaxUnrolledSize / size;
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
  Collector(const Module& read, const Module& module)
      : read_(read),
        module_(module),
        catalog_(bake::MakeCatalog(module)),
        sources_(module),
        survivors_(module.sources.size()) {
    ForEachInstruction(module,
                       [&](Id id) { survivors_[module.input(module[id].origin).index] = id; });
    analysis::ForEachRun(module, {},
                         [&](Id id, double times, int work) { work_[id] = times * work; });
  }

  // The algebra never looks at what it may not change, so it logs no refusals. What it
  // was kept from shows as the restrained arithmetic that the permissive folding is
  // without.
  void AddRestrained(const Module& permissive, bool exact) {
    constexpr unsigned kStrict =
        Attributes::kNoContraction | Attributes::kFeedsPrecise | Attributes::kFeedsInvariant;
    std::set<std::pair<Id, Op>> stays_anyway;
    ForEachInstruction(permissive, [&](Id id) {
      stays_anyway.emplace(permissive.input(permissive[id].origin), permissive[id].op);
    });
    ForEachInstruction(module_, [&](Id id) {
      const ir::Node& node = module_[id];
      if ((exact || node.attributes.has(kStrict)) && module_.type_of(id).is(eval::Kind::kFloat) &&
          IsArithmetic(node.op) && !stays_anyway.contains({module_.input(node.origin), node.op})) {
        Add(id, Restraint(module_, id, exact), {});
      }
    });
  }

  // An instruction that went in the end, by another rule or as dead code, needs no
  // excuse.
  void AddEvents(std::span<const Event> log, const rules::Settings& settings) {
    for (const Event& event : log) {
      const rules::Rule& rule = (*settings.table)[event.rule];
      if (event.kind == Event::Kind::kFired && rule.file() != nullptr && rule.file()->within) {
        const std::string message = "approximated by " + rule.file()->name + ", within " +
                                    bake::ToText(*rule.file()->within);
        AddOnce(Add(event.node, {"approximated", message}, {}).rules, rule.name);
      }
      const Id origin = module_.input(module_[event.node].origin);
      if (event.kind == Event::Kind::kFired || !origin || !survivors_[origin.index]) continue;
      if (event.rule == static_cast<rules::RuleId>(rules::PassRule::kUnroll)) {
        AddLoop(event, survivors_[origin.index]);
        continue;
      }
      Remark& remark = Add(event.node, ReasonFor(module_, event, settings.exact), {});
      AddOnce(remark.rules, rule.name);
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
      if (!std::ranges::all_of(dependence.on, [&](const Bakeable& on) { return IsGiven(on); }))
        continue;
      std::vector<std::string> names;
      std::vector<Remark::Samples> samples;
      for (const Bakeable& value : dependence.on) {
        if (!names.empty()) message += names.size() + 1 == dependence.on.size() ? " and " : ", ";
        message += Describe(value, names.emplace_back(), samples.emplace_back());
      }
      Remark& remark = Add(dependence.node, {"depends", message}, names);
      remark.saving += SavingOf(dependence.node);
      remark.samples = std::move(samples);
    }
  }

  std::vector<Remark> Take() {
    std::vector<Remark> list;
    list.reserve(groups_.size());
    for (auto& [key, group] : groups_) list.push_back(std::move(group.remark));
    std::map<std::string, double> savings;
    for (auto& [name, saving] : RankNames(list)) savings[name] = saving;
    std::ranges::stable_sort(list, std::greater(), [&](const Remark& remark) {
      double most = 0;
      for (const std::string& name : remark.names) most = std::max(most, savings[name]);
      return most;
    });
    return list;
  }

 private:
  struct Group {
    Remark remark;
    std::set<Id> origins;
  };

  void AddLoop(const Event& event, Id loop) {
    constexpr uint32_t kManyTurns = 1000;
    if (module_[loop].op != Op::Loop ||
        (module_.literal(loop, ir::Construct::kLiterals) & LoopControl::kDontUnroll) != 0)
      return;
    const std::optional<uint64_t> turns = analysis::TripCount(module_, loop);
    const bool markable = turns && MarkWouldUnroll(module_, loop, *turns);
    std::string message = turns ? "a loop of " + std::to_string(*turns) + " turns" : "the loop";
    message += markable ? " stays, since it would grow; mark it [[unroll]] to fold each turn"
                        : " stays, since it would grow too much if it were unrolled";
    if (event.turns >= kManyTurns)
      message =
          "loop budget exceeded; lower the trip count, or compute the result on the "
          "host and bake it";
    Remark& remark = Add(event.node, {"loop-budget", message}, {});
    AddOnce(remark.rules, "unroll");
    if (!markable) return;
    remark.loop_merge = module_.source(module_.input(module_[loop].origin)).offset;
    remark.turns = *turns;
  }

  // Of a branch, all but one arm go; on average, that is what is counted. Of a loop,
  // its test goes.
  double SavingOf(Id id) const {
    if (!ir::IsConstruct(module_[id].op)) return work_.Get(id);
    if (module_[id].op == Op::Loop) return 1;
    const ir::Construct construct = module_.construct(id);
    double arms = 0;
    for (uint32_t i = 0; i < construct.region_count; ++i)
      ForEachNode(module_, construct.region(i), [&](Id inner) { arms += work_.Get(inner); });
    return arms - arms / construct.region_count;
  }

  // Whether the input has it. It lacks the results of a preshader.
  bool IsGiven(const Bakeable& value) const {
    if (value.node.index >= read_.sources.size()) return false;
    const Id type = read_.operand(read_[value.node].type, 0);
    return value.path.empty() || read_[type].op != Op::OpTypeStruct ||
           value.path[0] < read_[type].id_count;
  }

  // As in "push constant `exposure`". `name` is what bakes it.
  std::string Describe(const Bakeable& value, std::string& name, Remark::Samples& samples) const {
    for (const bake::SpecConstant& constant : catalog_.constants) {
      if (constant.node != value.node) continue;
      name = constant.name.empty() ? constant.number() : constant.name;
      samples.fill(bake::ScalarToJson(constant.default_bits, constant.type));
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
    samples = {bake::SampleValue(module_, type, false), bake::SampleValue(module_, type, true)};
    const bool has_own_name = steps.starts_with('.') && (steps[1] < '0' || steps[1] > '9');
    return (block.kind == ConstantKind::kPushConstant ? "push constant `" : "uniform `") +
           (has_own_name ? steps.substr(1) : name) + "`";
  }

  Remark& Add(Id node, const Reason& reason, const std::vector<std::string>& names) {
    const Id visit = module_[node].origin;
    const Id origin = module_.input(visit);
    const SourceLine place = sources_.LineOf(visit);
    Remark remark{.file = place.file,
                  .line = place.line,
                  .variable = sources_.VariableOf(visit),
                  .inlined_at = sources_.CallsOf(visit),
                  .reason = reason.word,
                  .message = reason.message,
                  .names = names};
    Group& group = groups_[{remark.file, remark.line, remark.inlined_at, remark.variable,
                            reason.message, names}];
    if (group.origins.empty()) group.remark = std::move(remark);
    group.remark.count += group.origins.insert(origin).second ? 1 : 0;
    const bool is_construct = ir::IsConstruct(module_[node].op);
    const Op op = is_construct && origin ? OpcodeOf(module_, origin) : module_[node].op;
    if (grammar::Info(op).known()) AddOnce(group.remark.instructions, grammar::Info(op).name);
    return group.remark;
  }

  const Module& read_;
  const Module& module_;
  bake::Catalog catalog_;
  SourceMap sources_;
  std::vector<Id> survivors_;  // By node of the input: one that comes from it.
  ir::SideTable<double> work_;
  std::map<std::tuple<std::string, uint32_t, std::vector<SourceLine>, std::string, std::string,
                      std::vector<std::string>>,
           Group>
      groups_;
};

}  // namespace

std::vector<std::pair<std::string, double>> RankNames(std::span<const Remark> remarks) {
  std::map<std::string, double> savings;
  for (const Remark& remark : remarks) {
    for (const std::string& name : remark.names)
      savings[name] += remark.saving / static_cast<double>(remark.names.size());
  }
  std::erase_if(savings, [](const auto& entry) { return entry.second == 0; });
  std::vector<std::pair<std::string, double>> ranked(savings.begin(), savings.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
  return ranked;
}

std::vector<Remark> FindRemarks(const Module& read, const Module& module,
                                std::span<const Event> log, const rules::Settings& settings,
                                const Module* permissive) {
  Collector collector(read, module);
  collector.AddEvents(log, settings);
  if (permissive != nullptr) collector.AddRestrained(*permissive, settings.exact);
  collector.AddDependences();
  return collector.Take();
}

}  // namespace spvfold::report
