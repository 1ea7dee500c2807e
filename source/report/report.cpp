#include "report/report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "bake/json.h"

namespace spvfold::report {
namespace {

// Rises only when a key goes or changes its meaning.
constexpr int kSchemaVersion = 1;

struct Fired {
  std::string name;
  uint64_t count = 0;
};

// The most frequent first.
std::vector<Fired> CountRules(const Report& report) {
  std::vector<uint64_t> counts(report.table->rules().size());
  for (const rules::Event& event : report.log)
    counts[event.rule] += event.kind == rules::Event::Kind::kFired ? 1 : 0;
  std::vector<Fired> fired;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] != 0) fired.push_back({std::string(report.table->rules()[i].name), counts[i]});
  }
  std::stable_sort(fired.begin(), fired.end(),
                   [](const Fired& a, const Fired& b) { return a.count > b.count; });
  return fired;
}

int64_t Whole(double saving) { return std::llround(std::ceil(saving)); }

// --- Text.

std::string List(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : ", ") + bake::Printable(item);
  return text;
}

std::string RightAligned(const std::string& text) {
  constexpr size_t kColumns = 10;
  return std::string(kColumns - std::min(text.size(), kColumns - 1), ' ') + text;
}

std::string TextOf(const std::string& file, uint32_t line) {
  return (file.empty() ? "line " : bake::Printable(file) + ":") + std::to_string(line);
}

std::string TextOf(const Remark& remark) {
  std::string text = "  ";
  if (remark.line != 0) text += TextOf(remark.file, remark.line) + ": ";
  if (!remark.variable.empty()) text += "`" + bake::Printable(remark.variable) + "`: ";
  text += bake::Printable(remark.message) + " (" + List(remark.instructions);
  if (!remark.names.empty()) text += "; bake " + List(remark.names);
  if (!remark.rules.empty()) text += "; rule " + List(remark.rules);
  text += ")\n";
  for (const SourceLine& call : remark.inlined_at) {
    text += "    inlined at " + TextOf(call.file, call.line);
    text += call.function.empty() ? "\n" : " in " + bake::Printable(call.function) + "\n";
  }
  return text;
}

std::string TextOf(std::span<const Stayed> all) {
  std::string text = all.empty() ? "" : "Uniform work that stayed, in machine instructions:\n";
  for (const Stayed& stayed : all) {
    text += RightAligned(std::to_string(stayed.work)) + "  ";
    if (stayed.place.line != 0) text += TextOf(stayed.place.file, stayed.place.line) + ": ";
    text += bake::Printable(stayed.message);
    for (const std::string& flag : stayed.flags)
      text += (&flag == stayed.flags.data() ? "; it moves with " : " ") + bake::Printable(flag);
    text += "\n";
  }
  return text;
}

std::string TextOf(const PreshaderReport& preshader, uint64_t estimate) {
  const std::string bytes = std::to_string(preshader.size) + " bytes";
  if (preshader.values.empty()) return preshader.made ? "Nothing moved to the preshader.\n" : "";
  if (!preshader.made) {
    if (preshader.estimate >= estimate) return "";
    return "A preshader of " + bytes + " would save " +
           std::to_string(estimate - preshader.estimate) + " of " + std::to_string(estimate) +
           " machine instructions.\n";
  }
  const preshader::Placement& placement = preshader.placement;
  std::string text = "Moved to the preshader, " + bytes + " at ";
  if (placement.shared) text += "offset " + std::to_string(placement.offset) + " of ";
  text += (placement.slot.bound ? placement.slot.text() : "the push constants") + ":\n";
  for (const PreshaderReport::Value& value : preshader.values) {
    text += "  " + (value.place.line != 0 ? TextOf(value.place.file, value.place.line) + ": " : "");
    if (!value.variable.empty()) text += "`" + bake::Printable(value.variable) + "`: ";
    text += value.instruction + ", " + std::to_string(value.bytes) + " bytes, saves " +
            std::to_string(Whole(value.saving)) + "\n";
  }
  return text;
}

std::string TextOf(const Report& report) {
  std::string text = report.name.empty() ? "" : bake::Printable(report.name) + ":\n";
  const auto row = [&](const char* label, uint64_t Measure::*figure) {
    text += label + RightAligned(std::to_string(report.before.*figure)) +
            RightAligned(std::to_string(report.after.*figure)) + "\n";
  };
  text += "                       before     after\n";
  row("  instructions     ", &Measure::instructions);
  row("  scalar operations", &Measure::scalar_operations);
  row("  machine estimate ", &Measure::machine_instructions);
  row("  bytes            ", &Measure::bytes);
  const std::vector<Fired> fired = CountRules(report);
  text += fired.empty() ? "No rule fired.\n" : "Rules that fired:\n";
  for (const Fired& rule : fired) {
    text += RightAligned(std::to_string(rule.count)) + "  " + rule.name + "\n";
  }
  text += TextOf(report.preshader, report.after.machine_instructions);
  text += TextOf(report.preshader.stayed);
  const std::vector<std::pair<std::string, double>> names = RankNames(report.remarks);
  if (!names.empty()) text += "Machine instructions that baking would save:\n";
  for (const auto& [name, saving] : names)
    text += RightAligned(std::to_string(Whole(saving))) + "  " + bake::Printable(name) + "\n";
  std::string approximated, nearly;
  for (const Remark& remark : report.remarks)
    (remark.reason == "approximated" ? approximated : nearly) += TextOf(remark);
  if (!approximated.empty()) text += "Approximated:\n" + approximated;
  if (!nearly.empty()) text += "Nearly folded:\n" + nearly;
  return text;
}

