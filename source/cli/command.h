// What the command line asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/verify_command.h"
#include "interop/spirv_tools.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::cli {

enum class ExitCode { kDone = 0, kBadInput = 1, kBadUsage = 2, kNotVerified = 3 };

// A failure outranks the lack of a verdict.
inline ExitCode Graver(ExitCode a, ExitCode b) {
  return a == ExitCode::kDone || b == ExitCode::kBadInput ? b : a;
}

enum class Action {
  kFold,
  kCompare,
  kListRules,
  kListRulesAsJson,
  kListConstants,
  kListConstantsAsJson,
  kHelp,
  kVersion
};

// A run of stock passes, or with no flags our own folding.
struct Step {
  std::vector<std::string> stock_flags;
  bool only_bakes = false;    // Our own step, but without the folding.
  bool bakes_values = false;  // Those of --set and --values.
  bool freezes = false;
  bool finishes = false;  // The last that folds: it links, and makes the preshader.

  bool is_stock() const { return !stock_flags.empty(); }
  bool folds() const { return !is_stock() && !only_bakes; }
};

// One input and where its result goes. "-" is standard input or output.
struct Job {
  std::string input;
  std::string output;
  std::vector<std::string> preshaders;
  std::string file;      // Of the module, where `input` is only a label.
  std::string pipeline;  // For messages. If there is one, `input` starts with it and a colon.

  std::string name_in_pipeline() const {
    return pipeline.empty() ? input : input.substr(pipeline.size() + 2);
  }

  // The first of those that is C, if any is.
  const std::string* header() const {
    for (const std::string& path : preshaders) {
      if (path.ends_with(".h")) return &path;
    }
    return nullptr;
  }
};

struct Command {
  Action action = Action::kFold;
  std::string help;  // The text for Action::kHelp.

  std::vector<std::string> arguments;     // With those of -Oconfig files.
  std::vector<std::string> named_inputs;  // Those of them that are modules, folders or lists.
  std::vector<std::string> inputs;
  std::vector<std::string> argument_files;  // Of @FILE and -Oconfig.
  std::string output;
  std::string out_dir;    // Not empty in batch mode.
  std::vector<Job> jobs;  // For Action::kFold: the three above, paired.
  unsigned threads = 0;   // 0 is one for each core.
  bool write_assembly = false;
  bool skip_validation = false;

  bool prints_reports = false;  // A summary has them made too.
  std::string summary;          // The file.
  std::string baseline;         // A flag of spirv-opt.
  bool writes_nothing = false;  // But for those. The jobs are planned as for `--out-dir out`.

  std::vector<std::string> rules_files;
  std::vector<std::string> assignments;
  std::vector<std::string> values_files;
  bool ignore_unknown_names = false;  // Even those that no module knows.

  std::vector<std::string> axes;
  std::vector<std::string> variants_files;
  std::string manifest;
  std::string embed;
  bool links = false;

  std::vector<std::string> preshaders;
  std::string preshader_binding;
  std::string preshader_into;
  std::optional<uint32_t> preshader_size;
  std::string pipelines;  // The file.

  std::vector<Step> steps;  // At least one of them folds.
  Options fold;
  interop::Settings tools;
  VerifyFlags verify;
  verify::Options verify_options;

  // Its results are named after their code.
  bool varies() const { return !axes.empty() || !variants_files.empty() || !pipelines.empty(); }
  // Its results belong together, so all are written or none.
  bool makes_set() const { return varies() || links || !manifest.empty() || !embed.empty(); }
  bool lists_constants() const {
    return action == Action::kListConstants || action == Action::kListConstantsAsJson;
  }
};

// Whether a stock pass changes where the application puts a resource or a member.
bool MovesResources(std::string_view flag);

// Whether it has a flag that starts with --preshader-.
bool ShapesPreshader(const Command& command);

// How many it may keep busy; at least 1.
size_t Cores(const Command& command);

// They run in a child process, and no thread may run while that forks.
bool RunsStockPasses(const Command& command);
bool HasStockFlag(const Command& command, std::string_view flag);

// Once the rules files have been loaded. An error is bad usage.
Status CheckRuleNames(const Options& options);

// `arguments` leaves out the program's name. An error is bad usage.
Status ParseCommand(const std::vector<std::string>& arguments, Command& command);

}  // namespace spvfold::cli
