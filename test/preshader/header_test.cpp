// Compiles generated headers under UBSan, and compares what they compute with the evaluator.
#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "differential/generator.h"
#include "preshader/runner.h"
#include "support/checked_fold.h"

namespace spvfold::test {
namespace {

constexpr uint32_t kBlockWords = 64;

// Every source of every preshader is given each block in turn.
void ExpectTheEvaluatorsResults(const std::string& name, const std::vector<Words>& shaders,
                                const std::vector<Words>& blocks, size_t compared_blocks) {
  const std::string stem = SPVFOLD_SCRATCH_DIR "/" + name;
  std::vector<preshader::Program> programs;
  std::ostringstream source, calls;
  for (const Words& shader : shaders) {
    const std::string prefix = "p" + std::to_string(programs.size());
    const Result result =
        Fold(shader, {.freeze_spec_constants = true,
                      .preshader = {.enabled = true, .max_size = 1024, .name = prefix}});
    ASSERT_TRUE(ReadProgram(result.preshader, programs.emplace_back()).ok());
    source << result.preshader_header;
    calls << prefix << "_run(";
    for (size_t i = 0; i < programs.back().sources.size(); ++i) calls << "block + 1, ";
    calls << "result); fwrite(result, 1, " << prefix << "_SIZE, stdout);\n";
  }
  std::ofstream(stem + ".c") << source.str() << "#include <stdio.h>\nint main(void) {\nchar block["
                             << 4 * kBlockWords + 1 << "], result[1024];\n"
                             << "while (fread(block + 1, sizeof block - 1, 1, stdin) == 1) {\n"
                             << calls.str() << "}\nreturn 0;\n}\n";
  {
    std::ofstream file(stem + ".in", std::ios::binary);
    for (const Words& block : blocks)
      file.write(reinterpret_cast<const char*>(block.data()), std::ssize(block) * 4);
  }
  const std::string strict =
      " -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror '" + stem + ".c'";
  const std::string command =
      SPVFOLD_CXX " -x c++ -fsyntax-only" + strict +
      " && " SPVFOLD_CC
      " -std=c99 -ffp-contract=off -fsanitize=undefined,float-cast-overflow "
      "-fsanitize-undefined-trap-on-error" +
      strict + " -lm -o '" + stem + "' && '" + stem + "' < '" + stem + ".in' > '" + stem + ".out'";
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)

  std::ifstream results(stem + ".out", std::ios::binary);
  const std::vector<preshader::Runner> runners(programs.begin(), programs.end());
  size_t compared = 0;
  for (const Words& block : std::span(blocks).first(compared_blocks)) {
    for (const preshader::Program& program : programs) {
      Words got(program.size / 4), wanted(got.size());
      ASSERT_TRUE(results.read(reinterpret_cast<char*>(got.data()), program.size));
      const std::vector sources(program.sources.size(), std::as_bytes(std::span(block)));
      if (runners[&program - programs.data()].Run(
              sources, std::as_writable_bytes(std::span(wanted))) != preshader::Ran::kDone)
        continue;
      for (size_t i = 0; i < got.size(); ++i, ++compared) {
        const auto a = std::bit_cast<float>(got[i]), b = std::bit_cast<float>(wanted[i]);
        ASSERT_TRUE(got[i] == wanted[i] || a == b ||
                    (std::isnormal(b) && std::abs(a - b) <= 1e-5F * std::abs(b)))
            << "preshader " << &program - programs.data() << ", word " << i << ": " << got[i]
            << " for " << wanted[i];
      }
    }
  }
  EXPECT_GT(compared, 500);
}

std::vector<Words> WithWildBlocks(std::vector<Words> blocks) {
  constexpr uint32_t kEdges[] = {0,           1,           31,          32,          33,
                                 0x8000'0000, 0x7FFF'FFFF, ~0U,         0x7F80'0000, 0xFF80'0000,
                                 0x4F00'0000, 0xCF00'0001, 0x4F80'0000, 0xBF80'0000};
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    for (uint32_t& word : blocks.emplace_back(kBlockWords))
      word = random() % 4 == 0 ? random() : kEdges[random() % std::size(kEdges)];
  }
  return blocks;
}

