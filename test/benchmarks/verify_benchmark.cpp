// The verifier on its vector kernels against the reference path, and those kernels against Eigen.
#include <benchmark/benchmark.h>

#include <bit>
#include <vector>

#include "benchmarks/verify_eigen.h"
#include "support/spirv.h"
#include "verify/batch_kernels.h"
#include "verify/verify.h"

namespace spvfold::verify {
namespace {

constexpr const char* kLitFragment = R"(#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;
struct Light { vec3 position; vec3 color; };
layout(binding = 0) uniform Scene { mat4 view; Light lights[4]; float roughness; };
layout(binding = 1) uniform sampler2D albedo;
float Specular(vec3 n, vec3 h) {
  float a = roughness * roughness + 0.05;
  float d = pow(max(dot(n, h), 0.0), 2.0) * (a - 1.0) + 1.0;
  return a / (3.14159 * d * d + 0.001);
}
void main() {
  vec3 p = (view * vec4(position, 1.0)).xyz;
  vec3 n = normalize(mat3(view) * normal);
  vec3 base = texture(albedo, uv).rgb;
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 4; ++i) {
    vec3 l = lights[i].position - p;
    float falloff = exp(-0.1 * length(l));
    l = normalize(l);
    if (dot(n, l) <= 0.0) continue;
    float fresnel = exp2(-8.0 * clamp(dot(l, n), 0.0, 1.0));
    vec3 reflected = mix(base, vec3(Specular(n, normalize(l - normalize(p)))), fresnel);
    sum += reflected * lights[i].color * dot(n, l) * falloff;
  }
  color = vec4(pow(abs(sum) / (abs(sum) + 1.0) + 0.001, vec3(0.4545)), 1.0);
})";

// The whole of a comparison with the default options, lowering included.
void CompareLitFragment(benchmark::State& state, const char* cpu_path) {
  const test::Words first = test::CompileGlsl(kLitFragment, test::Stage::kFragment);
  const test::Words second = test::SpirvOpt(first);
  const Options options{.cpu_path = cpu_path};
  while (state.KeepRunning()) {
    if (Compare(first, second, options).verdict != Verdict::kSame) state.SkipWithError("no pass");
  }
  state.SetItemsProcessed(state.iterations() * options.invocations);
}
BENCHMARK_CAPTURE(CompareLitFragment, auto, "auto") -> Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(CompareLitFragment, reference, "reference")->Unit(benchmark::kMillisecond);

// Each of the 64 invocations has operands of its own, on both sides.
void RunRows(benchmark::State& state, const Term (&rows)[4][4]) {
  const BatchKernels& kernels = FindBatchKernels("auto");
  if (!kernels.sum_of_products) return state.SkipWithError("this CPU has no vector target");
  std::vector<Register> file(24);
  for (Register& operand : file)
    std::fill_n(operand.lanes, kWaveLanes, std::bit_cast<uint32_t>(0.5f));
  while (state.KeepRunning()) {
    for (int row = 0; row < 4; ++row) {
      benchmark::DoNotOptimize(
          kernels.sum_of_products(file.data(), {rows[row], 4}, file[20 + row]));
    }
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * kWaveLanes);
}

void RunEigen(benchmark::State& state, void (*product)(const float*, const float*, float*, int)) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2")) return state.SkipWithError("Eigen is built for AVX2");
#endif
  alignas(64) float data[24 * kWaveLanes];
  std::fill(std::begin(data), std::end(data), 0.5f);
  while (state.KeepRunning()) {
    product(data, data + 16 * kWaveLanes, data + 20 * kWaveLanes, kWaveLanes);
    benchmark::ClobberMemory();
  }
  state.SetItemsProcessed(state.iterations() * kWaveLanes);
}

// The matrix is in registers 0 to 15, by columns, and the vector in 16 to 19.
constexpr Term kMatrixTimesVector[4][4] = {{{0, 16}, {4, 17}, {8, 18}, {12, 19}},
                                           {{1, 16}, {5, 17}, {9, 18}, {13, 19}},
                                           {{2, 16}, {6, 17}, {10, 18}, {14, 19}},
                                           {{3, 16}, {7, 17}, {11, 18}, {15, 19}}};
// The quaternions are in registers 0 to 3 and 4 to 7, as x, y, z, w.
constexpr Term kQuaternionProduct[4][4] = {{{3, 4}, {0, 7}, {1, 6}, {2, 5, true}},
                                           {{3, 5}, {1, 7}, {2, 4}, {0, 6, true}},
                                           {{3, 6}, {2, 7}, {0, 5}, {1, 4, true}},
                                           {{3, 7}, {0, 4, true}, {1, 5, true}, {2, 6, true}}};

BENCHMARK_CAPTURE(RunRows, mat4_times_vec4, kMatrixTimesVector);
BENCHMARK_CAPTURE(RunEigen, mat4_times_vec4, EigenMatrixTimesVector);
BENCHMARK_CAPTURE(RunRows, quaternion_product, kQuaternionProduct);
BENCHMARK_CAPTURE(RunEigen, quaternion_product, EigenQuaternionProduct);

}  // namespace
}  // namespace spvfold::verify

BENCHMARK_MAIN();
