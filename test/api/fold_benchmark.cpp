// usage: fold_benchmark FOLDER [--benchmark_...]
// Times folding beside in-process spirv-opt -O, both unvalidated. An iteration covers every .spv
// file under the folder.
#include <benchmark/benchmark.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "binary/reader.h"
#include "binary/writer.h"
#include "driver/fold.h"
#include "spirv-tools/optimizer.hpp"
#include "spvfold/spvfold.h"

namespace spvfold {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<uint32_t>;

// Null for a module that is refused or left unchanged.
std::unique_ptr<ir::Module> Read(const Words& words) {
  auto module = std::make_unique<ir::Module>();
  const binary::Reading reading = binary::Read(words, binary::Bodies::kRegions, *module);
  return reading.status.ok() && reading.unsupported.empty() ? std::move(module) : nullptr;
}

bool FoldAndWrite(ir::Module& module) {
  const bake::Baking nothing;
  driver::Job job{{std::move(module)}, nothing};
  const bool ok = driver::FoldAlone(job, {}).ok;
  module = std::move(job.snapshot.module);
  return ok;
}

bool SpirvOpt(const Words& words) {
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words out;
  return optimizer.Run(words.data(), words.size(), &out, options);
}

// Every row times the same modules: those that both sides can optimize.
std::vector<Words> LoadModules(const fs::path& folder) {
  std::vector<Words> modules;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, error)) {
    if (entry.path().extension() != ".spv" || !entry.is_regular_file()) continue;
    Words words(entry.file_size() / sizeof(uint32_t));
    std::ifstream(entry.path(), std::ios::binary)
        .read(reinterpret_cast<char*>(words.data()),
              static_cast<std::streamsize>(words.size() * sizeof(uint32_t)));
    const std::unique_ptr<ir::Module> module = Read(words);
    if (module && FoldAndWrite(*module) && SpirvOpt(words)) {
      modules.push_back(std::move(words));
    } else {
      std::cerr << "leaving out " << entry.path() << "\n";
    }
  }
  return modules;
}

std::vector<Words> modules;

template <typename Step>
void TimeEach(benchmark::State& state, const Step& step) {
  int64_t bytes = 0;
  while (state.KeepRunning()) {
    for (const Words& words : modules) {
      benchmark::DoNotOptimize(step(words));
      bytes += static_cast<int64_t>(words.size() * sizeof(uint32_t));
    }
  }
  state.SetBytesProcessed(bytes);
  state.counters["modules"] = static_cast<double>(modules.size());
}

void ReadOnly(benchmark::State& state) { TimeEach(state, Read); }

void FoldAndWriteOnly(benchmark::State& state) {
  TimeEach(state, [&](const Words& words) {
    state.PauseTiming();
    const std::unique_ptr<ir::Module> module = Read(words);
    state.ResumeTiming();
    return FoldAndWrite(*module);
  });
}

// Of the folded module.
void WriteOnly(benchmark::State& state) {
  TimeEach(state, [&](const Words& words) {
    state.PauseTiming();
    const std::unique_ptr<ir::Module> module = Read(words);
    FoldAndWrite(*module);
    state.ResumeTiming();
    return binary::Write(*module).has_value();
  });
}

void ReadFoldWrite(benchmark::State& state) {
  TimeEach(state, [](const Words& words) { return Fold(words).ok; });
}

void SpirvOptPerformance(benchmark::State& state) { TimeEach(state, SpirvOpt); }

BENCHMARK(ReadOnly)->Unit(benchmark::kMillisecond);
BENCHMARK(FoldAndWriteOnly)->Unit(benchmark::kMillisecond);
BENCHMARK(WriteOnly)->Unit(benchmark::kMillisecond);
BENCHMARK(ReadFoldWrite)->Unit(benchmark::kMillisecond);
BENCHMARK(SpirvOptPerformance)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace spvfold

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: fold_benchmark FOLDER [--benchmark_...]\n";
    return 2;
  }
  spvfold::modules = spvfold::LoadModules(argv[1]);
  if (spvfold::modules.empty()) {
    std::cerr << argv[1] << ": no usable .spv files\n";
    return 1;
  }
  benchmark::RunSpecifiedBenchmarks();
}
