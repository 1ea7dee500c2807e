#include "cli/study.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/files.h"
#include "cli/paths.h"
#include "cli/values.h"
#include "driver/advice.h"
#include "driver/measure.h"
#include "summary/module_text.h"

namespace spvfold::cli {
namespace {

using bake::Json;

constexpr uintmax_t kMostSourceBytes = 1 << 20;

Json FiguresOf(const report::Measure& measure) {
  return {{"machine_estimate", measure.machine_instructions}, {"bytes", measure.bytes}};
}

Json FiguresOf(const report::Profile& profile) {
  Json figures = FiguresOf(profile.measure);
  figures["registers"] = profile.registers;
  figures["texture_reads"] = profile.texture_reads;
  return figures;
}

// Copies of a loop may differ in length, and then their mean counts.
Json Cost(double cost) {
  return cost == std::floor(cost) ? Json(std::llround(std::min(cost, 1e15)))
                                  : Json(std::round(cost * 10) / 10);
}

Json LinesOf(const report::Profile& before, const report::Profile& after) {
  std::map<report::SourceLine, std::pair<double, double>> both;
  for (const auto& [place, cost] : before.lines) both[place].first = cost;
  for (const auto& [place, cost] : after.lines) both[place].second = cost;
  Json lines = Json::array();
  for (const auto& [place, costs] : both) {
    lines.push_back({{"file", place.file},
                     {"line", place.line},
                     {"before", Cost(costs.first)},
                     {"after", Cost(costs.second)}});
  }
  return lines;
}

Json CostsOf(const report::Profile& profile) {
  Json costs = Json::array();
  for (const auto& [offset, cost] : profile.instructions) costs.push_back({offset, Cost(cost)});
  return costs;
}

// Those that the lines name: from the module, or else from here or from beside it.
Json SourcesOf(const Json& lines, std::span<const uint32_t> words, const std::string& path) {
  std::map<std::string, std::string> texts = summary::EmbeddedSources(words);
  Json sources = Json::object();
  for (const Json& line : lines) {
    const auto& file = line["file"].get_ref<const std::string&>();
    const auto [text, unknown] = texts.try_emplace(file);
    const std::filesystem::path folder = ToPath(path).parent_path();
    for (const auto& place :
         {folder / ToPath(file), ToPath(file), folder / ToPath(file).filename()}) {
      std::error_code error;
      if (unknown && text->second.empty() && file != "-" &&
          std::filesystem::file_size(place, error) <= kMostSourceBytes &&
          !ReadText(ToString(place), text->second).ok())
        text->second.clear();
    }
    if (!text->second.empty() && !sources.contains(file)) sources[file] = text->second;
  }
  return sources;
}

Json StepOf(const driver::Advice& advice, const std::string& name) {
  if (advice.kind == driver::Advice::Kind::kFreeze)
    return {{"kind", "freeze"}, {"flags", {"--freeze-spec-const"}}};
  if (advice.kind == driver::Advice::Kind::kUnroll) {
    // Shaders that include one file share its loops.
    return {{"kind", "unroll"},
            {"file", advice.loop.file.empty() ? name : advice.loop.file},
            {"line", advice.loop.line != 0 ? Json(advice.loop.line) : Json()},
            {"turns", advice.turns},
            {"flags", Json::array()}};
  }
  Json step = {{"kind", "bake"}};
  for (const NamedValue& value : advice.values) step["names"].push_back(value.name);
  for (const NamedValue& value : advice.values)
    step["flags"].push_back("--set=" + value.name + "=" + value.value);
  return step;
}

class Student {
 public:
  Student(const Command& command, const Job& job, const Unit& unit, size_t index)
      : command_(command),
        job_(job),
        finish_(*std::ranges::find_if(command.steps, &Step::finishes)),
        report_(unit.finished.at(index).report),
        given_(unit.finished[index].input),
        folded_(unit.finished[index].result) {}

