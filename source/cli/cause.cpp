#include "cli/cause.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "bake/json.h"
#include "cli/values.h"

namespace spvfold::cli {
namespace {

// The greatest count at which `differs` does not hold yet. It holds at `high`, and not at 0.
template <typename Differs>
size_t LastSound(size_t high, const Differs& differs) {
  size_t low = 0;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    (differs(middle) ? high : low) = middle;
  }
  return low;
}

class Search {
 public:
  Search(const Command& command, std::span<const Job> jobs, const Unit& input)
      : command_(command), jobs_(jobs), input_(input) {
    command_.tools.print_all = command_.tools.time_report = false;
    command_.fold.report = ReportFormat::kNone;
  }

  std::string Run() {
    std::vector<size_t> all(rules_.size());
    std::iota(all.begin(), all.end(), 0);
    if (!Differs(Without(all))) return Rule(all);
    command_ = Without(all);
    if (!Differs(WithPasses(0)))
      return "The cause is " + Pass() + " of " + interop::ToolsVersion() + ".";
    return "It differs even without any rule or stock pass.";
  }

 private:
  // What the commands make of the input, one after another.
  std::optional<Unit> After(std::initializer_list<Command> commands) const {
    Unit result = input_;
    std::string log;
    for (const Command& command : commands) {
      if (!RunSteps(command, jobs_, {}, result, log).ok()) return std::nullopt;
    }
    return result;
  }

  bool Differs(const std::optional<Unit>& result) const {
    std::vector<verify::Report> reports;
    return result && CompareUnits(command_, input_, *result, reports).ok() &&
           std::ranges::count(reports, verify::Verdict::kDifferent, &verify::Report::verdict) != 0;
  }

  bool Differs(const Command& command) const { return Differs(After({command})); }

  Command Without(std::span<const size_t> rules) const {
    Command fewer = command_;
    for (const size_t rule : rules) fewer.fold.disabled_rules.push_back(rules_[rule].name);
    return fewer;
  }

  // Switches off for good as many of the rules as it can while the result `stays`. Gives the
  // others.
  template <typename Stays>
  std::vector<size_t> Needed(std::span<const size_t> rules, const Stays& stays) {
    if (Command fewer = Without(rules); stays(After({fewer}))) {
      command_ = std::move(fewer);
      return {};
    }
    if (rules.size() < 2) return {rules.begin(), rules.end()};
    std::vector<size_t> needed = Needed(rules.first(rules.size() / 2), stays);
    std::ranges::copy(Needed(rules.subspan(rules.size() / 2), stays), std::back_inserter(needed));
    return needed;
  }

  // Most of the needed rules only prepare the ground. The wrong one still does its harm when it
  // comes last, without them.
  bool IsWrong(size_t rule, std::vector<size_t> needed) const {
    std::erase(needed, rule);
    Command first = Without({&rule, 1});
    Command second = Without(needed);
    first.fold.preshader.enabled = false;
    second.fold.ignore_unknown_names = true;
    return Differs(After({first, second})) && !Differs(first);
  }

  std::string Rule(std::span<const size_t> all) {
    // A rule that has not fired must go first, or it could stand in for the wrong one.
    const std::optional<Unit> given = After({command_});
    const std::vector<size_t> fired = Needed(all, [&](const std::optional<Unit>& result) {
      return given && result && result->modules == given->modules;
    });
    const std::vector<size_t> needed =
        Needed(fired, [&](const std::optional<Unit>& result) { return Differs(result); });
    std::vector<size_t> wrong = needed;
    if (needed.size() > 1)
      std::erase_if(wrong, [&](size_t rule) { return !IsWrong(rule, needed); });
    if (wrong.size() == 1) {
      const std::string& name = rules_[wrong[0]].name;
      return "The cause is rule " + name + Places(wrong[0]) + "; --disable-rule=" + name +
             " switches it off.";
    }
    std::string names;
    for (const size_t rule : needed) names += (names.empty() ? "" : ", ") + rules_[rule].name;
    return "The cause is unsure. These rules make the difference together: " + names + ".";
  }

  Command WithPasses(size_t count) const {
    Command fewer = command_;
    std::erase_if(fewer.steps, [&](Step& step) {
      if (!step.is_stock()) return false;
      step.stock_flags.resize(std::min(count, step.stock_flags.size()));
      count -= step.stock_flags.size();
      return step.stock_flags.empty();
    });
    return fewer;
  }

  // Among the flags as they are now.
  std::string Flag() const {
    std::vector<std::string> flags;
    for (const Step& step : command_.steps)
      flags.insert(flags.end(), step.stock_flags.begin(), step.stock_flags.end());
    return flags[LastSound(flags.size(), [&](size_t count) { return Differs(WithPasses(count)); })];
  }

  std::string Pass() {
    std::string given = Flag();
    for (Step& step : command_.steps) {
      for (const std::string& flag : std::exchange(step.stock_flags, {})) {
        std::ranges::copy(
            flag == given ? interop::ExpandStockFlag(flag, command_.tools) : std::vector{flag},
            std::back_inserter(step.stock_flags));
      }
    }
    const std::string inner = Differs(command_) ? Flag() : given;
    return inner == given ? given : inner + ", a part of " + given;
  }

  std::string Places(size_t rule) const {
    Options options = command_.fold;
    options.report = ReportFormat::kText;
    std::string text;
    for (const std::vector<uint32_t>& words : input_.modules) {
      driver::Input::Details details;
      std::vector<report::Report>& reports = details.reporting.reports;
      if (!driver::Input(words).Fold(options, {}, &details).ok || reports.empty()) continue;
      for (const report::SourceLine& place : reports[0].places[rules_[rule].name]) {
        text += (text.empty() ? ", which fires at " : ", ") +
                (place.file.empty() ? "line " : bake::Printable(place.file) + ":") +
                std::to_string(place.line);
      }
    }
    return text;
  }

  Command command_;
  const std::vector<RuleInfo> rules_ = ListRules(command_.fold.rules);
  std::span<const Job> jobs_;
  const Unit& input_;
};

}  // namespace

std::string FindCause(const Command& command, std::span<const Job> jobs, const Unit& input) {
  return Search(command, jobs, input).Run();
}

}  // namespace spvfold::cli
