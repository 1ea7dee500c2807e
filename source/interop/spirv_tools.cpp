#include "interop/spirv_tools.h"

#include <algorithm>
#include <sstream>

#include "interop/settings.h"
#include "interop/stock_passes.h"

#ifdef SPVFOLD_STOCK_MODULE
#include <dlfcn.h>
#endif

namespace spvfold::interop {
namespace {

// "spv1.3" for text that starts with the comment "; Version: 1.3", as the disassembler writes it.
std::string DeclaredEnv(std::string_view text) {
  const std::string_view label = "Version:";
  while (!text.empty()) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
    if (!text.starts_with(';')) break;
    const std::string_view line = text.substr(0, text.find('\n'));
    std::istringstream fields{std::string(line.substr(1))};
    std::string key, version;
    if (fields >> key >> version && key == label && IsTargetEnv("spv" + version)) {
      return "spv" + version;
    }
    text.remove_prefix(line.size());
  }
  return "";
}

// Gives the reason in `status` if they cannot be had.
const StockPasses* LoadStockPasses([[maybe_unused]] Status& status) {
#ifdef SPVFOLD_STOCK_MODULE
  void* const module = dlopen(SPVFOLD_STOCK_MODULE, RTLD_LAZY);
  void* const entry = module != nullptr ? dlsym(module, "spvfold_stock_passes") : nullptr;
  if (entry != nullptr) return reinterpret_cast<decltype(&spvfold_stock_passes)>(entry)();
  const char* const reason = dlerror();
  status = Status::Error(std::string("cannot load the stock passes: ") + (reason ? reason : ""));
  return nullptr;
#else
  return spvfold_stock_passes();
#endif
}

}  // namespace

std::string ToolsVersion() { return std::string("SPIRV-Tools ") + spvSoftwareVersionString(); }

bool IsTargetEnv(const std::string& name) {
  // SPIRV-Tools matches prefixes, so it would take "vulkan1.25" for vulkan1.2.
  spv_target_env env = kNewestEnv, shorter = kNewestEnv;
  if (!spvParseTargetEnv(name.c_str(), &env)) return false;
  return !spvParseTargetEnv(name.substr(0, name.size() - 1).c_str(), &shorter) || shorter != env;
}

Status Validate(std::span<const uint32_t> words, const Settings& settings) {
  spvtools::SpirvTools tools(TargetEnv(settings.target_env));
  spvtools::ValidatorOptions options;
  Configure(options, settings);

  // Naming every id is a good part of the validator's time, and only a message needs the names.
  options.SetFriendlyNames(false);
  if (tools.Validate(words.data(), words.size(), options)) return {};

  Messages messages;
  tools.SetMessageConsumer(messages.Consumer());
  options.SetFriendlyNames(true);
  tools.Validate(words.data(), words.size(), options);
  return Status::Error(messages.errors());
}

Status Assemble(std::string_view text, const Settings& settings, std::vector<uint32_t>& words) {
  const std::string declared = DeclaredEnv(text);
  spvtools::SpirvTools tools(TargetEnv(declared.empty() ? settings.target_env : declared));
  Messages messages;
  tools.SetMessageConsumer(messages.Consumer());
  if (tools.Assemble(text.data(), text.size(), &words)) return {};
  return Status::Error("line " + std::to_string(messages.position().line + 1) + ": " +
                       messages.errors());
}

Status Disassemble(std::span<const uint32_t> words, std::string& text) {
  spvtools::SpirvTools tools(kNewestEnv);
  Messages messages;
  tools.SetMessageConsumer(messages.Consumer());
  const uint32_t style =
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  if (tools.Disassemble(words.data(), words.size(), &text, style)) return {};
  return Status::Error(ToolsVersion() + " cannot disassemble the module: " + messages.errors());
}

Status CheckStockFlag(const std::string& flag, const Settings& settings) {
  Status status;
  const StockPasses* const passes = LoadStockPasses(status);
  return passes != nullptr ? passes->check(flag, settings) : status;
}

std::vector<std::string> ExpandStockFlag(const std::string& flag, const Settings& settings) {
  Status status;
  const StockPasses* const passes = LoadStockPasses(status);
  return passes != nullptr ? passes->expand(flag, settings) : std::vector{flag};
}

Status RunStockPasses(std::span<const std::string> flags, const Settings& settings,
                      std::vector<uint32_t>& words, std::string& log) {
  Status status;
  const StockPasses* const passes = LoadStockPasses(status);
  return passes != nullptr ? passes->run(flags, settings, words, log) : status;
}

}  // namespace spvfold::interop
