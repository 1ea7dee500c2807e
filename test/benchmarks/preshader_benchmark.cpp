// One call of the preshader of examples/preshader: compiled from its header, and as a saved module.
#include <benchmark/benchmark.h>

#include "spvfold/spvfold.h"
#include "support/spirv.h"
#include "wave.vert.pre.h"

namespace spvfold::test {
namespace {

void Compiled(benchmark::State& state) {
  std::vector<float> scene(wave_vert_pre_SOURCE0_SIZE / 4, 0.7F);
  std::byte result[wave_vert_pre_SIZE];
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(scene.data());
    wave_vert_pre_run(scene.data(), result);
    benchmark::DoNotOptimize(result);
  }
}
BENCHMARK(Compiled);

void Saved(benchmark::State& state) {
  const Preshader preshader(ReadModule(SPVFOLD_SAVED));
  const std::vector<float> scene(wave_vert_pre_SOURCE0_SIZE / 4, 0.7F);
  const std::span<const std::byte> sources[] = {std::as_bytes(std::span(scene))};
  std::byte result[wave_vert_pre_SIZE];
  for ([[maybe_unused]] auto iteration : state) {
    if (!preshader.Run(sources, result)) return state.SkipWithError("the preshader does not run");
  }
}
BENCHMARK(Saved);

}  // namespace
}  // namespace spvfold::test

BENCHMARK_MAIN();
