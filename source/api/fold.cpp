#include "api/fold.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "bake/fold.h"
#include "kernels/path.h"
#include "preshader/fold.h"
#include "preshader/header.h"
#include "report/report.h"
#include "rules/rule.h"
#include "support/limits.h"
#include "support/status.h"

namespace spvfold::api {
namespace {

using Words = std::span<const uint32_t>;

Result Unchanged(Words words) { return {.ok = true, .words = {words.begin(), words.end()}}; }

Result WithWarning(Result result, const std::string& message) {
  if (result.ok) result.diagnostics.push_back({Severity::kWarning, message});
  return result;
}

Result Written(const ir::Module& module, bake::Folded folded, const rules::Settings& settings,
               const bake::Baking& baking) {
  if (!folded.status.ok()) return Failure(folded.status.message());
  if (!folded.words) {
    if (settings.log != nullptr) settings.log->clear();
    const std::string reason =
        "the result would pass SPIR-V's limit on ids, nesting or an instruction's length";
    return baking.empty() ? WithWarning(Unchanged(module.words), "left unchanged: " + reason)
                          : Failure("cannot bake the values: " + reason);
  }
  if (!folded.changed && folded.words->size() >= module.words.size())
    return Unchanged(module.words);
  return {.ok = true, .words = std::move(*folded.words)};
}

// Leaves in `module` the IR that the result was written from.
Result FoldAndWrite(ir::Module& module, const rules::Settings& settings, const bake::Baking& baking,
                    const PreshaderOptions& options, report::Report* report = nullptr) {
  if (!options.enabled)
    return Written(module, bake::Fold(module, settings, baking), settings, baking);
  preshader::Folded folded = preshader::Fold({&module, 1}, settings, baking, options);
  if (!folded.status.ok()) return Failure(folded.status.message());
  module = std::move(folded.modules[0]);
  Result result = Written(module, std::move(folded.stages[0]), settings, baking);
  AttachPreshader(folded, options, result);
  if (report != nullptr)
    report->preshader = report::DescribePreshader(module, folded.summary, /*made=*/true);
  return result;
}

// What folding would give without `precise`, `invariant` and exact mode.
std::optional<ir::Module> FoldPermissively(ir::Module module, rules::Settings settings,
                                           const bake::Baking& baking) {
  settings.exact = module.has_strict = false;
  for (uint32_t i = 0; i < module.size(); ++i) {
    module[ir::Id{i}].attributes.bits &= ~ir::Attributes::kNoContraction;
  }
  return bake::Fold(module, settings, baking).status.ok() ? std::optional(std::move(module))
                                                          : std::nullopt;
}

Result FoldAndExplain(ir::Module& module, rules::Settings settings, const bake::Baking& baking,
                      const PreshaderOptions& options, report::Report& report) {
  if (!options.enabled) {
    const preshader::Folded trial = preshader::Fold({&module, 1}, settings, baking, options);
    if (trial.status.ok()) {
      report.preshader = report::DescribePreshader(trial.modules[0], trial.summary, /*made=*/false);
      report.preshader.estimate =
          report::MeasureModule(*trial.stages[0].words).machine_instructions;
    }
  }
  std::optional<ir::Module> permissive;
  if (module.has_strict || settings.exact) permissive = FoldPermissively(module, settings, baking);
  settings.log = &report.log;
  Result result = FoldAndWrite(module, settings, baking, options, &report);
  if (result.ok) {
    report.places = report::LocateRules(module, report.log);
    report.remarks = report::FindRemarks(module, report.log, settings.exact,
                                         permissive ? &*permissive : nullptr);
  }
  return result;
}

}  // namespace

Result Failure(const std::string& message) {
  return {.diagnostics = {{Severity::kError, message}}};
}

bool IsSwapped(Words words) {
  return !words.empty() && words[0] == grammar::SwapBytes(grammar::kMagicNumber);
}

std::vector<uint32_t> InHostOrder(Words words) {
  std::vector<uint32_t> copy(words.begin(), words.end());
  if (IsSwapped(words)) std::transform(copy.begin(), copy.end(), copy.begin(), grammar::SwapBytes);
  return copy;
}

Status MakeSettings(const Options& options, rules::Settings& settings) {
  settings.exact = options.float_mode == FloatMode::kExact;
  const std::optional<kernels::Path> path = kernels::FindPath(options.cpu_path);
  if (!path) {
    std::string message = "this CPU has no path \"" + options.cpu_path + "\"; it has: auto";
    for (const std::string& name : kernels::PathNames()) message += ", " + name;
    return Status::Error(message);
  }
  settings.path = *path;
  settings.quick = options.effort == Effort::kQuick;
  settings.removes_resources = options.remove_unused_resources;

  const std::span<const rules::Rule> table = rules::Table::Get().rules();
  for (const std::string& name : options.disabled_rules) {
    const auto rule = std::find_if(table.begin(), table.end(),
                                   [&](const rules::Rule& entry) { return entry.name == name; });
    if (rule == table.end()) return Status::Error("there is no rule \"" + name + "\"");
    settings.disabled.resize(table.size());
    settings.disabled[rule - table.begin()] = true;
  }
  return {};
}

void AttachPreshader(const preshader::Folded& folded, const PreshaderOptions& options,
                     Result& result) {
  if (!result.ok) return;
  result.preshader = folded.words;
  result.preshader_header = PrintHeader(folded.program, options.name);
}

void FinishReport(report::Report& report, Words input, ReportFormat format, Result& result) {
  report.before = report::MeasureModule(input);
  report.after = report::MeasureModule(result.words);
  if (report.preshader.values.empty() || report.preshader.made)
    report.preshader.estimate = report.after.machine_instructions;
  result.report = report::FormatReport(report, format);
}

Result FoldPrepared(const bake::Prepared& prepared, const Options& options,
                    const bake::Baking& baking) {
  rules::Settings settings;
  if (const Status status = MakeSettings(options, settings); !status.ok())
    return Failure(status.message());
  const kernels::DefaultFloatState float_state;
  // Fresh memory would cost a small variant more than its folding does.
  thread_local ir::Module kept;
  ir::Module own;
  ir::Module& module = prepared.module.size() <= kMaxKeptNodes ? kept : own;
  module = prepared.module;
  return Written(module, bake::Specialize(module, prepared.controls, settings, baking), settings,
                 baking);
}

Result FoldModule(ir::Module& module, const binary::Reading& reading, const Options& options,
                  const bake::Baking& baking, report::Report* unfinished) {
  rules::Settings settings;
  if (const Status status = MakeSettings(options, settings); !status.ok()) {
    return Failure(status.message());
  }
  if (!reading.status.ok()) return Failure(reading.status.message());

  const kernels::DefaultFloatState float_state;
  Result result;
  report::Report report{options.report_name};
  const Words words = module.words;
  if (!reading.unsupported.empty()) {
    result = WithWarning(Unchanged(words), "left unchanged: " + reading.unsupported);
    if (options.preshader.enabled)
      return Failure("cannot make a preshader for a module with " + reading.unsupported);
  } else if (options.report == ReportFormat::kNone) {
    result = FoldAndWrite(module, settings, baking, options.preshader);
  } else {
    result = FoldAndExplain(module, settings, baking, options.preshader, report);
  }
  if (unfinished != nullptr) {
    *unfinished = std::move(report);
  } else if (result.ok && options.report != ReportFormat::kNone) {
    FinishReport(report, words, options.report, result);
  }
  return result;
}

}  // namespace spvfold::api
