// usage: fold_files FOLDER MODULE...
// Writes into FOLDER all that must not depend on the host: each module folded in both float modes,
// and the verifier's report on each result. Every CPU path must give the same.
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "kernels/path.h"
#include "spvfold/spvfold.h"
#include "verify/verify.h"

namespace spvfold {
namespace {

namespace fs = std::filesystem;

std::vector<uint32_t> ReadModule(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  std::vector<uint32_t> words(error ? 0 : size / 4);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 4);
  return words;
}

// Returns what went wrong, or null.
const char* Process(const fs::path& input, FloatMode mode, const std::string& stem) {
  const std::vector<uint32_t> words = ReadModule(input);
  const Result result = Fold(words, {.float_mode = mode});
  if (!result.ok) return "cannot be folded";
  for (const std::string& path : kernels::PathNames()) {
    if (Fold(words, {.float_mode = mode, .cpu_path = path}).words != result.words)
      return "depends on the CPU path";
  }
  verify::Options options =
      mode == FloatMode::kExact ? verify::Options::Exact() : verify::Options();
  options.invocations = 64;
  std::ofstream module(stem + ".spv", std::ios::binary);
  std::ofstream report(stem + ".txt");
  module.write(reinterpret_cast<const char*>(result.words.data()), std::ssize(result.words) * 4);
  report << verify::Describe(verify::Compare(words, result.words, options));
  return module.flush() && report.flush() ? nullptr : "cannot write its results";
}

}  // namespace
}  // namespace spvfold

int main(int argc, char** argv) {
  using spvfold::FloatMode;
  std::printf("CPU paths:");
  for (const std::string& path : spvfold::kernels::PathNames()) std::printf(" %s", path.c_str());
  std::printf("\n");
  for (int i = 2; i < argc; ++i) {
    const std::string stem = std::string(argv[1]) + "/" + std::to_string(i) + "-" +
                             std::filesystem::path(argv[i]).stem().string();
    const char* error = spvfold::Process(argv[i], FloatMode::kModule, stem);
    if (!error) error = spvfold::Process(argv[i], FloatMode::kExact, stem + "-exact");
    if (!error) continue;
    std::fprintf(stderr, "%s: %s\n", argv[i], error);
    return 1;
  }
  return argc > 2 ? 0 : 2;
}
