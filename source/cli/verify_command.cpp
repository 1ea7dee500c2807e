#include "cli/verify_command.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "api/compare.h"
#include "cli/cause.h"
#include "cli/files.h"
#include "cli/paths.h"
#include "cli/pipeline.h"
#include "cli/steps.h"
#include "cli/text.h"
#include "driver/input.h"

namespace spvfold::cli {
namespace {

// Keeps the first complaint about a flag.
class FlagReader {
 public:
  template <class T>
  void Number(const char* flag, const std::string& text, T least, T most, const char* wanted,
              T& value) {
    if (text.empty()) return;
    any_ = flag;
    if (!ParseNumber(text, value) || value < least || value > most) Refuse(flag, text, wanted);
  }

  template <class T>
  void Range(const char* flag, const std::string& text, std::optional<verify::Range<T>>& range) {
    if (text.empty()) return;
    any_ = flag;
    const size_t colon = text.find(':');
    range.emplace();
    if (colon == std::string::npos || !ParseNumber(text.substr(0, colon), range->low) ||
        !ParseNumber(text.substr(colon + 1), range->high) || range->low > range->high) {
      Refuse(flag, text, "LOW:HIGH, as in -1:1");
    }
  }

  const Status& status() const { return status_; }
  const char* any() const { return any_; }  // A flag that was given.

 private:
  void Refuse(const char* flag, const std::string& text, const char* wanted) {
    if (status_.ok())
      status_ = Status::Error(std::string(flag) + " takes " + wanted + ", not " + text);
  }

  Status status_;
  const char* any_ = nullptr;
};

// Exact folding promises every bit, but stock passes do not.
bool PromisesEveryBit(const Command& command) {
  return command.fold.float_mode == FloatMode::kExact &&
         std::ranges::none_of(command.steps, &Step::is_stock);
}

Status CheckCompareOperands(const Command& command) {
  if (command.inputs.size() != 2)
    return Status::Error("--compare takes two modules or two folders");
  if (IsFolder(command.inputs[0]) != IsFolder(command.inputs[1]))
    return Status::Error("--compare takes two modules or two folders, not one of each");
  if (IsFolder(command.inputs[0]) && !command.preshaders.empty())
    return Status::Error("--preshader names the preshader of one module, not those of a folder");
  if (command.inputs[0] == "-" && command.inputs[1] == "-") {
    return Status::Error("only one module can come from standard input");
  }
  if (!command.output.empty() || !command.out_dir.empty() || command.verify.enabled ||
      !std::ranges::all_of(command.steps, &Step::folds)) {
    return Status::Error("--compare changes and writes nothing; to check a result, use --verify");
  }
  return {};
}

// These passes are asked to change a default, a set or an offset, so the input gets them too before
// it serves as the reference. They keep its ids.
Step RequestedChanges(const Command& command) {
  Step changes;
  bool frozen = false;
  for (const Step& step : command.steps) {
    frozen |= step.freezes;
    for (const std::string& flag : step.stock_flags) {
      if (MovesResources(flag) || (flag.starts_with("--set-spec-const-default-value") && !frozen)) {
        changes.stock_flags.push_back(flag);
      }
    }
  }
  return changes;
}

}  // namespace

ExitCode CodeFor(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kSame) return ExitCode::kDone;
  return verdict == verify::Verdict::kDifferent ? ExitCode::kBadInput : ExitCode::kNotVerified;
}

