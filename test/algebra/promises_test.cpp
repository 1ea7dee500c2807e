// The promises of numerical care, on generated expressions. The verifier draws inputs at their
// edges, runs them fused and unfused, and here excuses nothing.

#include <gtest/gtest.h>

#include "differential/expressions.h"
#include "differential/float_shaders.h"
#include "spvfold/spvfold.h"
#include "support/spirv.h"
#include "verify/verify.h"

namespace spvfold::test {
namespace {

constexpr uint64_t kSeeds = 40;

// Scalar expressions of the inputs p and q and the uniforms u and eye.
class Writer {
 public:
  explicit Writer(uint64_t seed) : dice_(seed) {}

  // Each letter of the pattern that follows a $ is replaced.
  std::string Any(std::initializer_list<const char*> patterns, int depth = 2) {
    const std::string constant = dice_.Pick({"0.7", "0.1", "5.0", "(16.0 / 255.0)", "1.0", "0.3"});
    const std::string lane = dice_.Pick({".x", ".y", ".z"});
    std::string same;
    std::string text;
    for (const char* at = dice_.Pick(patterns); *at != 0; ++at) {
      const char letter = *at == '$' ? *++at : '\0';
      if (letter == 'S' && same.empty()) same = Part('E', depth);
      text += letter == 0     ? std::string(1, *at)
              : letter == 'C' ? constant
              : letter == 'L' ? lane
              : letter == 'S' ? same
                              : Part(letter, depth);
    }
    return "(" + text + ")";
  }

 private:
  std::string Part(char letter, int depth) {
    switch (letter) {
      case 'K':
        return dice_.Pick({"3.0", "0.3", "1.7", "(255.0 / 219.0)", "12.9898", "0.1"});
      case 'U':  // Positive and near 1, whatever the uniform is.
        return Any({"1.5 + sin(u$L)"});
      case 'N':  // Never negative, and often 0.
        if (depth <= 0)
          return Any({"max(p$L, $C) - $C", "$C - min(q$L, $C)", "clamp(p$L, $C, 9.0) - $C"});
        return Any({"$N * $K", "$N / $K", "$N * $U", "$N + $N", "max($N, 0.0)", "$K * $N * $K"},
                   depth - 1);
      case 'D':  // Small, though its operands are large.
        if (depth <= 0) return Any({"p$L - eye$L", "p$L - q$L", "u$L - eye$L", "eye$L - p$L"});
        return Any({"$D * $K", "$D * $U", "$D + $D", "$D * $K + $K",
                    "dot(p.xyz - eye.xyz, vec3($K, $U, $K))"},
                   depth - 1);
      default:
        if (depth <= 0) return Any({"p$L", "q$L", "u$L"});
        return Any({"$E * $K * $K", "($E + $K) * $K", "$E * $K + $E * $K", "$E / $K + 1.0",
                    "$E * u$L * $K", "($E + $K) + $K", "$E * $E", "dot(p.xy + 1.0, vec2($K, $K))"},
                   depth - 1);
    }
  }

  Dice dice_;
};

void ExpectKept(std::initializer_list<const char*> patterns, verify::Options options) {
  options.allowance = verify::Allowance::kNone;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    const std::string statement = "o = float" + writer.Any(patterns) + ";";
    const Words input = CompileGlsl(R"(#version 450
      layout(binding = 0) uniform U { vec4 u, eye; };
      layout(location = 0) in vec4 p;
      layout(location = 1) in vec4 q;
      layout(location = 0) out float o;
      void main() {)" + statement + "}",
                                    Stage::kFragment);
    for (const bool preshader : {false, true}) {
      const Result result = Fold(input, {.preshader = {.enabled = preshader}});
      options.preshader = result.preshader;
      const verify::Report report = verify::Compare(input, result.words, options);
      EXPECT_EQ(report.verdict, verify::Verdict::kSame)
          << statement << (preshader ? " with a preshader\n" : "\n") << Describe(report);
    }
  }
}