  summary::Record Run(std::span<const uint32_t> input, std::span<const uint32_t> result,
                      const char* verdict) const {
    const bool first = &finish_ == command_.steps.data(), last = &finish_ == &command_.steps.back();
    const report::Profile before =
        first ? driver::ProfileModule(input, report_.turns) : ProfileOf(input);
    report::Profile after = last ? driver::ProfileModule(result) : ProfileOf(result);
    if (last) after.measure = report_.after;
    Json json = {{"name", InputName(job_.input)},
                 {"stage", summary::StageOf(input)},
                 {"before", FiguresOf(before)},
                 {"after", FiguresOf(after)}};
    if (!command_.baseline.empty()) json["baseline"] = Baseline(input);
    if (verdict != nullptr) json["verdict"] = verdict;
    Json reported = ToJson(report_);
    for (const char* key : {"rules", "remarks", "preshader"}) json[key] = std::move(reported[key]);
    json["lines"] = LinesOf(before, after);
    json["steps"] = Steps(after.measure.machine_instructions);
    json["path"] = job_.file.empty() ? job_.input : job_.file;
    if (!command_.summary.ends_with(".html")) return {bake::ToText(json)};
    json["sources"] = SourcesOf(json["lines"], input, json["path"].get<std::string>());
    json["costs"] = {{"before", CostsOf(before)}, {"after", CostsOf(after)}};
    return {bake::ToText(json), std::string(AsBytes(input)), std::string(AsBytes(result))};
  }

 private:
  // Of a module that our last step did not see. Folding it shows how long its loops run.
  report::Profile ProfileOf(std::span<const uint32_t> words) const {
    Options options = command_.fold;
    options.preshader.enabled = false;
    options.freeze_spec_constants = std::ranges::any_of(command_.steps, &Step::freezes);
    return driver::ProfileModule(words, FoldForFigures(driver::Input(words), options).turns);
  }

  // Null if the passes fail.
  Json Baseline(std::span<const uint32_t> input) const {
    std::vector<uint32_t> words(input.begin(), input.end());
    std::string log;
    const Status status =
        RunStockStep({.stock_flags = {command_.baseline}}, command_.tools, words, log);
    return status.ok() ? FiguresOf(ProfileOf(words)) : Json();
  }

  Json Steps(uint64_t estimate) const {
    Json steps = Json::array();
    const auto add = [&](Json step, double share) {
      step["saves"] = std::llround(share * static_cast<double>(estimate));
      if (step["saves"] > 0) steps.push_back(std::move(step));
    };
    const report::PreshaderReport& preshader = report_.preshader;
    if (!preshader.made && preshader.estimate < report_.after.machine_instructions) {
      add({{"kind", "preshader"}, {"flags", {"--preshader=pre.h"}}},
          1 - static_cast<double>(preshader.estimate) /
                  static_cast<double>(report_.after.machine_instructions));
    }
    for (const driver::Advice& advice :
         FindAdvice(given_, folded_, StepOptions(command_, finish_, job_), report_))
      add(StepOf(advice, job_.input), advice.share);
    return steps;
  }

  const Command& command_;
  const Job& job_;
  const Step& finish_;
  const report::Report& report_;
  const driver::Input given_;
  const driver::Input folded_;
};

}  // namespace

void Study(const Command& command, std::span<const Job> jobs, const Unit& input, const Unit& result,
           Outcome& outcome) {
  for (size_t i = 0; i < result.finished.size(); ++i) {
    if (command.summary.empty()) {
      const report::Report& report = result.finished[i].report;
      outcome.records.push_back({bake::ToText(
          {{"before", FiguresOf(report.before)}, {"after", FiguresOf(report.after)}})});
      continue;
    }
    const char* const verdict = outcome.verdicts.empty()                        ? nullptr
                                : outcome.verdicts[i] == verify::Verdict::kSame ? "same"
                                                                                : "not verified";
    outcome.records.push_back(
        Student(command, jobs[i], result, i).Run(input.modules[i], result.modules[i], verdict));
  }
}

}  // namespace spvfold::cli
