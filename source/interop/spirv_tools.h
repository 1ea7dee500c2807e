// What SPIRV-Tools is the authority on: validation, assembly, disassembly and the stock passes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/status.h"

namespace spvfold::interop {

inline constexpr uint32_t kDefaultMaxIdBound = 0x3FFFFF;  // SPIR-V 2.17, Universal Limits.

// The options of spirv-opt that are not passes, under their own names.
struct Settings {
  std::string target_env;  // Empty is the newest universal environment.
  uint32_t max_id_bound = kDefaultMaxIdBound;

  bool before_hlsl_legalization = false;
  bool relax_block_layout = false;
  bool relax_logical_pointer = false;
  bool relax_struct_store = false;
  bool scalar_block_layout = false;
  bool skip_block_layout = false;
  bool uniform_buffer_standard_layout = false;
  bool workgroup_scalar_block_layout = false;

  bool preserve_bindings = false;
  bool preserve_interface = false;
  bool preserve_spec_constants = false;
  bool print_all = false;
  bool time_report = false;
  bool validate_after_all = false;
};

// For example "SPIRV-Tools v2023.1".
std::string ToolsVersion();

bool IsTargetEnv(const std::string& name);

Status Validate(std::span<const uint32_t> words, const Settings& settings);

// The module gets the version that the text's "; Version:" comment gives, else the environment's.
Status Assemble(std::string_view text, const Settings& settings, std::vector<uint32_t>& words);

Status Disassemble(std::span<const uint32_t> words, std::string& text);

// The pass flags of spirv-opt, for suggestions. The linked library decides which are accepted.
std::vector<std::string> StockFlagNames();

// Whether the flag, as in "--scalar-replacement=10", names a pass and gives it a usable argument.
Status CheckStockFlag(const std::string& flag, const Settings& settings);

// The flags of the passes that a recipe such as "-O" runs.
std::vector<std::string> ExpandStockFlag(const std::string& flag, const Settings& settings);

// Runs the passes in order, without validating first. What they print is appended to `log`.
Status RunStockPasses(std::span<const std::string> flags, const Settings& settings,
                      std::vector<uint32_t>& words, std::string& log);

}  // namespace spvfold::interop
