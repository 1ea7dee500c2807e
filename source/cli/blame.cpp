#include "cli/blame.h"

#include <string>
#include <utility>

#include "bake/json.h"
#include "cli/steps.h"
#include "cli/values.h"

namespace spvfold::cli {
namespace {

using Words = std::vector<uint32_t>;

Status StockError(const std::string& flags, const Status& failure) {
  return Status::Error(flags + " failed in " + interop::ToolsVersion() + ": " + failure.message());
}

Status RunFlagByFlag(const Step& step, const interop::Settings& settings, Words& words) {
  for (const std::string& flag : step.stock_flags) {
    std::string log;
    const Status status = RunStockStep({.stock_flags = {flag}}, settings, words, log);
    if (!status.ok()) return StockError(flag, status);
  }
  return {};
}

bool Invalidates(const Step& step, const Options& options, const interop::Settings& rules,
                 Words words) {
  std::string log;
  return RunOwnStep(step, options, words, log).ok() && !interop::Validate(words, rules).ok();
}

// Drops each value that the failure does not need.
std::string OwnCulprit(const Step& step, Options options, const interop::Settings& rules,
                       const Words& words) {
  for (size_t i = options.values.size(); i-- > 0;) {
    Options fewer = options;
    fewer.values.erase(fewer.values.begin() + static_cast<ptrdiff_t>(i));
    if (Invalidates(step, fewer, rules, words)) options = std::move(fewer);
  }
  std::string names;
  for (const NamedValue& value : options.values) {
    names += (names.empty() ? "`" : ", `") + bake::Printable(value.name) + "`";
  }
  if (!names.empty()) return "baking " + names;
  options.freeze_spec_constants = false;
  return Invalidates(step, options, rules, words) ? "folding" : "--freeze-spec-const";
}

// The first step that leaves the module invalid under `rules`, which `words` obey.
Status FirstInvalidStep(const Command& command, const Job& job, interop::Settings rules,
                        Words words) {
  // SPIRV-Tools then names the pass within a recipe.
  rules.validate_after_all = true;
  rules.print_all = rules.time_report = false;
  for (const Step& step : command.steps) {
    if (step.is_stock()) {
      if (Status status = RunFlagByFlag(step, rules, words); !status.ok()) return status;
      continue;
    }
    const Options options = StepOptions(command, step, job);
    const Words before = words;
    std::string log;
    if (Status status = RunOwnStep(step, options, words, log); !status.ok()) return status;
    if (const Status status = interop::Validate(words, rules); !status.ok()) {
      return Status::Error(OwnCulprit(step, options, rules, before) +
                           " gives an invalid module: " + status.message());
    }
  }
  return {};
}

}  // namespace

Status BlameStockStep(const Step& step, const interop::Settings& settings, Words words,
                      const Status& failure) {
  if (step.stock_flags.size() > 1) {
    if (Status status = RunFlagByFlag(step, settings, words); !status.ok()) return status;
  }
  std::string flags;
  for (const std::string& flag : step.stock_flags) flags += (flags.empty() ? "" : " ") + flag;
  return StockError(flags, failure);
}

Status ValidateResult(const Command& command, const Job& job, const Words& input,
                      const Words& result) {
  // That option excuses an input. The other relaxations describe the device, so they stay.
  interop::Settings strict = command.tools;
  strict.before_hlsl_legalization = false;
  const Status status = interop::Validate(result, strict);
  if (status.ok()) return {};

  const bool was_legal = interop::Validate(input, strict).ok();
  if (!was_legal && interop::Validate(result, command.tools).ok()) {
    const std::string cause = HasStockFlag(command, "--legalize-hlsl")
                                  ? "--legalize-hlsl could not make the module legal: "
                                  : "the result still needs --legalize-hlsl: ";
    return Status::Error(cause + status.message());
  }
  Status blame = FirstInvalidStep(command, job, was_legal ? strict : command.tools, input);
  return blame.ok() ? Status::Error("the result is invalid: " + status.message()) : blame;
}

}  // namespace spvfold::cli
