#include "cli/verify_command.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "api/input.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/pipeline.h"
#include "cli/steps.h"

namespace spvfold::cli {
namespace {

template <class T>
bool ParseNumber(std::string_view text, T& value) {
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end && std::isfinite(static_cast<double>(value));
}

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
  if (command.inputs.size() != 2) return Status::Error("--compare takes two modules");
  if (command.inputs[0] == "-" && command.inputs[1] == "-") {
    return Status::Error("only one module can come from standard input");
  }
  if (!command.output.empty() || !command.out_dir.empty() || command.verify.enabled ||
      !std::ranges::all_of(command.steps, &Step::folds)) {
    return Status::Error("--compare changes and writes nothing; to check a result, use --verify");
  }
  return {};
}

// Both modules get the values of --set and --values, whose names are those of `first`.
Status SupplyValues(const Command& command, std::span<const uint32_t> first,
                    verify::Options& options) {
  if (command.fold.values.empty()) return {};
  const Options baking{.values = command.fold.values,
                       .ignore_unknown_names = command.fold.ignore_unknown_names};
  api::SuppliedValues values;
  if (Status status = api::Input(first).Supplied(baking, values); !status.ok()) return status;
  for (const auto& [id, spec_id, bits] : values.constants) {
    if (spec_id) {
      options.constants.push_back({*spec_id, bits});
    } else {
      options.unnumbered[0].push_back({id, bits});
    }
  }
  for (const auto& [variable, path, bits] : values.leaves) {
    options.leaves.push_back({variable, path, bits});
  }
  return {};
}

// Only its name finds a constant without a SpecId in the second module.
Status SupplyUnnumbered(const Command& command, std::span<const uint32_t> second,
                        verify::Options& options) {
  if (options.unnumbered[0].empty()) return {};
  const Options baking{.values = command.fold.values, .ignore_unknown_names = true};
  api::SuppliedValues values;
  if (Status status = api::Input(second).Supplied(baking, values); !status.ok()) return status;
  for (const auto& [id, spec_id, bits] : values.constants) {
    if (!spec_id) options.unnumbered[1].push_back({id, bits});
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
      if (flag.starts_with("--switch-descriptorset") || flag.starts_with("--struct-packing") ||
          (flag.starts_with("--set-spec-const-default-value") && !frozen)) {
        changes.stock_flags.push_back(flag);
      }
    }
  }
  return changes;
}

ExitCode CodeFor(verify::Verdict verdict) {
  if (verdict == verify::Verdict::kSame) return ExitCode::kDone;
  return verdict == verify::Verdict::kDifferent ? ExitCode::kBadInput : ExitCode::kNotVerified;
}

}  // namespace

Status ReadVerifyFlags(Command& command) {
  const VerifyFlags& flags = command.verify;
  verify::Options& options = command.verify_options;
  if (PromisesEveryBit(command) && flags.tolerance.empty()) options = verify::Options::Exact();
  options.cpu_path = command.fold.cpu_path;
  options.second_may_freeze = command.action == Action::kCompare;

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

Status VerifyResult(const Command& command, const std::string& path,
                    std::span<const uint32_t> input, std::span<const uint32_t> result,
                    Outcome& outcome) {
  verify::Options options = command.verify_options;
  options.frozen = std::ranges::any_of(command.steps, &Step::freezes);
  if (Status status = SupplyValues(command, input, options); !status.ok()) return status;
  std::vector<uint32_t> reference(input.begin(), input.end());
  if (const Step changes = RequestedChanges(command); changes.is_stock()) {
    std::string log;
    const Status status = RunStockStep(
        changes, {command.tools.target_env, command.tools.max_id_bound}, reference, log);
    if (!status.ok())
      return Status::Error("cannot prepare the input for --verify: " + status.message());
  }
  const verify::Report report = verify::Compare(reference, result, options);
  outcome.log += InputName(path) + ": " + verify::Describe(report);
  outcome.code = CodeFor(report.verdict);
  if (report.verdict != verify::Verdict::kDifferent) return {};
  return Status::Error("the result differs from the input, so it was not written");
}

Outcome CompareFiles(const Command& command, std::string& report) {
  const auto refuse = [&](int i, const Status& status) {
    return Outcome{ExitCode::kBadInput,
                   FormatMessage(Severity::kError, command.inputs[i], status.message())};
  };
  std::vector<uint32_t> modules[2];
  for (int i : {0, 1}) {
    const Status status = LoadModule(command.inputs[i], command, modules[i]);
    if (!status.ok()) return refuse(i, status);
  }
  verify::Options options = command.verify_options;
  if (Status status = SupplyValues(command, modules[0], options); !status.ok())
    return refuse(0, status);
  if (Status status = SupplyUnnumbered(command, modules[1], options); !status.ok())
    return refuse(1, status);
  const verify::Report result = verify::Compare(modules[0], modules[1], options);
  report = verify::Describe(result);
  return {CodeFor(result.verdict)};
}

}  // namespace spvfold::cli
