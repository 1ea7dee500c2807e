// Checks folding on a range of generated shaders, and keeps those that fail.
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string_view>

#include "differential/check.h"
#include "differential/pipelines.h"
#include "differential/stages.h"

namespace spvfold::test {
namespace {

constexpr char kUsage[] = R"(usage: random_shaders FIRST_SEED COUNT [FOLDER]
       random_shaders --print SEED
       random_shaders --modules COUNT FOLDER
Each failing shader is written to FOLDER (default: here) as GLSL and as the module that was folded.
--modules only writes the first COUNT shaders, compiled, for other tools to read.
)";

void WriteModule(const std::string& path, const Words& module) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(module.data()), std::ssize(module) * 4);
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

// Every fourth one is in SSA form. The few that glslang gets wrong are left out.
void WriteModules(uint64_t count, const std::string& folder) {
  for (uint64_t seed = 0; seed < count; ++seed) {
    const ShaderRecipe recipe = AnyRecipeFor(seed);
    Words module = CompileGlsl(GenerateShader(recipe), recipe.stage);
    if (!Validate(module).empty()) continue;
    if (seed % 4 == 0) module = SpirvOpt(module, {"--ssa-rewrite", "--merge-blocks"});
    WriteModule(folder + "/seed" + std::to_string(seed) + ".spv", module);
  }
}

void Keep(const std::string& stem, const ShaderRecipe& recipe, const std::string& source,
          const Words& module) {
  std::ofstream(stem + "." + TextOf(recipe.stage).name) << source;
  WriteModule(stem + ".spv", module);
}

int CheckRange(uint64_t first, uint64_t count, const std::string& folder) {
  int failures = 0;
  int compared = 0;
  int not_verified = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const ShaderRecipe recipe = AnyRecipeFor(seed);
    const std::string source = GenerateShader(recipe);
    if (const std::string failure = seed % 8 == 0   ? CheckPipeline(seed, /*on_vulkan=*/false)
                                    : seed % 8 == 1 ? CheckFloatPipeline(seed)
                                                    : "";
        !failure.empty()) {
      ++failures;
      std::printf("pipeline %s: %s\n", std::to_string(seed).c_str(), failure.c_str());
    }
    // spirv-opt and the driver take far longer than all the rest.
    const CheckPlan plan{.optimized_input = seed % 7 == 0,
                         .on_vulkan = seed % 138 == 0,
                         .mutants = seed % 21 == 0 ? 40 : 0};
    const CheckResult result = CheckShader(source, recipe, plan);
    compared += result.compared;
    not_verified += result.not_verified;
    if (result.failure.empty()) continue;
    ++failures;
    Keep(folder + "/seed" + std::to_string(seed), recipe, source, result.input);
    std::printf("seed %s: %s\n", std::to_string(seed).c_str(), result.failure.c_str());
    std::fflush(stdout);
  }
  std::printf("%s shaders, %d failed; %d comparisons agreed, %d reached no verdict\n",
              std::to_string(count).c_str(), failures, compared, not_verified);
  return failures == 0 && compared > 10 * not_verified ? 0 : 1;
}

int Run(int argc, char** argv) {
  const auto number = [&](int i) { return std::stoull(argv[i]); };
  if (argc == 3 && std::string_view(argv[1]) == "--print") {
    std::fputs(GenerateShader(AnyRecipeFor(number(2))).c_str(), stdout);
    return 0;
  }
  if (argc == 4 && std::string_view(argv[1]) == "--modules") {
    WriteModules(number(2), argv[3]);
    return 0;
  }
  if (argc == 3 || argc == 4) return CheckRange(number(1), number(2), argc == 4 ? argv[3] : ".");
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace spvfold::test

int main(int argc, char** argv) {
  try {
    return spvfold::test::Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "random_shaders: %s\n", error.what());
    return 1;
  }
}
