#include "summary/summary.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

namespace spvfold::summary {
namespace {

using bake::Json;

// Rises only when a key goes or changes its meaning.
constexpr int kSummaryVersion = 1;
constexpr size_t kMostSteps = 200;

uint64_t EstimateOf(const Json& shader, const char* side) {
  return shader[side]["machine_estimate"].get<uint64_t>();
}

Json Totals(const Json& shaders) {
  std::map<std::string_view, uint64_t> counts;
  Json sides = Json::object();
  const auto add = [&](const char* side, const Json& figures) {
    for (const auto& [name, figure] : figures.items()) {
      if (name == "registers") continue;
      Json& sum = sides[side][name];
      sum = (sum.is_null() ? 0 : sum.get<uint64_t>()) + figure.get<uint64_t>();
    }
  };
  for (const char* side : {"before", "after"}) add(side, {{"machine_estimate", 0}, {"bytes", 0}});
  for (const Json& shader : shaders) {
    if (shader.contains("error")) {
      ++counts["failed"];
      continue;
    }
    const uint64_t before = EstimateOf(shader, "before"), after = EstimateOf(shader, "after");
    ++counts[after < before ? "better" : after > before ? "worse" : "same"];
    add("before", shader["before"]);
    add("after", shader["after"]);
    // Where the stock passes fail, their user is left with the input.
    if (shader.contains("baseline"))
      add("baseline", shader[shader["baseline"].is_null() ? "before" : "baseline"]);
  }
  Json totals = {{"shaders", shaders.size()}};
  for (const char* kind : {"better", "same", "worse", "failed"}) totals[kind] = counts[kind];
  totals.update(sides);
  return totals;
}

// Takes each shader's own steps, and joins those that are the same.
Json RankSteps(Json& shaders, const CommandFor& command_for) {
  struct Step {
    uint64_t saves = 0;
    std::vector<std::pair<size_t, uint64_t>> shaders;
    std::vector<std::string> paths;
  };
  std::map<std::string, Step> by_text;
  for (size_t i = 0; i < shaders.size(); ++i) {
    for (Json& own : shaders[i]["steps"]) {
      const auto saves = own["saves"].get<uint64_t>();
      own.erase("saves");
      Step& step = by_text[bake::ToText(own)];
      step.saves += saves;
      step.shaders.emplace_back(i, saves);
      step.paths.push_back(shaders[i]["path"].get<std::string>());
    }
    for (const char* key : {"steps", "path", "sources", "costs"}) shaders[i].erase(key);
  }
  std::multimap<uint64_t, std::pair<const std::string*, Step*>, std::greater<>> ranked;
  for (auto& [text, step] : by_text) ranked.insert({step.saves, {&text, &step}});
  Json steps = Json::array();
  for (const auto& [saves, entry] : ranked) {
    if (steps.size() == kMostSteps) break;
    const auto [text, step] = entry;
    Json& json = steps.emplace_back(Json::parse(*text));
    // Where nothing moves, a preshader changes nothing.
    if (json["kind"] == "preshader" || step->paths.size() == shaders.size()) step->paths.clear();
    json["command"] = command_for(json["flags"].get<std::vector<std::string>>(), step->paths);
    json["saves"] = saves;
    std::ranges::stable_sort(step->shaders, std::greater(), [](auto one) { return one.second; });
    for (const auto& [index, own] : step->shaders)
      json["shaders"].push_back({{"index", index}, {"saves", own}});
  }
  return steps;
}

Json Parsed(std::span<const Record> records) {
  Json shaders = Json::array();
  for (const Record& record : records) shaders.push_back(Json::parse(record.json));
  return shaders;
}

std::string Change(const Json& totals, const char* figure) {
  const auto before = totals["before"][figure].get<int64_t>();
  const auto after = totals["after"][figure].get<int64_t>();
  const auto percent = std::llround(100.0 * static_cast<double>(after - before) /
                                    static_cast<double>(std::max<int64_t>(before, 1)));
  return std::to_string(before) + " to " + std::to_string(after) + " (" + (percent > 0 ? "+" : "") +
         std::to_string(percent) + "%)";
}

}  // namespace

Record FailedRecord(std::string_view name, std::string_view error, std::string_view verdict) {
  Json json = {{"name", name}, {"error", error}};
  if (!verdict.empty()) json["verdict"] = verdict;
  return {bake::ToText(json)};
}

Json Summarize(std::span<const Record> records, const std::string& baseline,
               const CommandFor& command_for) {
  Json shaders = Parsed(records);
  Json summary = {{"schema_version", kSummaryVersion},
                  {"baseline", baseline.empty() ? Json() : Json(baseline)},
                  {"totals", Totals(shaders)}};
  summary["steps"] = RankSteps(shaders, command_for);
  summary["shaders"] = std::move(shaders);
  return summary;
}

std::string FormatTotals(std::span<const Record> records) {
  const Json totals = Totals(Parsed(records));
  std::string text = "spirv-fold: in all:";
  for (const char* kind : {"better", "same", "worse", "failed"})
    text += " " + totals[kind].dump() + " " + kind + ",";
  return text + " of " + totals["shaders"].dump() + "\nspirv-fold: machine estimate " +
         Change(totals, "machine_estimate") + "\nspirv-fold: bytes " + Change(totals, "bytes") +
         "\n";
}

}  // namespace spvfold::summary
