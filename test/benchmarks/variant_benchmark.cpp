// A variant from a prepared module against spirv-opt's passes, both in process, on one thread and
// without validation. Every specialization constant is frozen at its default.
//
//   variant_benchmark [--benchmark_...] MODULE.spv...

#include <benchmark/benchmark.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <spirv-tools/optimizer.hpp>
#include <vector>

#include "driver/measure.h"
#include "spvfold/spvfold.h"

namespace spvfold {
namespace {

using Words = std::vector<uint32_t>;

struct Shader {
  Words words;
  PreparedModule prepared;
};

Words ReadWords(const char* path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  Words words(error ? 0 : size / sizeof(uint32_t));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()),
            static_cast<std::streamsize>(words.size() * sizeof(uint32_t)));
  return words;
}

Words FromPrepared(const Shader& shader) {
  return shader.prepared.Fold({.freeze_spec_constants = true}).words;
}

Words FromWords(const Shader& shader) {
  return Fold(shader.words, {.freeze_spec_constants = true}).words;
}

// An Optimizer gives up its passes when it runs, so each variant needs a new one.
Words WithSpirvOpt(const Shader& shader) {
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.RegisterPassesFromFlags(
      {"--freeze-spec-const", "--fold-spec-const-op-composite", "-O"});
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words result;
  if (!optimizer.Run(shader.words.data(), shader.words.size(), &result, options)) result.clear();
  return result;
}

// One iteration makes a variant of every module.
void MakeVariants(benchmark::State& state, const std::vector<Shader>* shaders,
                  Words (*make)(const Shader&)) {
  std::vector<Words> variants(shaders->size());
  for ([[maybe_unused]] auto iteration : state) {
    for (size_t i = 0; i < variants.size(); ++i) variants[i] = make((*shaders)[i]);
  }
  report::Measure total;
  for (const Words& variant : variants) {
    if (variant.empty()) return state.SkipWithError("a module was refused");
    const report::Measure measure = driver::MeasureModule(variant);
    total.instructions += measure.instructions;
    total.scalar_operations += measure.scalar_operations;
  }
  state.SetLabel(std::to_string(total.instructions) + " instructions, " +
                 std::to_string(total.scalar_operations) + " scalar operations");
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(variants.size()));
}

int Run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) {
    std::fputs("usage: variant_benchmark [--benchmark_...] MODULE.spv...\n", stderr);
    return 2;
  }
  std::vector<Shader> shaders;
  for (int i = 1; i < argc; ++i) {
    const Words words = ReadWords(argv[i]);
    shaders.push_back({words, PreparedModule(words)});
    if (const std::string error(shaders.back().prepared.error()); !error.empty()) {
      std::fprintf(stderr, "%s: %s\n", argv[i], error.c_str());
      return 1;
    }
  }
  for (const auto& [name, make] :
       {std::pair("Prepared", &FromPrepared), std::pair("Unprepared", &FromWords),
        std::pair("SpirvOpt", &WithSpirvOpt)}) {
    benchmark::RegisterBenchmark(name, MakeVariants, &shaders, make)->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace
}  // namespace spvfold

int main(int argc, char** argv) { return spvfold::Run(argc, argv); }
