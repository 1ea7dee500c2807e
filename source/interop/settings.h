// Our settings and messages, in the terms of SPIRV-Tools.
#pragma once

#include <ostream>

#include "interop/spirv_tools.h"
#include "spirv-tools/libspirv.hpp"

namespace spvfold::interop {

inline constexpr spv_target_env kNewestEnv = SPV_ENV_UNIVERSAL_1_6;

inline spv_target_env TargetEnv(const std::string& name) {
  spv_target_env env = kNewestEnv;
  return !name.empty() && spvParseTargetEnv(name.c_str(), &env) ? env : kNewestEnv;
}

inline std::string Trimmed(std::string text) {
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

inline void Configure(spvtools::ValidatorOptions& options, const Settings& settings) {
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

}  // namespace spvfold::interop
