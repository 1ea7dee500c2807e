#include "driver/measure.h"

#include "analysis/cost.h"
#include "binary/reader.h"
#include "driver/recipe.h"

namespace spvfold::driver {
namespace {

report::Measure MeasureRead(Snapshot read, const report::Turns& turns, report::Profile* profile) {
  report::Measure measure = report::CountInstructions(read.module.words);
  // Inlining and promotion alone show how long loops run, and take no arithmetic away.
  rules::Settings settings;
  settings.disabled.assign(rules::Table::Get().rules().size(), true);
  for (const rules::PassRule rule : {rules::PassRule::kInline, rules::PassRule::kPromote})
    settings.disabled[static_cast<rules::RuleId>(rule)] = false;
  Program program;
  const Stage& stage =
      program.stages.emplace_back(std::move(read), Role{}, settings, /*logs=*/false);
  program.Run(ExpandingRecipe());
  measure.machine_instructions = analysis::EstimateRun(
      stage.module, [&](ir::Id loop) { return turns.Of(stage.module, loop); });
  if (profile != nullptr) MakeProfile(stage.module, turns, *profile);
  return measure;
}

report::Measure MeasureAndProfile(std::span<const uint32_t> words, const report::Turns& turns,
                                  report::Profile* profile) {
  Snapshot read;
  const binary::Reading reading = Read(words, binary::Bodies::kRegions, read.module);
  if (!reading.status.ok() || !reading.unsupported.empty()) return report::CountInstructions(words);
  return MeasureRead(std::move(read), turns, profile);
}

}  // namespace

report::Measure MeasureModule(std::span<const uint32_t> words, const report::Turns& turns) {
  return MeasureAndProfile(words, turns, nullptr);
}

report::Profile ProfileModule(std::span<const uint32_t> words, const report::Turns& turns) {
  report::Profile profile;
  profile.measure = MeasureAndProfile(words, turns, &profile);
  return profile;
}

void FinishReport(report::Report& report, const ir::Module& read, ReportFormat format,
                  Result& result) {
  report.before = MeasureRead({read}, report.turns, nullptr);
  const uint64_t estimate = report.after.machine_instructions;
  report.after = report::CountInstructions(result.words);
  report.after.machine_instructions = estimate;
  if (report.preshader.values.empty() || report.preshader.made)
    report.preshader.estimate = report.after.machine_instructions;
  result.report = report::FormatReport(report, format);
}

}  // namespace spvfold::driver
