// Whether shorter arithmetic makes a Vulkan pipeline quicker to create or to run.
//
// Both figures are processor time, which is all that lavapipe uses and which a busy machine
// disturbs least. compile_ms covers creating the pipeline and running one workgroup, because
// lavapipe generates code at the first use. run_ms is one dispatch: a long job, less the short one.
#include <benchmark/benchmark.h>

#include <bit>
#include <cstdlib>
#include <ctime>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

#include "spvfold/spvfold.h"
#include "support/spirv.h"
#include "support/vulkan.h"

namespace spvfold::test {
namespace {

constexpr uint32_t kInvocations = 1 << 16;
constexpr uint32_t kGroupSize = 64;
constexpr uint32_t kInputVectors = 256;
constexpr int kSamples = 15;
constexpr int kDispatches = 100;

constexpr std::string_view kHeader = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec4 a[]; };
layout(binding = 1) writeonly buffer Out { vec4 o[]; };
)";

// The residuals of four edges between poses that carry a sensor at a fixed mounting.
std::string PoseGraph() {
  std::string source = std::string(kHeader) + R"(
struct Pose { vec4 q; vec3 t; };
const Pose kMount = Pose(vec4(0.1825742, 0.3651484, 0.5477226, 0.7302967), vec3(0.1, -0.2, 0.05));

vec4 qmul(vec4 p, vec4 q) {
  return vec4(p.w * q.x + p.x * q.w + p.y * q.z - p.z * q.y,
              p.w * q.y - p.x * q.z + p.y * q.w + p.z * q.x,
              p.w * q.z + p.x * q.y - p.y * q.x + p.z * q.w,
              p.w * q.w - p.x * q.x - p.y * q.y - p.z * q.z);
}
vec4 conj(vec4 q) { return vec4(-q.xyz, q.w); }
vec3 rotate(vec4 q, vec3 v) { return qmul(qmul(q, vec4(v, 0)), conj(q)).xyz; }
Pose load(uint i) { i += gl_LocalInvocationID.x; return Pose(a[2 * i], a[2 * i + 1].xyz); }
Pose between(Pose i, Pose j) { return Pose(qmul(conj(i.q), j.q), rotate(conj(i.q), j.t - i.t)); }
Pose in_sensor_frame(Pose p) {
  return Pose(qmul(qmul(conj(kMount.q), p.q), kMount.q),
              rotate(conj(kMount.q), p.t + rotate(p.q, kMount.t) - kMount.t));
}
vec4 residual(uint edge) {
  Pose estimate = in_sensor_frame(between(load(edge), load(edge + 1))), measured = load(edge + 20);
  vec3 turn = 2.0 * qmul(measured.q, conj(estimate.q)).xyz, shift = estimate.t - measured.t;
  return vec4(turn * turn, dot(shift, shift));
}
void main() {
  vec4 sum = vec4(0);
)";
  for (int edge = 0; edge < 4; ++edge) source += "sum += residual(" + std::to_string(edge) + ");\n";
  return source + "o[gl_GlobalInvocationID.x] = sum; }\n";
}

