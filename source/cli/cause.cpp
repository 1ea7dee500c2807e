#include "cli/cause.h"

#include <algorithm>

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
    const std::vector<RuleInfo> rules = ListRules();
    if (!Differs(WithRules(rules, 0))) {
      const size_t rule =
          LastSound(rules.size(), [&](size_t count) { return Differs(WithRules(rules, count)); });
      return "The cause is rule " + rules[rule].name + Places(rule) +
             "; --disable-rule=" + rules[rule].name + " switches it off.";
    }
    command_ = WithRules(rules, 0);
    if (!Differs(WithPasses(0)))
      return "The cause is " + Pass() + " of " + interop::ToolsVersion() + ".";
    return "It differs even without any rule or stock pass.";
  }

 private:
  bool Differs(const Command& command) const {
    Unit result = input_;
    std::string log;
    std::vector<verify::Report> reports;
    return RunSteps(command, jobs_, {}, result, log).ok() &&
           CompareUnits(command, input_, result, reports).ok() &&
           std::ranges::count(reports, verify::Verdict::kDifferent, &verify::Report::verdict) != 0;
  }

  // The first rules of the table, such as inlining, only make work for the later ones.
  Command WithRules(std::span<const RuleInfo> rules, size_t count) const {
    Command fewer = command_;
    for (const RuleInfo& rule : rules.subspan(count))
      fewer.fold.disabled_rules.push_back(rule.name);
    return fewer;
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
      report::Report report;
      driver::Input::Details details{&report};
      if (!driver::Input(words).Fold(options, {}, &details).ok || report.places.empty()) continue;
      for (const report::SourceLine& place : report.places[rule]) {
        text += (text.empty() ? ", which fires at " : ", ") +
                (place.file.empty() ? "line " : bake::Printable(place.file) + ":") +
                std::to_string(place.line);
      }
    }
    return text;
  }

  Command command_;
  std::span<const Job> jobs_;
  const Unit& input_;
};

}  // namespace

std::string FindCause(const Command& command, std::span<const Job> jobs, const Unit& input) {
  return Search(command, jobs, input).Run();
}

}  // namespace spvfold::cli
