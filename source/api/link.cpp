#include "api/link.h"

#include "api/fold.h"
#include "bake/link.h"
#include "kernels/path.h"

namespace spvfold::api {
namespace {

LinkResult Refusal(const std::string& message) {
  return {.diagnostics = {{Severity::kError, message}}};
}

std::vector<Diagnostic> UnknownToAll(std::span<const NamedInput> inputs, const Options& options) {
  if (options.values.empty() || options.ignore_unknown_names) return {};
  bake::UnknownToAll unknown;
  for (const auto& [input, name] : inputs) {
    if (input->CanBake().ok()) unknown.Add(input->UnknownNames(options), input->constants());
  }
  std::vector<Diagnostic> errors;
  for (std::string& message : unknown.Messages())
    errors.push_back({Severity::kError, std::move(message)});
  return errors;
}

Status SharePreshader(const rules::Settings& settings, const PreshaderOptions& options,
                      std::span<Result> stages, std::span<report::Report> reports) {
  std::vector<ir::Module> modules(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    if (Status status = Read(stages[i].words, binary::Bodies::kRegions, modules[i]).status;
        !status.ok())
      return status;
  }
  preshader::Folded folded = preshader::Fold(modules, settings, {}, options);
  for (size_t i = 0; i < stages.size() && folded.status.ok(); ++i) {
    preshader::Summary own = folded.summary;
    std::erase_if(own.values,
                  [&](const preshader::Summary::Value& value) { return value.stage != i; });
    reports[i].preshader = report::DescribePreshader(folded.modules[i], own, /*made=*/true);
    if (std::optional<std::vector<uint32_t>>& words = folded.stages[i].words)
      stages[i].words = std::move(*words);
    AttachPreshader(folded, options, stages[i]);
  }
  return folded.status;
}

}  // namespace

Status PlacePreshader(std::span<const NamedInput> inputs, PreshaderOptions& options) {
  std::vector<const ir::Module*> modules;
  for (const NamedInput& named : inputs) modules.push_back(&named.input->module());
  DescriptorBinding binding;
  Status status = preshader::ChooseBinding(modules, options, binding);
  options.binding = binding;
  return status;
}

LinkResult Link(std::span<const NamedInput> inputs, const Options& options) {
  rules::Settings settings;
  if (const Status status = MakeSettings(options, settings); !status.ok())
    return Refusal(status.message());
  if (inputs.empty()) return Refusal("there is no stage to link");
  LinkResult result{.diagnostics = UnknownToAll(inputs, options)};
  if (!result.diagnostics.empty()) return result;

  Options alone = options;
  alone.ignore_unknown_names = true;
  alone.preshader.enabled = false;
  std::vector<report::Report> reports(inputs.size());
  std::vector<bake::LinkStage> stages;
  for (const auto& [input, name] : inputs) {
    alone.report_name = name.empty() ? options.report_name : name;
    Input::Details details{&reports[stages.size()]};
    Result& folded = result.stages.emplace_back(input->Fold(alone, {}, &details));
    if (!folded.ok)
      return Refusal((name.empty() ? "module " + std::to_string(stages.size() + 1) : name) + ": " +
                     folded.diagnostics[0].message);
    stages.push_back({name, std::move(folded.words)});
  }

  const kernels::DefaultFloatState float_state;
  std::vector<std::string> warnings;
  Status status = bake::Link(stages, settings, warnings);
  for (size_t i = 0; i < stages.size(); ++i) result.stages[i].words = std::move(stages[i].words);
  PreshaderOptions shared = options.preshader;
  if (status.ok() && shared.enabled) status = PlacePreshader(inputs, shared);
  if (status.ok() && shared.enabled)
    status = SharePreshader(settings, shared, result.stages, reports);
  if (!status.ok()) return Refusal(status.message());

  for (size_t i = 0; i < stages.size() && options.report != ReportFormat::kNone; ++i) {
    reports[i].log.insert(reports[i].log.end(), stages[i].fired.begin(), stages[i].fired.end());
    FinishReport(reports[i], inputs[i].input->words(), options.report, result.stages[i]);
  }
  for (std::string& warning : warnings)
    result.diagnostics.push_back({Severity::kWarning, std::move(warning)});
  result.ok = true;
  return result;
}

}  // namespace spvfold::api