// Eight video samples, each taken through a chain of linear steps and a tone curve.
std::string ColorGrade() {
  std::string source = std::string(kHeader) + R"(
const mat3 kYccToRgb = mat3(1, 1, 1, 0, -0.187324, 1.8556, 1.5748, -0.468124, 0);
const mat3 kRgbToXyz = mat3(0.41246, 0.21267, 0.01933, 0.35758, 0.71515, 0.11919, 0.18044, 0.07218, 0.9503);
const mat3 kAdapt = mat3(1.01303, 0.0077, -0.00284, 0.00611, 0.99817, 0.00469, -0.01497, -0.00503, 0.92451);
const mat3 kXyzToWide = mat3(1.64102, -0.66366, 0.01172, -0.3248, 1.61533, -0.00828, -0.23642, 0.01676, 0.98839);
const vec3 kLuma = vec3(0.27223, 0.67408, 0.05369);

vec3 saturation(vec3 c, float s) { return mix(vec3(dot(c, kLuma)), c, s); }
vec3 grade(vec3 ycc) {
  vec3 c = kYccToRgb * ((ycc - vec3(16, 128, 128) / 255.0) * (255.0 / vec3(219, 224, 224)));
  c = kXyzToWide * (kAdapt * (kRgbToXyz * (c * 1.5)));
  c = saturation((c * vec3(1.05, 1.0, 0.92) - 0.18) * 1.1 + 0.18, 0.96);
  c = c / (abs(c) + 1.0);
  return inverse(kRgbToXyz) * (inverse(kAdapt) * (inverse(kXyzToWide) * saturation(c, 0.93)));
}
void main() {
  vec3 sum = vec3(0);
)";
  for (int i = 0; i < 8; ++i) {
    source += "sum += abs(grade(a[gl_LocalInvocationID.x + " + std::to_string(i) + "].xyz));\n";
  }
  return source + "o[gl_GlobalInvocationID.x] = vec4(sum, 1); }\n";
}

Words Unoptimized(const Words& module) { return module; }
Words Stock(const Words& module) { return SpirvOpt(module); }
Words Folded(const Words& module) {
  Result result = Fold(module);
  if (!result.ok) throw std::runtime_error(result.diagnostics.front().message);
  return std::move(result.words);
}

Job MakeJob(uint32_t invocations, int dispatches) {
  std::mt19937 random(1);
  Words input(size_t{4} * kInputVectors);
  for (uint32_t& word : input) {
    word = std::bit_cast<uint32_t>(static_cast<float>(random() % 1000) / 1000);
  }
  return {.buffers = {{0, input}, {1, Words(size_t{4} * invocations)}},
          .size = {invocations / kGroupSize, 1, 1},
          .repeats = dispatches};
}

double ProcessorSeconds(const Words& module, const Job& job) {
  const std::clock_t start = std::clock();
  RunCompute(module, job);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void Pipeline(benchmark::State& state, std::string (*source)(), Words (*optimize)(const Words&)) {
  const Words module = optimize(CompileGlsl(source()));
  const Job short_job = MakeJob(kGroupSize, 1);
  const Job long_job = MakeJob(kInvocations, kDispatches);
  for ([[maybe_unused]] auto _ : state) {
    const double compile = ProcessorSeconds(module, short_job);
    const double run = (ProcessorSeconds(module, long_job) - compile) / kDispatches;
    state.SetIterationTime(compile + run);
    state.counters["compile_ms"] = 1e3 * compile;
    state.counters["run_ms"] = 1e3 * run;
  }
  state.counters["words"] = static_cast<double>(module.size());
}

// The class of a registered benchmark has moved between namespaces.
constexpr auto kSample = [](auto* benchmark) {
  benchmark->UseManualTime()->Iterations(1)->Repetitions(kSamples)->Unit(benchmark::kMillisecond);
  benchmark->DisplayAggregatesOnly();
};

BENCHMARK_CAPTURE(Pipeline, pose_graph_unoptimized, PoseGraph, Unoptimized)->Apply(kSample);
BENCHMARK_CAPTURE(Pipeline, pose_graph_spirv_opt, PoseGraph, Stock)->Apply(kSample);
BENCHMARK_CAPTURE(Pipeline, pose_graph_folded, PoseGraph, Folded)->Apply(kSample);
BENCHMARK_CAPTURE(Pipeline, color_grade_unoptimized, ColorGrade, Unoptimized)->Apply(kSample);
BENCHMARK_CAPTURE(Pipeline, color_grade_spirv_opt, ColorGrade, Stock)->Apply(kSample);
BENCHMARK_CAPTURE(Pipeline, color_grade_folded, ColorGrade, Folded)->Apply(kSample);

}  // namespace
}  // namespace spvfold::test

int main(int argc, char** argv) {
  // Every sample must compile afresh, and on one thread.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("LP_NUM_THREADS", "1", 0);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("device", spvfold::test::VulkanDeviceName());
  benchmark::RunSpecifiedBenchmarks();
}
