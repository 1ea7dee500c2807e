// Folds a generated shader in several ways and checks each result against the original.
#pragma once

#include <string>
#include <vector>

#include "differential/generator.h"
#include "spvfold/spvfold.h"

namespace spvfold::test {

struct CheckPlan {
  bool optimized_input = false;  // Also fold the output of spirv-opt, with its phis and odd flow.
  bool on_vulkan = false;        // Also run on the device. Needs whole floats.
  int mutants = 0;               // Also fold those of so many mutations that are still valid.
};

struct CheckResult {
  std::string failure;  // Empty if all is well.
  Words input;          // The module whose folding failed.
  int compared = 0;     // Comparisons that reached a verdict.
  int not_verified = 0;
};

// The stage and the kind of floats follow from the seed.
ShaderRecipe RecipeFor(uint64_t seed);

// Likewise, of only floats, and with a preshader or without.
ShaderRecipe FloatRecipeFor(uint64_t seed);

// Of any family and stage, and with buffer references, a preshader or baked switches.
ShaderRecipe AnyRecipeFor(uint64_t seed);

CheckResult CheckShader(const std::string& source, const ShaderRecipe& recipe,
                        const CheckPlan& plan);

// What the device computes for a generated shader, with -0 as 0.
Words RunGenerated(const Words& module, const ShaderRecipe& recipe);

}  // namespace spvfold::test