// --- JSON.

bake::Json JsonOf(const Measure& measure) {
  return {{"instructions", measure.instructions},
          {"scalar_operations", measure.scalar_operations},
          {"bytes", measure.bytes},
          {"machine_estimate", measure.machine_instructions}};
}

template <typename T>
bake::Json OrNull(const T& value) {
  return value == T{} ? bake::Json() : bake::Json(value);
}

bake::Json JsonOf(const Remark& remark) {
  bake::Json calls = bake::Json::array();
  for (const auto& [file, line, function] : remark.inlined_at)
    calls.push_back(
        {{"file", OrNull(file)}, {"line", OrNull(line)}, {"function", OrNull(function)}});
  return {{"file", OrNull(remark.file)},
          {"line", OrNull(remark.line)},
          {"reason", remark.reason},
          {"message", remark.message},
          {"names", remark.names},
          {"rules", remark.rules},
          {"instructions", remark.instructions},
          {"count", remark.count},
          {"variable", OrNull(remark.variable)},
          {"inlined_at", calls}};
}

bake::Json JsonOf(const PreshaderReport& preshader) {
  bake::Json values = bake::Json::array();
  for (const PreshaderReport::Value& value : preshader.values) {
    values.push_back({{"file", OrNull(value.place.file)},
                      {"line", OrNull(value.place.line)},
                      {"variable", OrNull(value.variable)},
                      {"instruction", value.instruction},
                      {"bytes", value.bytes},
                      {"saves", Whole(value.saving)}});
  }
  bake::Json stayed = bake::Json::array();
  for (const auto& [reason, message, flags, work, place] : preshader.stayed) {
    stayed.push_back({{"file", OrNull(place.file)},
                      {"line", OrNull(place.line)},
                      {"reason", reason},
                      {"message", message},
                      {"flags", flags},
                      {"work", work}});
  }
  return {{"made", preshader.made},
          {"set", preshader.placement.slot.set},
          {"binding", preshader.placement.slot.binding},
          {"size", preshader.size},
          {"machine_estimate", preshader.estimate},
          {"values", values},
          {"in_push_constants", preshader.placement.shared && !preshader.placement.slot.bound},
          {"offset", preshader.placement.offset},
          {"stayed", stayed}};
}

}  // namespace

bake::Json ToJson(const Report& report) {
  bake::Json json = {{"schema_version", kSchemaVersion}, {"module", report.name},
                     {"before", JsonOf(report.before)},  {"after", JsonOf(report.after)},
                     {"rules", bake::Json::array()},     {"remarks", bake::Json::array()}};
  for (const Fired& rule : CountRules(report)) {
    json["rules"].push_back({{"name", rule.name}, {"count", rule.count}});
  }
  for (const Remark& remark : report.remarks) json["remarks"].push_back(JsonOf(remark));
  json["bake"] = bake::Json::array();
  for (const auto& [name, saving] : RankNames(report.remarks))
    json["bake"].push_back({{"name", name}, {"saves", Whole(saving)}});
  json["preshader"] = JsonOf(report.preshader);
  return json;
}

PreshaderReport DescribePreshader(const ir::Module& module, const preshader::Summary& summary,
                                  bool made) {
  PreshaderReport report{made, summary.placement, summary.size};
  const SourceMap map(module);
  for (const preshader::Summary::Value& value : summary.values) {
    report.values.push_back({map.LineOf(value.origin), map.VariableOf(value.origin),
                             grammar::Info(value.op).name, value.bytes, value.saving});
  }
  return report;
}

RulePlaces LocateRules(const ir::Module& module, const Report& report) {
  constexpr size_t kMostPlaces = 4;
  const SourceMap map(module);
  RulePlaces places;
  for (const rules::Event& event : report.log) {
    if (event.kind != rules::Event::Kind::kFired || !(module.has_lines || module.debug.present()))
      continue;
    std::set<SourceLine>& own = places[(*report.table)[event.rule].name];
    if (own.size() == kMostPlaces) continue;
    if (SourceLine place = map.LineOf(module[event.node].origin); place.line != 0)
      own.insert(std::move(place));
  }
  return places;
}

std::string FormatReport(const Report& report, ReportFormat format) {
  return format == ReportFormat::kJson ? bake::ToText(ToJson(report)) + "\n" : TextOf(report);
}

std::string FormatRules(const std::vector<RuleInfo>& rules, ReportFormat format) {
  size_t width = 0;
  for (const RuleInfo& rule : rules) width = std::max(width, rule.name.size());
  std::string text;
  for (const auto& [name, instructions, needs, summary] : rules) {
    if (format == ReportFormat::kJson) {
      text += bake::ToText(
          {{"name", name}, {"instructions", instructions}, {"needs", needs}, {"summary", summary}});
    } else {
      text.append(name).append(width + 2 - name.size(), ' ').append(summary);
      if (!needs.empty()) text += " [needs " + needs + "]";
    }
    text += "\n";
  }
  return text;
}

}  // namespace spvfold::report
