#include "interop/stock_passes.h"

#include <algorithm>
#include <sstream>

#include "interop/debug_info.h"
#include "interop/settings.h"
#include "spirv-tools/optimizer.hpp"

namespace spvfold::interop {
namespace {

// A template, because older releases lack the overload that preserves the interface.
template <typename Optimizer>
Status Register(Optimizer& optimizer, const Messages& messages, const std::string& flag,
                bool preserve_interface) {
  bool registered = false;
  if constexpr (requires { optimizer.RegisterPassFromFlag(flag, true); }) {
    registered = optimizer.RegisterPassFromFlag(flag, preserve_interface);
  } else {
    if (preserve_interface) return Status::Error("its passes lack --preserve-interface");
    registered = optimizer.RegisterPassFromFlag(flag);
  }
  return registered ? Status() : Status::Error(messages.errors());
}

bool Strips(const std::string& flag) {
  return flag == "--strip-debug" || flag == "--strip-nonsemantic" || flag == "--strip-reflect";
}

Status Optimize(std::span<const std::string> flags, const Settings& settings,
                std::vector<uint32_t>& words, std::string& log) {
  std::ostringstream printed;
  Messages messages(&printed);
  spvtools::Optimizer optimizer(TargetEnv(settings.target_env));
  optimizer.SetMessageConsumer(messages.Consumer());
  optimizer.SetValidateAfterAll(settings.validate_after_all);
  if (settings.print_all) optimizer.SetPrintAll(&printed);
  if (settings.time_report) optimizer.SetTimeReport(&printed);
  for (const std::string& flag : flags) {
    Status status = Register(optimizer, messages, flag, settings.preserve_interface);
    if (!status.ok()) return status;
  }

  spvtools::ValidatorOptions validator_options;
  Configure(validator_options, settings);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_validator_options(validator_options);
  options.set_max_id_bound(settings.max_id_bound);
  options.set_preserve_bindings(settings.preserve_bindings);
  options.set_preserve_spec_constants(settings.preserve_spec_constants);

  const bool ok = optimizer.Run(words.data(), words.size(), &words, options);
  log += printed.str();
  return ok ? Status() : Status::Error(messages.errors());
}

Status Check(const std::string& flag, const Settings& settings) {
  spvtools::Optimizer optimizer(TargetEnv(settings.target_env));
  Messages messages;
  optimizer.SetMessageConsumer(messages.Consumer());
  return Register(optimizer, messages, flag, settings.preserve_interface);
}

std::vector<std::string> Expand(const std::string& flag, const Settings& settings) {
  spvtools::Optimizer optimizer(TargetEnv(settings.target_env));
  Messages messages;
  optimizer.SetMessageConsumer(messages.Consumer());
  if (!Register(optimizer, messages, flag, settings.preserve_interface).ok() ||
      optimizer.GetPassNames().size() < 2)
    return {flag};
  std::vector<std::string> flags;
  for (const char* const name : optimizer.GetPassNames()) {
    if (Check("--" + std::string(name), settings).ok()) flags.push_back("--" + std::string(name));
  }
  return flags;
}

Status Run(std::span<const std::string> flags, const Settings& settings,
           std::vector<uint32_t>& words, std::string& log) {
  // An optimizer's run ends before each pass that strips, which needs the module prepared.
  for (auto first = flags.begin(); first != flags.end();) {
    const auto last = std::find_if(first + 1, flags.end(), Strips);
    if (Strips(*first)) {
      const DebugSets sets = *first == "--strip-debug" ? DebugSets::kAll : DebugSets::kNonSemantic;
      RemoveDebugInfo(sets, TargetEnv(settings.target_env), words);
    }
    if (Status status = Optimize({first, last}, settings, words, log); !status.ok()) return status;
    first = last;
  }
  return {};
}

constexpr StockPasses kStockPasses{Check, Expand, Run};

}  // namespace
}  // namespace spvfold::interop

const spvfold::interop::StockPasses* spvfold_stock_passes() {
  return &spvfold::interop::kStockPasses;
}
