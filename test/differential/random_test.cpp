// Generated shaders before and after folding. SPVFOLD_LONG=N in the environment runs N times as
// many.
#include <gmock/gmock.h>

#include <bit>
#include <cstdlib>
#include <random>

#include "differential/check.h"
#include "differential/pipelines.h"
#include "support/checked_fold.h"
#include "support/vulkan.h"
#include "verify/verify.h"

namespace spvfold::test {
namespace {

uint64_t Scaled(uint64_t count) {
  const char* const factor = std::getenv("SPVFOLD_LONG");
  return factor ? count * std::stoull(factor) : count;
}

void CheckAll(uint64_t count, const CheckPlan& plan, ShaderRecipe (*recipe_for)(uint64_t)) {
  uint64_t compared = 0;
  for (uint64_t seed = 0; seed < count; ++seed) {
    const ShaderRecipe recipe = recipe_for(seed);
    const std::string source = GenerateShader(recipe);
    const CheckResult result = CheckShader(source, recipe, plan);
    ASSERT_EQ(result.failure, "") << "seed " << seed << ":\n" << source;
    compared += result.compared;
  }
  EXPECT_GT(compared, count * 3 / 2);
}

TEST(RandomShaders, FromGlslang) { CheckAll(Scaled(100), {}, RecipeFor); }

TEST(RandomShaders, FromSpirvOpt) { CheckAll(Scaled(18), {.optimized_input = true}, RecipeFor); }

TEST(RandomShaders, Mutated) {
  CheckAll(Scaled(6), {.optimized_input = true, .mutants = 40}, RecipeFor);
}

TEST(RandomShaders, WithBufferReferences) {
  CheckAll(Scaled(20), {}, [](uint64_t seed) {
    return ShaderRecipe{seed + 4000, Stage::kCompute, seed % 2 == 0, /*references=*/true};
  });
}

TEST(RandomShaders, OfEveryStageWithPreshadersAndBakedSwitches) {
  CheckAll(Scaled(84), {}, AnyRecipeFor);
}

TEST(CameraRay, ReadsBothLanesOfItsCoordinate) {
  FoldVerified(CompileGlsl(R"(#version 450
    layout(location = 0) in vec3 uv;
    layout(location = 1) in vec3 right;
    layout(location = 2) in vec3 up;
    layout(location = 0) out vec3 ray;
    void main() {
      vec2 p = uv.xy - 0.5;
      p.x *= uv.z;
      ray = p.x * right + p.y * normalize(up);
    })",
                           Stage::kFragment));
}

// In each, tidying finds the module's newest node needless, after others have gained operands.
TEST(RandomShaders, ThatEndInANeedlessNode) {
  for (const uint64_t seed : {236, 700, 902}) {
    const ShaderRecipe recipe = AnyRecipeFor(seed);
    EXPECT_EQ(CheckShader(GenerateShader(recipe), recipe, {}).failure, "") << "seed " << seed;
  }
}

TEST(RandomShaders, OfOnlyFloats) { CheckAll(Scaled(400), {}, FloatRecipeFor); }

TEST(RandomPipelines, OfOnlyFloats) {
  for (uint64_t seed = 0; seed < Scaled(60); ++seed)
    ASSERT_EQ(CheckFloatPipeline(seed), "") << "seed " << seed;
}

TEST(RandomPipelines, ComputeTheSameOnceLinked) {
  int64_t saved = 0;
  for (uint64_t seed = 0; seed < Scaled(40); ++seed)
    ASSERT_EQ(CheckPipeline(seed, false, &saved), "") << "seed " << seed;
  EXPECT_GT(saved, 40 * 100);
}

TEST(RandomPipelines, DrawTheSameOnceLinked) {
  for (uint64_t seed = 0; seed < Scaled(12); ++seed)
    ASSERT_EQ(CheckPipeline(seed, true), "") << "seed " << seed;
}

TEST(RandomShaders, ComputeOnVulkan) {
  CheckAll(Scaled(6), {.on_vulkan = true}, [](uint64_t seed) {
    return ShaderRecipe{seed + 1000, Stage::kCompute, true};
  });
}

TEST(RandomShaders, FragmentOnVulkan) {
  CheckAll(Scaled(6), {.on_vulkan = true}, [](uint64_t seed) {
    return ShaderRecipe{seed + 2000, Stage::kFragment, true};
  });
}

// A shader that stores what the device computed for the first workgroup.
std::string Storing(const JobResult& result) {
  std::string text = R"(#version 450
    layout(binding = 1) buffer Words { int words[]; };
    layout(binding = 2) buffer Reals { float reals[]; };
    void main() { if (gl_WorkGroupID.x != 0u) return;)";
  for (size_t i = 0; i < kGeneratedWords; ++i) {
    const std::string index = "[" + std::to_string(i) + "] = ";
    text += "words" + index + "int(" + std::to_string(result.buffers[1][i]) + "u);\n";
    if (i < 8)
      text += "reals" + index + std::to_string(std::bit_cast<float>(result.buffers[2][i])) + ";\n";
  }
  return text + "}";
}

// The verifier is the oracle for most shaders, so a real driver is the oracle for the verifier.
TEST(RandomShaders, TheVerifierAgreesWithVulkan) {
  for (uint64_t seed = 0; seed < Scaled(8); ++seed) {
    std::string source = GenerateShader({seed + 3000, Stage::kCompute, true});
    source.insert(source.find("void main() {") + 13, "if (gl_WorkGroupID.x != 0u) return;");
    source.replace(source.find("layout(constant_id = 3)"), 23, "");
    // With a range of one value, the verifier's inputs are known.
    const auto value = static_cast<uint32_t>(std::mt19937(seed)() >> (1 + seed % 2 * 27));
    const Words module = CompileGlsl(source);
    const Words filled(kGeneratedWords, value);
    const JobResult result = RunCompute(module, {{{0, filled}, {1, filled}, {2, filled}}, {value}});
    const verify::Report report = verify::Compare(
        CompileGlsl(Storing(result)), module, {.invocations = 16, .int_range = {{value, value}}});
    ASSERT_EQ(report.verdict, verify::Verdict::kSame) << verify::Describe(report) << source;
  }
}

}  // namespace
}  // namespace spvfold::test
