#include "api/report.h"

#include <algorithm>
#include <utility>

#include "api/json.h"

namespace spvfold::api {
namespace {

// Rises only when a key goes or changes its meaning.
constexpr int kSchemaVersion = 1;

struct Fired {
  std::string name;
  uint64_t count = 0;
};

// The most frequent first.
std::vector<Fired> CountRules(std::span<const rules::Event> log) {
  std::vector<Fired> fired;
  for (const rules::Rule& rule : rules::Table::Get().rules()) {
    fired.push_back({std::string(rule.name)});
  }
  for (const rules::Event& event : log) {
    fired[event.rule].count += event.kind == rules::Event::Kind::kFired ? 1 : 0;
  }
  std::erase_if(fired, [](const Fired& rule) { return rule.count == 0; });
  std::stable_sort(fired.begin(), fired.end(),
                   [](const Fired& a, const Fired& b) { return a.count > b.count; });
  return fired;
}

template <typename Item, typename Format>
std::string Join(const std::vector<Item>& items, const char* separator, Format format) {
  std::string text;
  for (const Item& item : items) text += (&item == items.data() ? "" : separator) + format(item);
  return text;
}

// --- Text.

std::string RightAligned(const std::string& text) {
  constexpr size_t kColumns = 10;
  return std::string(kColumns - std::min(text.size(), kColumns - 1), ' ') + text;
}

std::string TextOf(const Remark& remark) {
  std::string text = "  ";
  if (remark.line != 0) {
    text += (remark.file.empty() ? "line " : Printable(remark.file) + ":") +
            std::to_string(remark.line) + ": ";
  }
  text += Printable(remark.message) + " (" + Join(remark.instructions, ", ", Printable);
  if (!remark.names.empty()) text += "; bake " + Join(remark.names, ", ", Printable);
  if (!remark.rules.empty()) text += "; rule " + Join(remark.rules, ", ", Printable);
  return text + ")\n";
}

std::string TextOf(const Report& report) {
  std::string text = report.name.empty() ? "" : Printable(report.name) + ":\n";
  const auto row = [&](const char* label, uint64_t Measure::*figure) {
    text += label + RightAligned(std::to_string(report.before.*figure)) +
            RightAligned(std::to_string(report.after.*figure)) + "\n";
  };
  text += "                       before     after\n";
  row("  instructions     ", &Measure::instructions);
  row("  scalar operations", &Measure::scalar_operations);
  row("  bytes            ", &Measure::bytes);
  const std::vector<Fired> fired = CountRules(report.log);
  text += fired.empty() ? "No rule fired.\n" : "Rules that fired:\n";
  for (const Fired& rule : fired) {
    text += RightAligned(std::to_string(rule.count)) + "  " + rule.name + "\n";
  }
  if (!report.remarks.empty()) text += "Nearly folded:\n";
  for (const Remark& remark : report.remarks) text += TextOf(remark);
  return text;
}

// --- JSON.

std::string Object(const std::vector<std::pair<const char*, std::string>>& members) {
  const auto format = [](const auto& member) { return Quoted(member.first) + ":" + member.second; };
  return "{" + Join(members, ",", format) + "}";
}

template <typename Item, typename Format>
std::string Array(const std::vector<Item>& items, Format format) {
  return "[" + Join(items, ",", format) + "]";
}

std::string MeasureJson(const Measure& measure) {
  return Object({{"instructions", std::to_string(measure.instructions)},
                 {"scalar_operations", std::to_string(measure.scalar_operations)},
                 {"bytes", std::to_string(measure.bytes)}});
}

std::string RuleJson(const Fired& rule) {
  return Object({{"name", Quoted(rule.name)}, {"count", std::to_string(rule.count)}});
}

std::string RemarkJson(const Remark& remark) {
  return Object({{"file", remark.file.empty() ? "null" : Quoted(remark.file)},
                 {"line", remark.line == 0 ? "null" : std::to_string(remark.line)},
                 {"reason", Quoted(remark.reason)},
                 {"message", Quoted(remark.message)},
                 {"names", Array(remark.names, Quoted)},
                 {"rules", Array(remark.rules, Quoted)},
                 {"instructions", Array(remark.instructions, Quoted)},
                 {"count", std::to_string(remark.count)}});
}

std::string JsonOf(const Report& report) {
  return Object({{"schema_version", std::to_string(kSchemaVersion)},
                 {"module", Quoted(report.name)},
                 {"before", MeasureJson(report.before)},
                 {"after", MeasureJson(report.after)},
                 {"rules", Array(CountRules(report.log), RuleJson)},
                 {"remarks", Array(report.remarks, RemarkJson)}});
}

}  // namespace

std::string FormatReport(const Report& report, ReportFormat format) {
  return format == ReportFormat::kJson ? JsonOf(report) + "\n" : TextOf(report);
}

}  // namespace spvfold::api
