#include <algorithm>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include "binary/reader.h"
#include "kernels/path.h"
#include "passes/pipeline.h"
#include "rules/rule.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold {
namespace {

using Words = std::span<const uint32_t>;

Result Failure(const std::string& message) {
  return {.diagnostics = {{Severity::kError, message}}};
}

Result Unchanged(Words words) { return {.ok = true, .words = {words.begin(), words.end()}}; }

Result UnchangedBecause(Words words, const std::string& reason) {
  Result result = Unchanged(words);
  result.diagnostics.push_back({Severity::kWarning, "left unchanged: " + reason});
  return result;
}

constexpr uint32_t SwapBytes(uint32_t word) {
  return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24;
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

Result FoldWords(Words words, const Options& options) {
  rules::Settings settings;
  if (const Status status = MakeSettings(options, settings); !status.ok()) {
    return Failure(status.message());
  }
  std::vector<uint32_t> swapped;
  if (!words.empty() && words[0] == SwapBytes(grammar::kMagicNumber)) {
    swapped.resize(words.size());
    std::transform(words.begin(), words.end(), swapped.begin(), SwapBytes);
    words = swapped;
  }

  const kernels::DefaultFloatState float_state;
  for (const binary::Bodies bodies : {binary::Bodies::kRegions, binary::Bodies::kBlocks}) {
    ir::Module module;
    const binary::Reading reading = Read(words, bodies, module);
    if (!reading.status.ok()) return Failure(reading.status.message());
    if (!reading.unsupported.empty()) return UnchangedBecause(words, reading.unsupported);
    std::optional<passes::Folded> folded = passes::Fold(module, settings);
    if (!folded) continue;
    if (!folded->rules_fired && folded->words.size() >= words.size()) return Unchanged(words);
    Result result{.ok = true, .words = std::move(folded->words)};
    if (bodies == binary::Bodies::kBlocks) {
      result.diagnostics.push_back(
          {Severity::kWarning, "control flow left as it is: its folded form would not be valid"});
    }
    return result;
  }
  return UnchangedBecause(words, "a folded instruction would be too long");
}

std::string PermissionNames(ir::Permissions permissions) {
  constexpr const char* kNames[] = {"NotNaN",         "NotInf",        "NSZ",
                                    "AllowRecip",     "AllowContract", "AllowReassoc",
                                    "AllowTransform", "NoFlush"};
  std::string names;
  for (int bit = 0; bit < 8; ++bit) {
    if ((permissions >> bit & 1) != 0)
      names += (names.empty() ? "" : " ") + std::string(kNames[bit]);
  }
  return names;
}

}  // namespace

Result Fold(Words words, const Options& options) noexcept {
#if defined(__cpp_exceptions)
  try {
    return FoldWords(words, options);
  } catch (const std::exception&) {
    return Failure("out of memory");
  }
#else
  return FoldWords(words, options);
#endif
}

std::vector<RuleInfo> ListRules() {
  std::vector<RuleInfo> list;
  for (const rules::Rule& rule : rules::Table::Get().rules()) {
    std::string instructions;
    for (const Op op : rule.ops) {
      if (op == Op::OpNop || !grammar::Info(op).known()) continue;
      instructions += (instructions.empty() ? "" : " ") + std::string(grammar::Info(op).name);
    }
    list.push_back({std::string(rule.name), instructions, PermissionNames(rule.needs),
                    std::string(rule.summary)});
  }
  return list;
}

}  // namespace spvfold
