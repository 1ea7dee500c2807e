#include "rulefile/rule_set.h"

#include <algorithm>
#include <set>

#include "rulefile/parser.h"
#include "rulefile/soundness.h"
#include "support/float_state.h"

namespace spvfold::rulefile {
namespace {

// Of each rule, spread over the signatures of its root.
constexpr size_t kInstances = 200;
constexpr size_t kMaxSetForms = 30'000;

// Those of a variable or a number are too many to name.
std::string PossibleShapes(rules::Typer& typer, int term) {
  std::vector<eval::Shape> shapes;
  std::ranges::copy_if(rules::PlainShapes(), std::back_inserter(shapes),
                       [&](eval::Shape shape) { return typer.CanBe(term, shape); });
  if (shapes.size() == 1) return ShapeName(shapes[0]);
  std::set<eval::Kind> kinds;
  for (const eval::Shape shape : shapes) kinds.insert(shape.kind);
  if (kinds.size() != 1) return shapes.empty() ? "a struct" : "any";
  return shapes[0].kind == eval::Kind::kFloat ? "floats"
         : shapes[0].kind == eval::Kind::kInt ? "integers"
                                              : "booleans";
}

// The innermost instruction that fits no signature.
std::optional<Mistake> FindIllTyped(rules::Typer& typer, std::span<const Place> places) {
  for (int term = static_cast<int>(places.size()); term-- > 0;) {
    const std::span<const rules::Signature> signatures = rules::SignaturesOf(typer.OpOf(term));
    if (signatures.empty() || std::ranges::any_of(signatures, [&](const rules::Signature& one) {
          return typer.CanBe(term, one.shapes[0]);
        }))
      continue;
    std::string operands;
    for (const int operand : typer.OperandsOf(term))
      operands += (operands.empty() ? "" : ", ") + PossibleShapes(typer, operand);
    return Mistake{places[term], "",
                   "`" + std::string(NameInFile(typer.OpOf(term))) +
                       "` would be invalid with these operands: " + operands};
  }
  return std::nullopt;
}

// For a form of which no instance was compared.
Mistake ExplainIdle(const ParsedRule& parsed, const rules::Form& form, Checker& checker) {
  const rules::FileRule& rule = *parsed.rule;
  rules::Typer free(rule.statement.pattern, form.chosen);
  if (std::optional<Mistake> mistake = FindIllTyped(free, parsed.pattern)) return *mistake;
  rules::Match match(checker.instances.module, checker.first_instance);
  if (!checker.first_instance || !Matches(checker.instances.builder, form, match))
    return {parsed.pattern[0], "",
            "no types fit the pattern; is a variable used as two types, or given a range though it "
            "is no float?"};
  if (std::optional<rules::Typer> typer = TypeReplacement(form, match)) {
    if (std::optional<Mistake> mistake = FindIllTyped(*typer, parsed.replacement)) return *mistake;
    if (!typer->CanBe(0, match.shape())) {
      return {parsed.replacement[0], "",
              "the replacement would be invalid, since it gives " + PossibleShapes(*typer, 0) +
                  " where the pattern gives " + ShapeName(match.shape())};
    }
  }
  return {parsed.pattern[0], "",
          "no input was found for which it applies and the pattern is defined"};
}

struct Finding {
  std::optional<Mistake> idle;
  std::string fault;
  int fault_width = 0;
  rules::FileRule::Turns turns;

