// Folding in tests, with the checks that every result must pass.
#pragma once

#include <string>
#include <string_view>

#include "spvfold/spvfold.h"
#include "support/spirv.h"

namespace spvfold::test {

// A compute shader with buffers `uint a[]`, `float f[]` (both read-only), `uint o[]` and
// `vec4 v[]`.
Words ComputeShader(const std::string& body, const std::string& globals = "");

// A compute module around a function body that begins after its first label. It has %void, %bool,
// %uint, %float, the constants %u0 to %u4, %true and %false, the run-time %a and %b, and the
// pointer %out.
Words ComputeAssembly(const std::string& body, const std::string& decorations = "",
                      const std::string& globals = "", const std::string& functions = "",
                      const std::string& capabilities = "");

// Expects no diagnostic and a valid result.
Words FoldValid(const Words& input, const Options& options = {});

// Expects the verifier to find the same results, too.
Words FoldVerified(const Words& input, const Options& options = {});

// How often the assembly has this word.
int Count(const Words& module, std::string_view word);

}  // namespace spvfold::test