TEST(PreshaderHeader, ComputesEachOperation) {
  std::vector<Words> shaders;
  for (const std::string expression :
       {"sin(x) + cos(y) + tan(x * y)", "asin(x * 0.5) + acos(y * 0.5) + atan(x) + atan(x, y)",
        "sinh(x) + cosh(y) + tanh(x) + asinh(x) + acosh(y + 1) + atanh(x * 0.5)",
        "pow(x, y) + exp(x) + exp2(y) + log(x + 1) + log2(y + 1) + sqrt(x) + inversesqrt(y)",
        "floor(x * 9) + ceil(y * 9) + trunc(x * -9) + roundEven(y * 9) + fract(x * 3) + mod(x * 7, "
        "y)",
        "min(x, y) + max(x, y) * clamp(x, 0.3, 0.6) + abs(x - y) + sign(x - y) + step(x, y) + "
        "smoothstep(0.1, 2, x) + mix(x, y, x.x)",
        "normalize(x) * length(y) + distance(x, y) + dot(x, y) + reflect(x, y).wzyx * 9 + "
        "faceforward(x, y, x)",
        "vec4(cross(x.xyz, y.xyz) + 9, determinant(m))", "m * m * x + y * transpose(m)",
        "inverse(m + mat4(9)) * x + 3",
        "vec4(i / j + i % j + (i << (j & 31)) + (-i >> (j & 31)) + abs(i - j) + sign(i) * min(i, "
        "j))",
        "vec4(uvec4(i) / uvec4(j) + uvec4(i) % uvec4(j) + (uvec4(i) >> j))",
        "vec4(bitCount(i) + findLSB(i) + findMSB(-j) + findMSB(uvec4(j)) + (bitfieldReverse(i) >> "
        "24) + bitfieldExtract(i, j.x, j.y) + bitfieldInsert(i, j, j.z, j.w))",
        "vec4(ivec4(x * 100) + ivec4(uvec4(y * 100))) + ldexp(x, j)",
        "j.x != 0 ? vec4(i / j.x) : x", "i.x < 4 ? list[i.x] * y * y : x * x",
        "vec4(isnan(x)) + vec4(isinf(y)) + vec4(lessThan(x, y)) + float(any(equal(i, j)))"}) {
    shaders.push_back(
        CompileGlsl("#version 450\nlayout(binding = 0) uniform U { ivec4 i, j; vec4 x, y; "
                    "layout(row_major) mat4 m; vec4 list[4]; };"
                    "layout(location = 0) out vec4 o; void main() { o = " +
                        expression + "; }",
                    Stage::kFragment));
  }
  std::mt19937 random(2);
  std::vector<Words> blocks(50, Words(kBlockWords));
  for (Words& block : blocks) {
    for (size_t i = 0; i < block.size(); ++i)
      block[i] = i < 8 ? 1 + random() % 9
                       : std::bit_cast<uint32_t>(static_cast<float>(1 + random() % 64) / 64);
  }
  ExpectTheEvaluatorsResults("operations", shaders, WithWildBlocks(blocks), blocks.size());
}

// What the preshader of a vec4 computes from `x`, compiled as an application might be.
std::array<float, 4> RunCompiled(const std::string& expression, const std::string& x) {
  const Words shader = CompileGlsl(
      "#version 450\nlayout(binding = 0) uniform U { vec4 x; };"
      "layout(location = 0) out vec4 o; void main() { o = " +
          expression + "; }",
      Stage::kFragment);
  const std::string stem = SPVFOLD_SCRATCH_DIR "/compiled";
  std::ofstream(stem + ".c")
      << Fold(shader, {.float_mode = FloatMode::kExact, .preshader = {true}}).preshader_header
      << "#include <stdio.h>\nfloat x[4] = {" << x << "}, o[4];\n"
      << "int main(void) { preshader_run(x, o); return fwrite(o, 1, preshader_SIZE, stdout) != 16; "
         "}\n";
  const std::string command = SPVFOLD_CC " -O2 -march=native -ffp-contract=fast '" + stem +
                              ".c' -lm -o '" + stem + "' && '" + stem + "' > '" + stem + ".out'";
  EXPECT_EQ(std::system(command.c_str()), 0);  // NOLINT(cert-env33-c,concurrency-mt-unsafe)
  std::array<float, 4> result{1, 1, 1, 1};
  std::ifstream(stem + ".out", std::ios::binary).read(reinterpret_cast<char*>(result.data()), 16);
  return result;
}

TEST(PreshaderHeader, RoundsEachProduct) {
  // The square is 1 + 2^-11 + 2^-24.
  EXPECT_EQ(RunCompiled("x * x - x.w", "0x1.001p0f, 0, 0, 0x1.002p0f")[0], 0);
}

TEST(PreshaderHeader, TheSignOfANanIsZero) {
  EXPECT_THAT(RunCompiled("sign(x)", "NAN, -3, 0, 2"), testing::ElementsAre(0, -1, 0, 1));
}

TEST(PreshaderHeader, ComputesWhatGeneratedShadersLeaveToIt) {
  std::vector<Words> shaders;
  for (uint64_t seed = 0; seed < 80; ++seed) {
    Words shader = CompileGlsl(
        GenerateShader(
            {.seed = seed, .stage = Stage::kFragment, .whole_floats = true, .uniforms = true}),
        Stage::kFragment);
    if (Validate(shader).empty()) shaders.push_back(std::move(shader));
  }
  ExpectTheEvaluatorsResults("generated", shaders, WithWildBlocks({}), 50);
}

}  // namespace
}  // namespace spvfold::test
