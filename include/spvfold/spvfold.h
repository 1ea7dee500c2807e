// spvfold does at build time the arithmetic of a SPIR-V module that need not wait for the GPU.
//
// Every function is thread-safe, keeps no global state and throws nothing.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spvfold/export.h"

namespace spvfold {

enum class FloatMode {
  kModule,  // Whatever the module permits.
  kExact,   // Only rewrites that keep every bit of step-by-step IEEE evaluation.
};

struct Options {
  FloatMode float_mode = FloatMode::kModule;
  std::vector<std::string> disabled_rules;
  std::string cpu_path = "auto";  // "auto", "reference" or a vector target. The output is the same.
};

enum class Severity { kWarning, kError };

struct Diagnostic {
  Severity severity = Severity::kError;
  std::string message;
};

struct Result {
  bool ok = false;              // If not, `diagnostics` holds an error and `words` is empty.
  std::vector<uint32_t> words;  // In the host's byte order.
  std::vector<Diagnostic> diagnostics;
};

struct RuleInfo {
  std::string name;
  std::string instructions;  // The opcodes that it applies to, separated by spaces.
  std::string needs;         // The float permissions that it needs, separated by spaces.
  std::string summary;
};

// Folds a module of either byte order. It is not validated: a malformed one gives an error, and an
// invalid one an error or an invalid result.
SPVFOLD_API Result Fold(std::span<const uint32_t> words, const Options& options = {}) noexcept;

// The rule table, in order.
SPVFOLD_API std::vector<RuleInfo> ListRules();

}  // namespace spvfold
