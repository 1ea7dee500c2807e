#include "cli/values.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>
#include "bake/json.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/paths.h"
#include "cli/text.h"
#include "driver/input.h"
#include "preshader/sources.h"

namespace spvfold::cli {
namespace {

const char* KindName(ConstantKind kind) {
  return kind == ConstantKind::kSpecialization ? "specialization"
         : kind == ConstantKind::kPushConstant ? "push-constant"
                                               : "uniform";
}

std::string JsonOf(const std::string& path, std::span<const ConstantInfo> constants) {
  bake::Json list = bake::Json::array();
  for (const auto& [kind, name, number, type, default_value] : constants) {
    bake::Json value;
    if (!default_value.empty() && bake::ParseJson(default_value, value)) value = default_value;
    list.push_back({{"name", name},
                    {"number", number.empty() ? bake::Json() : bake::Json(number)},
                    {"kind", KindName(kind)},
                    {"type", type},
                    {"default", value}});
  }
  return bake::ToText({{"schema_version", 1}, {"module", path}, {"constants", list}}) + "\n";
}

using Row = std::array<std::string, 5>;

std::string Aligned(const std::vector<Row>& rows) {
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) {
      text += row[i] + std::string(widths[i] + 2 - row[i].size(), ' ');
    }
    text += row.back() + "\n";
  }
  return text;
}

}  // namespace

NamedValue SplitAssignment(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) return {Trimmed(assignment)};
  return {Trimmed(assignment.substr(0, equals)), Trimmed(assignment.substr(equals + 1))};
}

Status ReadAssignments(Command& command) {
  for (const std::string& assignment : command.assignments) {
    NamedValue value = SplitAssignment(assignment);
    if (value.name.empty() || value.value.empty()) {
      return Status::Error("--set takes NAME=VALUE, not " + assignment);
    }
    command.fold.values.push_back(std::move(value));
  }
  return {};
}

void PlanBaking(Command& command) {
  std::vector<Step>& steps = command.steps;
  // A folding that comes next does the freezing itself.
  for (size_t i = 0; i + 1 < steps.size(); ++i) {
    if (!steps[i].only_bakes || steps[i + 1].is_stock()) continue;
    steps[i + 1].freezes = true;
    steps.erase(steps.begin() + static_cast<ptrdiff_t>(i--));
  }
  if (command.assignments.empty() && command.values_files.empty() && !command.varies()) return;
  if (steps[0].is_stock()) steps.insert(steps.begin(), {.only_bakes = true});
  steps[0].bakes_values = true;
}

Status LoadValues(Command& command) {
  std::vector<NamedValue> values;
  for (const std::string& path : command.values_files) {
    const std::string name = InputName(path);
    std::string text;
    if (const Status status = ReadText(path, text); !status.ok()) {
      return Status::Error(name + ": " + status.message());
    }
    const Result result = ParseValues(text, name, values);
    if (!result.ok) return Status::Error(result.diagnostics[0].message);
  }
  command.fold.values.insert(command.fold.values.begin(), values.begin(), values.end());
  return {};
}

std::vector<std::string> NamesUnknownToBatch(const Command& command) {
  std::vector<std::string> sources = command.fold.preshader.from;
  if (command.jobs.size() < 2 || (command.fold.values.empty() && sources.empty()) ||
      command.ignore_unknown_names)
    return {};
  std::map<std::string, std::string> messages;
  // Each module's own job validates it, and reports whatever else is wrong with it.
  const Command trusting{.skip_validation = true, .tools = command.tools};
  bake::UnknownToAll unknown;
  for (const Job& job : command.jobs) {
    std::vector<uint32_t> words;
    if (!LoadModule(job.input, trusting, words).ok()) continue;
    const driver::Input input(words);
    if (!input.CanBake().ok()) continue;
    unknown.Add(input.UnknownNames(command.fold), input.constants());
    const ir::Module* const modules[] = {&input.module()};
    preshader::NumberSources(modules, std::exchange(sources, {}), sources);
    for (const std::string& name : sources)
      messages.try_emplace(name, preshader::DescribeUnknownSource(modules, name));
    if (unknown.empty() && sources.empty()) break;
  }
  std::vector<std::string> all = unknown.Messages();
  for (const std::string& name : sources) {
    if (messages.contains(name)) all.push_back(messages[name]);
  }
  return all;
}

Options StepOptions(const Command& command, const Step& step, const Job& job) {
  Options options = command.fold;
  if (!step.bakes_values) options.values.clear();
  options.freeze_spec_constants = step.freezes;
  if (step.only_bakes) options.report = ReportFormat::kNone;
  options.report_name = job.input;
  options.preshader.enabled &= step.finishes;
  if (const std::string* const header = job.header())
    options.preshader.name = ToString(ToPath(*header).stem());
  return options;
}

Status ListConstants(const std::string& path, const Command& command, std::string& text) {
  std::vector<uint32_t> words;
  if (Status status = LoadModule(path, command, words); !status.ok()) return status;
  const driver::Input input(words);
  if (Status status = input.CanBake(); !status.ok()) return status;
  if (command.action == Action::kListConstantsAsJson) {
    text = JsonOf(path, input.constants());
    return {};
  }
  const auto or_dash = [](const std::string& cell) { return cell.empty() ? "-" : cell; };
  std::vector<Row> rows = {{"NAME", "NUMBER", "KIND", "TYPE", "DEFAULT"}};
  for (const ConstantInfo& constant : input.constants()) {
    rows.push_back({bake::Printable(constant.name), or_dash(constant.number),
                    KindName(constant.kind), bake::Printable(constant.type),
                    or_dash(constant.default_value)});
  }
  text = Aligned(rows);
  return {};
}

}  // namespace spvfold::cli