Status ReadVerifyFlags(Command& command) {
  const VerifyFlags& flags = command.verify;
  verify::Options& options = command.verify_options;
  if (PromisesEveryBit(command) && flags.tolerance.empty()) options = verify::Options::Exact();
  options.cpu_path = command.fold.cpu_path;
  options.second_may_freeze = command.action == Action::kCompare;
  if (command.action != Action::kCompare && std::ranges::none_of(command.steps, &Step::is_stock))
    options.allowance = verify::Allowance::kRounding;

  constexpr double kHuge = std::numeric_limits<double>::max();
  constexpr const char* kFraction = "a number that is not negative";
  FlagReader read;
  read.Number("--tolerance", flags.tolerance, 0.0, kHuge, kFraction, options.relative_tolerance);
  if (!flags.tolerance.empty()) options.absolute_tolerance = options.relative_tolerance / 10;
  read.Number("--absolute-tolerance", flags.absolute_tolerance, 0.0, kHuge, kFraction,
              options.absolute_tolerance);
  read.Number<uint64_t>("--seed", flags.seed, 0, UINT64_MAX, "a whole number", options.seed);
  read.Number<uint32_t>("--invocations", flags.invocations, 1, 1'000'000'000,
                        "a count from 1 to 10^9", options.invocations);
  read.Number<uint64_t>("--step-budget", flags.step_budget, 1, 1'000'000'000'000,
                        "a count from 1 to 10^12", options.step_budget);
  read.Range("--float-range", flags.float_range, options.float_range);
  read.Range("--int-range", flags.int_range, options.int_range);
  if (!read.status().ok()) return read.status();

  if (command.action == Action::kCompare) return CheckCompareOperands(command);
  if (read.any() && !flags.enabled && command.action == Action::kFold) {
    return Status::Error(std::string(read.any()) + " needs --verify or --compare");
  }
  return {};
}

Status CompareUnits(const Command& command, const Unit& input, const Unit& result,
                    std::vector<verify::Report>& reports) {
  std::vector<std::vector<uint32_t>> references = input.modules;
  std::vector<verify::StagePair> stages;
  for (std::vector<uint32_t>& reference : references) {
    verify::Options options = command.verify_options;
    options.frozen = std::ranges::any_of(command.steps, &Step::freezes);
    options.preshader = result.preshader;
    if (Status status = api::SupplyValues(command.fold, reference, {}, options); !status.ok())
      return status;
    if (const Step changes = RequestedChanges(command); changes.is_stock()) {
      std::string log;
      const Status status = RunStockStep(
          changes, {command.tools.target_env, command.tools.max_id_bound}, reference, log);
      if (!status.ok())
        return Status::Error("cannot prepare the input for --verify: " + status.message());
    }
    stages.push_back({reference, result.modules[stages.size()], std::move(options)});
  }
  reports = verify::ComparePipelines(stages);
  return {};
}

Status VerifyResult(const Command& command, std::span<const Job> jobs, const Unit& input,
                    const Unit& result, Outcome& outcome) {
  std::vector<verify::Report> reports;
  if (Status status = CompareUnits(command, input, result, reports); !status.ok()) return status;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const verify::Verdict verdict = outcome.verdicts.emplace_back(reports[i].verdict);
    const bool excused = verdict == verify::Verdict::kNotVerified && command.verify.if_possible;
    outcome.log += (excused ? "spirv-fold: warning: " : "") + InputName(jobs[i].input) + ": " +
                   verify::Describe(reports[i]);
    if (!excused) outcome.code = Graver(outcome.code, CodeFor(verdict));
  }
  if (std::ranges::count(outcome.verdicts, verify::Verdict::kDifferent) == 0) return {};
  return Status::Error("the result differs from the input, so it was not written\n" +
                       FindCause(command, jobs, input));
}

std::string CountVerdicts(std::span<const Outcome> outcomes) {
  std::map<verify::Verdict, size_t> counts;
  for (const Outcome& outcome : outcomes) {
    for (const verify::Verdict verdict : outcome.verdicts) ++counts[verdict];
  }
  if (counts.empty()) return "";
  return "spirv-fold: " + std::to_string(counts[verify::Verdict::kSame]) + " verified, " +
         std::to_string(counts[verify::Verdict::kDifferent]) + " different, " +
         std::to_string(counts[verify::Verdict::kNotVerified]) + " not verified\n";
}

}  // namespace spvfold::cli
