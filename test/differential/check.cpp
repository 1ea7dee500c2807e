#include "differential/check.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <random>
#include <stdexcept>

#include "differential/mutate.h"
#include "support/ir.h"
#include "support/vulkan.h"
#include "verify/verify.h"

namespace spvfold::test {
namespace {

constexpr uint32_t kInvocations = 64;

// Returns what went wrong, or nothing.
std::string CheckFold(const Words& input, const ShaderRecipe& recipe, FloatMode mode,
                      bool on_vulkan, CheckResult& result) {
  Options asked{.float_mode = mode, .ignore_unknown_names = true, .preshader = {recipe.uniforms}};
  std::vector<verify::FixedConstant> constants;
  std::mt19937_64 random(recipe.seed * 2 + static_cast<int>(mode));
  for (uint32_t id = 3; id <= 5 && recipe.switches; ++id) {
    if (random() % 5 == 0) continue;
    constants.push_back({id, random() % (id == 3 ? 4 : 2)});
    asked.values.push_back({std::to_string(id), std::to_string(constants.back().bits)});
    asked.effort = random() % 2 == 0 ? Effort::kFull : Effort::kQuick;
  }
  const Result folded = Fold(input, asked);
  if (recipe.switches && PreparedModule(input).Fold(asked).words != folded.words)
    return "a prepared module gives other words";
  if (!folded.diagnostics.empty()) return "folding says: " + folded.diagnostics[0].message;
  if (std::string error = Validate(folded.words, "vulkan1.2"); !error.empty()) return error;

  verify::Options options = mode == FloatMode::kExact
                                ? verify::Options::Exact()
                                : verify::Options{.allowance = verify::Allowance::kRounding};
  options.preshader = folded.preshader;
  if (recipe.uniforms && !Validate(folded.preshader, "vulkan1.0").empty())
    return "the preshader is invalid";
  options.constants = constants;
  options.seed = recipe.seed;
  options.invocations = kInvocations;
  verify::Options plain = options;
  plain.preshader.clear();
  const verify::Report report = verify::Compare(input, folded.words, options);
  if (report.verdict == verify::Verdict::kDifferent) return verify::Describe(report);
  if (report.verdict == verify::Verdict::kSame) {
    ++result.compared;
  } else if (verify::Compare(input, input, plain).verdict == verify::Verdict::kSame) {
    return verify::Describe(report);
  } else {
    ++result.not_verified;  // The shader branches on a NaN, or a mutation has broken it.
  }
  if (on_vulkan && RunGenerated(input, recipe) != RunGenerated(folded.words, recipe)) {
    return "the results differ on " + VulkanDeviceName();
  }
  return "";
}

// Nothing if spirv-opt fails or spoils the module, which is no fault of ours.
std::optional<Words> Optimize(const Words& module, uint64_t seed) {
  const std::vector<std::string> recipes[] = {
      {"-O"},
      {"--eliminate-dead-branches", "--merge-return", "--inline-entry-points-exhaustive",
       "--eliminate-dead-functions", "--ssa-rewrite", "--merge-blocks"},
      {"--ssa-rewrite", "--if-conversion", "--merge-blocks"}};
  try {
    Words optimized = SpirvOpt(module, recipes[seed % std::size(recipes)]);
    if (Validate(optimized, "vulkan1.2").empty()) return optimized;
  } catch (const std::runtime_error&) {
  }
  return std::nullopt;
}

}  // namespace

ShaderRecipe RecipeFor(uint64_t seed) {
  return {seed, seed % 5 == 4 ? Stage::kFragment : Stage::kCompute, seed % 2 == 0};
}

ShaderRecipe FloatRecipeFor(uint64_t seed) {
  return {.seed = seed,
          .stage = seed % 5 < 2 ? Stage::kVertex : Stage::kFragment,
          .uniforms = seed % 3 == 0,
          .only_floats = true};
}

ShaderRecipe AnyRecipeFor(uint64_t seed) {
  if (seed % 4 == 1) return FloatRecipeFor(seed);
  if (seed % 3 == 0) return RecipeFor(seed);
  const Stage stage{static_cast<int>(seed / 3 % (static_cast<int>(Stage::kMesh) + 1))};
  return {seed,          stage,        seed % 2 == 0, stage == Stage::kCompute && seed % 5 < 3,
          seed % 3 == 2, seed % 3 == 1};
}

Words RunGenerated(const Words& module, const ShaderRecipe& recipe) {
  std::mt19937 random(recipe.seed);
  Words inputs(kInvocations * kGeneratedWords);
  for (uint32_t& word : inputs) word = random() % 2 == 0 ? random() : random() % 4;
  const Job job{.buffers = {{0, inputs}, {1, inputs}, {2, Words(inputs.size())}},
                .push_constants = {inputs[7]},
                .size = {kInvocations, 1, 1}};
  Words words;
  Words floats;
  if (recipe.stage == Stage::kCompute) {
    JobResult result = RunCompute(module, job);
    words = std::move(result.buffers[1]);
    floats = std::move(result.buffers[2]);
  } else {
    for (float value : RunFragment(module, job).pixels)
      floats.push_back(std::bit_cast<uint32_t>(value));
  }
  std::ranges::replace(floats, 0x8000'0000u, 0u);
  words.insert(words.end(), floats.begin(), floats.end());
  return words;
}

CheckResult CheckShader(const std::string& source, const ShaderRecipe& recipe,
                        const CheckPlan& plan) {
  CheckResult result;
  std::vector<Words> inputs = {CompileGlsl(source, recipe.stage)};
  // Now and then glslang mixes run-time values into a specialization constant.
  if (!Validate(inputs[0], "vulkan1.2").empty()) return {.not_verified = 1};
  if (plan.optimized_input) {
    if (std::optional<Words> optimized = Optimize(inputs[0], recipe.seed))
      inputs.push_back(*optimized);
  }
  const size_t unmutated = inputs.size();
  for (int i = 0; i < plan.mutants; ++i) {
    Words mutant = inputs[i % 2 == 0 ? unmutated - 1 : inputs.size() - 1];
    MutateModule(mutant, static_cast<uint32_t>(recipe.seed * plan.mutants + i + 1));
    if (Validate(mutant, "vulkan1.2").empty()) inputs.push_back(std::move(mutant));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    // The pipeline stops checking its passes on an input that the checker rejects.
    if (const std::string fault = Ir(inputs[i]).Check(); !fault.empty())
      return {.failure = "the checker rejects a valid input: " + fault, .input = inputs[i]};
    for (FloatMode mode : {FloatMode::kExact, FloatMode::kModule}) {
      const bool exact = mode == FloatMode::kExact;
      const bool on_vulkan = plan.on_vulkan && exact && i < unmutated;
      const std::string failure = CheckFold(inputs[i], recipe, mode, on_vulkan, result);
      if (failure.empty()) continue;
      const char* const origin = i == 0 ? "glslang" : i < unmutated ? "spirv-opt" : "a mutation";
      result.failure =
          std::string(exact ? "exact" : "module") + " mode, input from " + origin + ": " + failure;
      result.input = inputs[i];
      return result;
    }
  }
  return result;
}

}  // namespace spvfold::test