TEST(Promises, BitsThatGetMagnifiedStay) {
  ExpectKept({"fract($E)", "floor($E * 1e6)", "mod($E + p.w, 0.37)", "int($E * 1e6)",
              "floatBitsToUint($E) & 255u", "$S == floor($S)", "fract(sin($E) * 43758.5)"},
             verify::Options::Exact());
}

TEST(Promises, SignsAndZerosStay) {
  ExpectKept({"$N < 0.0", "$N > 0.0", "sqrt($N) > 0.0", "pow(max($N, 0.0), 0.4) > 0.0",
              "1.0 / ($N + 1e-8) > 0.0", "sign((p$L - $C) * $K)"},
             {});
}

TEST(Promises, ADifferenceIsOneValue) {
  ExpectKept({"$D", "(p$L - ((p$L + $U) - $U)) + ($U - (($U + q$L) - q$L))"},
             {.absolute_tolerance = 1e-2, .float_range = verify::Range<double>{1e6, 1e6 + 4}});
}

TEST(Promises, NoInfinityIsNew) {
  ExpectKept(
      {"pow(max(u$L, 0.0), abs(p.x) * $K + abs(q.y) * $K + $K)", "pow(max(u$L, 0.0) * $N, $U)",
       "exp(-abs(p$L) * $U - $K)", "mix(1e9 * $U, q$L, clamp(p$L * 1e30, 0.0, 1.0))",
       "mix(q$L, 1e9 * $U, clamp(u$L * 1e30, 0.0, 1.0))"},
      {.relative_tolerance = 1e-3});
}

TEST(Promises, TestsForNaNAndInfinityStay) {
  ExpectKept({"$S - $S == 0.0", "$S * 0.0 == 0.0", "$S * 0.0 != 0.0", "$S != $S", "isnan($S - $S)",
              "isnan($S) || isinf($S)", "abs($S) < 1.0 / 0.0"},
             verify::Options::Exact());
}

// The position of a depth pass, and of a colour pass whose other outputs share its parts.
class Position : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  static Result Folded(uint64_t seed, uint64_t other_uses) {
    const auto [preshader, linked] = GetParam();
    const FloatShaders shaders = GenerateFloatShaders(seed, other_uses);
    const Words vertex = CompileGlsl(shaders.vertex, Stage::kVertex);
    const Options options{.preshader = {.enabled = preshader}};
    if (!linked || other_uses == 0) return Fold(vertex, options);
    const PreparedModule stages[] = {
        PreparedModule(vertex), PreparedModule(CompileGlsl(shaders.fragment, Stage::kFragment))};
    return Link(stages, options).stages.at(0);
  }
};

// How the position departs from that of the depth pass as it was written, on fixed inputs.
auto Departure(uint64_t seed, const Result& folded) {
  static const Words nothing = CompileGlsl("#version 450\nvoid main() {}", Stage::kFragment);
  const Words written = CompileGlsl(GenerateFloatShaders(seed, 0).vertex, Stage::kVertex);
  verify::Options options = verify::Options::Exact();
  options.invocations = 256;
  options.preshader = folded.preshader;
  const verify::StagePair stages[] = {{written, folded.words, options}, {nothing, nothing, {}}};
  const verify::Report report = verify::ComparePipelines(stages)[0];
  const verify::OutputReport& position = report.outputs.at(0);
  EXPECT_EQ(position.name, "gl_Position");
  return std::tuple(report.faulty_trials, position.max_ulp, position.max_absolute,
                    position.max_relative);
}

TEST_P(Position, DependsOnItsOwnExpressionAlone) {
  int rewritten = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const auto depth = Departure(seed, Folded(seed, 0));
    EXPECT_EQ(depth, Departure(seed, Folded(seed, 1 + seed % 3))) << "seed " << seed;
    rewritten += std::get<0>(depth) != 0 ? 1 : 0;
  }
  EXPECT_GT(rewritten, 3);
}

INSTANTIATE_TEST_SUITE_P(Promises, Position, testing::Combine(testing::Bool(), testing::Bool()));

}  // namespace
}  // namespace spvfold::test
