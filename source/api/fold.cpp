#include "api/fold.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "bake/fold.h"
#include "kernels/path.h"
#include "report/report.h"
#include "rules/rule.h"
#include "support/status.h"

namespace spvfold::api {
namespace {

using Words = std::span<const uint32_t>;

Result Unchanged(Words words) { return {.ok = true, .words = {words.begin(), words.end()}}; }

Result WithWarning(Result result, const std::string& message) {
  if (result.ok) result.diagnostics.push_back({Severity::kWarning, message});
  return result;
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

// Leaves in `module` the IR that the result was written from.
Result FoldAndWrite(ir::Module& module, const rules::Settings& settings,
                    const bake::Baking& baking) {
  bake::Folded folded = bake::Fold(module, settings, baking);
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
                      report::Report& report) {
  std::optional<ir::Module> permissive;
  if (module.has_strict || settings.exact) permissive = FoldPermissively(module, settings, baking);
  settings.log = &report.log;
  Result result = FoldAndWrite(module, settings, baking);
  if (result.ok) {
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

Result FoldModule(ir::Module& module, const binary::Reading& reading, const Options& options,
                  const bake::Baking& baking) {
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
  } else if (options.report == ReportFormat::kNone) {
    result = FoldAndWrite(module, settings, baking);
  } else {
    result = FoldAndExplain(module, settings, baking, report);
  }
  if (!result.ok || options.report == ReportFormat::kNone) return result;
  report.before = report::MeasureModule(words);
  report.after = report::MeasureModule(result.words);
  result.report = report::FormatReport(report, options.report);
  return result;
}

}  // namespace spvfold::api
