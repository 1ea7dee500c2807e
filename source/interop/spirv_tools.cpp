#include "interop/spirv_tools.h"

#include <algorithm>
#include <sstream>

#include "interop/debug_info.h"
#include "spirv-tools/libspirv.hpp"
#include "spirv-tools/optimizer.hpp"

namespace spvfold::interop {
namespace {

constexpr spv_target_env kNewestEnv = SPV_ENV_UNIVERSAL_1_6;

spv_target_env TargetEnv(const std::string& name) {
  spv_target_env env = kNewestEnv;
  return !name.empty() && spvParseTargetEnv(name.c_str(), &env) ? env : kNewestEnv;
}

std::string Trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \n") + 1);
  return text;
}

// Keeps the errors of one call into SPIRV-Tools, and passes its warnings to the log.
class Messages {
 public:
  explicit Messages(std::ostream* log = nullptr) : log_(log) {}

  spvtools::MessageConsumer Consumer() {
    return [this](spv_message_level_t level, const char*, const spv_position_t& position,
                  const char* text) {
      if (level <= SPV_MSG_ERROR) {
        errors_ += (errors_.empty() ? "" : "\n") + Trimmed(text);
        position_ = position;
      } else if (level == SPV_MSG_WARNING && log_ != nullptr) {
        *log_ << "warning: " << Trimmed(text) << "\n";
      }
    };
  }

  std::string errors() const { return errors_.empty() ? "no reason was given" : errors_; }
  const spv_position_t& position() const { return position_; }

 private:
  std::ostream* log_;
  std::string errors_;
  spv_position_t position_{};
};

void Configure(spvtools::ValidatorOptions& options, const Settings& settings) {
  options.SetUniversalLimit(spv_validator_limit_max_id_bound, settings.max_id_bound);
  options.SetRelaxBlockLayout(settings.relax_block_layout);
  options.SetRelaxLogicalPointer(settings.relax_logical_pointer);
  options.SetRelaxStructStore(settings.relax_struct_store);
  options.SetScalarBlockLayout(settings.scalar_block_layout);
  options.SetSkipBlockLayout(settings.skip_block_layout);
  options.SetUniformBufferStandardLayout(settings.uniform_buffer_standard_layout);
  options.SetWorkgroupScalarBlockLayout(settings.workgroup_scalar_block_layout);
  // This setter also overwrites the logical-pointer option.
  if (settings.before_hlsl_legalization) options.SetBeforeHlslLegalization(true);
}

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
  spvtools::Optimizer optimizer(TargetEnv(settings.target_env));
  Messages messages;
  optimizer.SetMessageConsumer(messages.Consumer());
  return Register(optimizer, messages, flag, settings.preserve_interface);
}

std::vector<std::string> ExpandStockFlag(const std::string& flag, const Settings& settings) {
  spvtools::Optimizer optimizer(TargetEnv(settings.target_env));
  Messages messages;
  optimizer.SetMessageConsumer(messages.Consumer());
  if (!Register(optimizer, messages, flag, settings.preserve_interface).ok() ||
      optimizer.GetPassNames().size() < 2)
    return {flag};
  std::vector<std::string> flags;
  for (const char* const name : optimizer.GetPassNames()) {
    if (CheckStockFlag("--" + std::string(name), settings).ok())
      flags.push_back("--" + std::string(name));
  }
  return flags;
}

Status RunStockPasses(std::span<const std::string> flags, const Settings& settings,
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

}  // namespace spvfold::interop