  bool sound() const { return !idle && fault.empty(); }
};

// The other orders of operands are the matcher's business.
Finding Examine(const ParsedRule& parsed, ir::Permissions needs) {
  Checker checker(parsed.rule->statement, needs);
  for (const rules::Form& form : checker.forms) {
    if (form.swapped != 0 || !checker.fault.empty()) continue;
    checker.first_instance = {};
    const size_t roots = std::max<size_t>(checker.instances.RootsOf(form).size(), 1);
    if (!checker.TryForm(form, static_cast<int>(1 + kInstances / roots)))
      return {ExplainIdle(parsed, form, checker)};
  }
  return {std::nullopt, checker.fault, checker.fault_width, checker.turns};
}

bool MayHaveFloats(const rules::Statement& statement) {
  const auto has_floats = [](Op op) {
    return std::ranges::any_of(rules::SignaturesOf(op), [](const rules::Signature& signature) {
      return std::ranges::count(signature.shapes, eval::Kind::kFloat, &eval::Shape::kind) != 0;
    });
  };
  return std::ranges::any_of(statement.pattern.choices, has_floats) ||
         std::ranges::any_of(statement.pattern.terms, has_floats, &rules::Term::op);
}

// What would make a wrong rule right, if anything does.
std::string Remedy(const ParsedRule& parsed, const Finding& finding) {
  rules::FileRule& rule = *parsed.rule;
  const ir::Permissions given = rule.statement.needs;
  if (!rule.within && Examine(parsed, UINT8_MAX).sound()) {
    ir::Permissions needs = UINT8_MAX;
    for (int bit = 1; bit < ir::kNoFlush; bit *= 2) {
      if ((given & bit) == 0 && Examine(parsed, needs & ~bit).sound()) needs &= ~bit;
    }
    return "; it holds with `needs " + rules::PermissionNames(needs & ~ir::kNoFlush) + "`";
  }
  rule.scalars &=
      rules::ScalarBit({eval::Kind::kInt, 32}) | rules::ScalarBit({eval::Kind::kFloat, 32});
  return finding.fault_width != 0 && Examine(parsed, given).sound() ? "; it holds with `width 32`"
                                                                    : "";
}

std::optional<Mistake> Check(const ParsedRule& parsed) {
  rules::FileRule& rule = *parsed.rule;
  // No one should have to think of denormals that are flushed.
  if (MayHaveFloats(rule.statement)) rule.statement.needs |= ir::kNoFlush;
  if (rule.within) rule.statement.needs |= ir::kAllowTransform;
  Finding finding = Examine(parsed, rule.statement.needs);
  if (rule.within && finding.fault_width == 16 && rule.scalars == UINT32_MAX) {
    // Halves may simply be too coarse for the error.
    rule.scalars &= ~rules::ScalarBit({eval::Kind::kFloat, 16});
    if (Finding wider = Examine(parsed, rule.statement.needs); !wider.idle)
      finding = std::move(wider);
  }
  if (finding.idle) return finding.idle;
  if (finding.fault.empty()) {
    rule.turns = finding.turns;
    return std::nullopt;
  }
  return Mistake{parsed.place, "",
                 (rule.within ? "it passes its error: " : "it is wrong: ") + finding.fault +
                     Remedy(parsed, finding)};
}

// Rewrites a few instances of the rule with the files' rules alone, and gives those that went on
// to the builder's limit of depth.
std::set<std::string_view> EndlessRules(const rules::Table& table, const rules::FileRule& rule) {
  std::vector<rules::Event> log;
  rules::Settings settings{.table = &table, .log = &log};
  for (const rules::Rule& each : table.rules())
    settings.disabled.push_back(each.operation == nullptr && each.file() == nullptr);
  Instances instances(settings);
  std::vector<rules::Form> forms;
  AddForms(rule.statement, 0, 0, forms);
  std::set<std::string_view> names;
  for (const rules::Form& form : forms) {
    const std::vector<const rules::Signature*> roots = instances.RootsOf(form);
    for (size_t i = 0; i < std::min<size_t>(roots.size(), 4) && form.swapped == 0; ++i) {
      const ir::Id id = instances.Generate(form, *roots[i]);
      if (!id) continue;
      const uint32_t first = instances.module.size();
      log.clear();
      instances.builder.Add(instances.module.Copy(id, [](ir::Id same) { return same; }));
      bool cut_short = instances.builder.file_rules_spent();
      for (ir::Id made{first}; made.index < instances.module.size(); ++made.index)
        cut_short |= instances.module[made].has(ir::Node::kChanged);
      for (const rules::Event& event : log) {
        if (cut_short && table[event.rule].file() != nullptr) names.insert(table[event.rule].name);
      }
      if (cut_short) return names;
    }
  }
  return names;
}

std::optional<Mistake> Load(std::string_view text,
                            std::vector<std::shared_ptr<const rules::FileRule>>& all,
                            std::optional<rules::Table>& table) {
  std::vector<ParsedRule> parsed;
  if (std::optional<Mistake> mistake = Parse(text, parsed)) return mistake;
  std::set<std::string_view> names;
  size_t forms = 0;
  for (const rules::Rule& rule : rules::Table::Get().rules()) names.insert(rule.name);
  for (const auto& rule : all) {
    names.insert(rule->name);
    forms += rules::CountForms(rule->statement.pattern);
  }
  for (const ParsedRule& one : parsed) {
    const std::string& name = one.rule->name;
    if (!names.insert(name).second)
      return Mistake{one.place, name, "an earlier rule, or one of spirv-fold's own, has that name"};
    forms += rules::CountForms(one.rule->statement.pattern);
    if (forms > kMaxSetForms || names.size() > rules::Table::Get().rules().size() + kMaxFileRules)
      return Mistake{one.place, name, "a set may have at most 1,000 rules, with 30,000 forms"};
  }
  for (const ParsedRule& one : parsed) {
    if (const std::optional<Mistake> mistake = Check(one))
      return Mistake{mistake->place, one.rule->name, mistake->cause};
    all.push_back(one.rule);
  }
  if (all.empty()) return std::nullopt;
  std::vector<const rules::Statement*> statements;
  statements.reserve(all.size());
  for (const auto& rule : all) statements.push_back(&rule->statement);
  table.emplace(statements);
  for (const ParsedRule& one : parsed) {
    std::string endless;
    for (const std::string_view name : EndlessRules(*table, *one.rule))
      endless.append(endless.empty() ? "`" : ", `").append(name).append("`");
    if (!endless.empty())
      return Mistake{one.place, one.rule->name,
                     "rewriting does not end, but goes on with " + endless};
  }
  return std::nullopt;
}

}  // namespace
}  // namespace spvfold::rulefile

namespace spvfold {

RuleSet::State::State(std::string_view text, std::string_view file_name, const State* earlier) {
  if (earlier != nullptr) {
    status = earlier->status;
    rules = earlier->rules;
  }
  const DefaultFloatState float_state;
  const std::optional<rulefile::Mistake> mistake =
      status.ok() ? rulefile::Load(text, rules, table) : std::nullopt;
  if (!mistake) return;
  table.reset();
  status = Status::Error(
      std::string(file_name.empty() ? "rules" : file_name) + ":" +
      std::to_string(mistake->place.line) + ":" + std::to_string(mistake->place.column) + ": " +
      (mistake->rule.empty() ? "" : "rule `" + mistake->rule + "`: ") + mistake->cause);
}

}  // namespace spvfold
