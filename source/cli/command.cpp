#include "cli/command.h"

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>
#include <thread>

#include "cli/files.h"
#include "cli/flags.h"
#include "cli/jobs.h"
#include "cli/text.h"
#include "cli/values.h"
#include "preshader/settings.h"
#include "support/nearest.h"
#include "verify/batch_kernels.h"

namespace spvfold::cli {
namespace {

constexpr std::string_view kConfigFlag = "-Oconfig=";

// spirv-opt lets these take their argument from the next word.
constexpr std::string_view kPassesWithArgument[] = {
    "--convert-to-sampled-image", "--loop-fission",        "--loop-fusion",
    "--loop-peeling-threshold",   "--loop-unroll-partial", "--set-spec-const-default-value",
};

// Each promises something of the output that folding can undo.
constexpr std::string_view kFinishingPasses[] = {"--remove-unused-interface-variables",
                                                 "--trim-capabilities", "--workaround-1209"};
// Any change at all undoes these.
constexpr std::string_view kNumberingPasses[] = {"--canonicalize-ids", "--compact-ids"};

template <typename Range, typename T>
bool Contains(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

// The format of spirv-opt: flags between white space, and comments from '#'.
Status ReadConfig(const std::string& path, std::vector<std::string>& arguments) {
  std::string text;
  if (Status status = ReadText(path, text); !status.ok()) return status;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    for (std::string word; words >> word && word[0] != '#';) {
      if (word.starts_with(kConfigFlag)) return Status::Error("-Oconfig cannot be nested");
      arguments.push_back(word);
    }
  }
  return {};
}

Status ExpandConfigs(const std::vector<std::string>& arguments, std::vector<std::string>& out,
                     std::vector<std::string>& files) {
  bool only_files = false;
  for (const std::string& argument : arguments) {
    only_files |= argument == "--";
    if (!only_files && (argument.starts_with("-o=") || argument.starts_with("-j="))) {
      // CLI11 would take the sign for a part of a short flag's value.
      out.insert(out.end(), {argument.substr(0, 2), argument.substr(3)});
    } else if (only_files || !argument.starts_with(kConfigFlag)) {
      out.push_back(argument);
    } else if (Status status =
                   ReadConfig(files.emplace_back(argument.substr(kConfigFlag.size())), out);
               !status.ok()) {
      return Status::Error(argument + ": " + status.message());
    }
  }
  return {};
}

void AppendStockFlag(const std::string& flag, std::vector<Step>& steps) {
  if (steps.empty() || !steps.back().is_stock()) steps.emplace_back();
  steps.back().stock_flags.push_back(flag);
}

Status AddStockPass(const std::string& flag, const Leftovers& rest, Command& command) {
  const Status status = interop::CheckStockFlag(flag, command.tools);
  if (status.ok()) {
    AppendStockFlag(flag, command.steps);
    // As in spirv-opt: what is yet to be legalized cannot be held to every rule.
    if (flag == "--legalize-hlsl") command.tools.before_hlsl_legalization = true;
    return {};
  }

  const std::string name = flag.substr(0, flag.find('='));
  std::vector<std::string> known = interop::StockFlagNames();
  if (Contains(known, name)) {
    return Status::Error(interop::ToolsVersion() + " refuses " + flag + ": " + status.message());
  }
  known.insert(known.begin(), rest.flag_names.begin(), rest.flag_names.end());
  known.insert(known.end(), {"--fold", "--report", "-Oconfig=FILE"});
  return Status::Error("unknown flag " + flag + "; did you mean " + NearestName(name, known) + "?");
}

// CLI11 would take the next word, an input, for the optional format.
Status ReadReportFlag(const std::string& flag, Command& command) {
  if (flag != "--report" && flag != "--report=text" && flag != "--report=json") {
    return Status::Error("unknown format in " + flag + "; the formats are text and json");
  }
  command.fold.report = flag == "--report=json" ? ReportFormat::kJson : ReportFormat::kText;
  command.prints_reports = true;
  return {};
}

Status ReadSummaryFlags(Command& command) {
  const std::string& file = command.summary;
  if (file.empty())
    return command.baseline.empty() ? Status()
                                    : Status::Error("--summary-baseline needs --summary FILE");
  if (!file.ends_with(".html") && !file.ends_with(".json"))
    return Status::Error("--summary takes a file that ends in .html or .json, not " + file);
  if (command.action == Action::kCompare || command.lists_constants())
    return Status::Error("--summary is only for folding");
  if (!command.prints_reports) command.fold.report = ReportFormat::kJson;
  if (command.baseline.empty() || interop::CheckStockFlag(command.baseline, command.tools).ok())
    return {};
  return Status::Error("--summary-baseline takes a flag of spirv-opt, such as -O, not " +
                       command.baseline);
}

Status ReadPassesAndInputs(const Leftovers& rest, Command& command) {
  bool only_files = false;
  for (size_t i = 0; i < rest.arguments.size(); ++i) {
    std::string argument = rest.arguments[i];
    if (only_files || argument == "-" || !argument.starts_with('-')) {
      command.inputs.push_back(std::move(argument));
    } else if (argument == "--") {
      only_files = true;
    } else if (argument == "--fold") {
      command.steps.emplace_back();
    } else if (argument == "--freeze-spec-const") {
      command.steps.push_back({.only_bakes = true, .freezes = true});
    } else if (argument == "--report" || argument.starts_with("--report=")) {
      if (Status status = ReadReportFlag(argument, command); !status.ok()) return status;
    } else {
      if (Contains(kPassesWithArgument, argument) && i + 1 < rest.arguments.size()) {
        argument += "=" + rest.arguments[++i];
      }
      if (Status status = AddStockPass(argument, rest, command); !status.ok()) return status;
    }
  }
  if (std::none_of(command.steps.begin(), command.steps.end(), std::mem_fn(&Step::folds))) {
    command.steps.emplace_back();
  }
  return {};
}

// They also keep their own place, where a later pass may count on them.
void RepeatUndonePasses(std::vector<Step>& steps) {
  std::vector<std::string> finishing, numbering;
  for (const Step& step : steps) {
    for (const std::string& flag : step.stock_flags) {
      if (Contains(kFinishingPasses, flag) && &step != &steps.back()) finishing.push_back(flag);
      if (Contains(kNumberingPasses, flag)) numbering.push_back(flag);
    }
  }
  for (const std::string& flag : finishing) AppendStockFlag(flag, steps);
  const std::vector<std::string>& last = steps.back().stock_flags;
  if (!last.empty() && Contains(kNumberingPasses, last.back())) return;
  for (const std::string& flag : numbering) AppendStockFlag(flag, steps);
}

Status CheckNames(const Command& command) {
  const std::string& env = command.tools.target_env;
  if (!env.empty() && !interop::IsTargetEnv(env)) {
    return Status::Error(interop::ToolsVersion() + " knows no target environment " + env +
                         "; names look like vulkan1.2, spv1.5, opencl2.2 and opengl4.5");
  }
  if (!(command.fold.cpu_path == "auto" ||
        std::ranges::count(verify::PathNames(), command.fold.cpu_path) != 0)) {
    std::string message = "no --cpu-path " + command.fold.cpu_path + " on this CPU; it has auto";
    for (const std::string& name : verify::PathNames()) message += ", " + name;
    return Status::Error(message);
  }
  return {};
}

Status ReadPreshaderFlags(Command& command) {
  PreshaderOptions& options = command.fold.preshader;
  options.enabled = !command.preshaders.empty();
  if (!options.enabled && command.fold.report == ReportFormat::kNone && command.pipelines.empty() &&
      ShapesPreshader(command))
    return Status::Error("the flags that start with --preshader- need --preshader FILE");
  Status status = preshader::ApplySettings(
      {command.preshader_binding, command.preshader_into, command.preshader_size}, "--preshader-",
      options);
  if (!status.ok()) return status;
  for (const std::string& path : command.preshaders) {
    if (!path.ends_with(".h") && !path.ends_with(".spv") && !path.ends_with(".spvasm")) {
      return Status::Error("--preshader takes a file that ends in .h, .spv or .spvasm, not " +
                           path);
    }
  }
  if (!options.enabled || command.action == Action::kFold) return {};
  if (command.action == Action::kCompare && command.preshaders.size() == 1 &&
      !command.preshaders[0].ends_with(".h"))
    return {};
  return Status::Error("--preshader is for folding, or gives --compare one saved module");
}

// A pass that moves a block afterwards would leave the preshader reading the old place.
Status PlanLastFolding(Command& command) {
  for (auto step = command.steps.rbegin(); !(step->finishes = step->folds()); ++step) {
    for (const std::string& flag : step->stock_flags) {
      if ((command.preshaders.empty() && command.pipelines.empty()) || !MovesResources(flag))
        continue;
      return Status::Error("with --preshader or --pipelines, " + flag + " must come before --fold");
    }
  }
  return {};
}

}  // namespace

bool MovesResources(std::string_view flag) {
  return flag.starts_with("--switch-descriptorset") || flag.starts_with("--struct-packing");
}

bool ShapesPreshader(const Command& command) {
  return !command.preshader_binding.empty() || !command.preshader_into.empty() ||
         command.preshader_size || command.fold.preshader.offset != 0 ||
         !command.fold.preshader.from.empty();
}

size_t Cores(const Command& command) {
  return command.threads != 0 ? command.threads : std::max(std::thread::hardware_concurrency(), 1U);
}

bool RunsStockPasses(const Command& command) {
  return !command.baseline.empty() || std::ranges::any_of(command.steps, &Step::is_stock);
}

bool HasStockFlag(const Command& command, std::string_view flag) {
  return std::ranges::any_of(command.steps,
                             [&](const Step& step) { return Contains(step.stock_flags, flag); });
}

Status CheckRuleNames(const Options& options) {
  if (options.disabled_rules.empty()) return {};
  std::vector<std::string> known;
  for (RuleInfo& rule : ListRules(options.rules)) known.push_back(std::move(rule.name));
  for (const std::string& name : options.disabled_rules) {
    if (Contains(known, name)) continue;
    return Status::Error("unknown rule " + name + "; did you mean " + NearestName(name, known) +
                         "? --list-rules prints them all");
  }
  return {};
}

Status ParseCommand(const std::vector<std::string>& arguments, Command& command) {
  std::vector<std::string> expanded;
  Leftovers rest;
  if (Status status = ExpandConfigs(arguments, expanded, command.argument_files); !status.ok())
    return status;
  if (Status status = ParseFlags(expanded, command, rest); !status.ok()) return status;
  if (Status status = CheckNames(command); !status.ok()) return status;
  if (Status status = ReadPassesAndInputs(rest, command); !status.ok()) return status;
  command.arguments = expanded;
  command.named_inputs = command.inputs;
  if (Status status = ReadSummaryFlags(command); !status.ok()) return status;
  if (Status status = ReadVerifyFlags(command); !status.ok()) return status;
  if (Status status = ReadAssignments(command); !status.ok()) return status;
  if (Status status = ReadPreshaderFlags(command); !status.ok()) return status;
  PlanBaking(command);
  RepeatUndonePasses(command.steps);
  if (Status status = PlanLastFolding(command); !status.ok()) return status;
  if (command.lists_constants()) {
    if (command.inputs.empty()) return Status::Error("--list-constants needs an input");
    if (!command.output.empty() || !command.out_dir.empty() || command.verify.enabled) {
      return Status::Error("--list-constants only prints; leave out -o, --out-dir and --verify");
    }
  }
  command.fold.ignore_unknown_names = command.ignore_unknown_names;
  if ((command.action == Action::kCompare || command.lists_constants()) && command.makes_set()) {
    return Status::Error(
        "--vary, --variants, --link, --pipelines, --manifest and --embed are only for folding");
  }
  return PlanJobs(command);
}

}  // namespace spvfold::cli
