// usage: fold_files RESULTS INPUTS
// For each module in the second folder, writes into the first all that must not depend on the host.
// It uses only the public API, so it also tests a shared library.
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"

namespace spvfold {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<uint32_t>;

void Append(std::ofstream& file, const Words& words) {
  file.write(reinterpret_cast<const char*>(words.data()), std::ssize(words) * 4);
}

// Returns what went wrong, or null.
const char* Process(const fs::path& input, const fs::path& output) {
  Words words(static_cast<size_t>(fs::file_size(input) / 4));
  std::ifstream(input, std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), std::ssize(words) * 4);
  const Result plain = Fold(words);
  if (!plain.ok) return "cannot be folded";
  if (Fold(words, {.cpu_path = "reference"}).words != plain.words) return "depends on the CPU path";

  std::ofstream file(output, std::ios::binary);
  Append(file, plain.words);
  file << Compare(words, plain.words, {.invocations = 16, .step_budget = 20'000}).text;
  const PreparedModule prepared(words);
  for (const Options& options : {Options{.float_mode = FloatMode::kExact},
                                 Options{.freeze_spec_constants = true, .effort = Effort::kQuick},
                                 Options{.report = ReportFormat::kJson, .preshader = {true}}}) {
    const Result result = prepared.Fold(options);
    Append(file, result.words);
    Append(file, result.preshader);
    file << result.report << result.preshader_header;
  }
  spvfold_result* const refused = spvfold_fold(words.data(), 3, nullptr);
  file << spvfold_result_diagnostic(refused, 0, nullptr);
  spvfold_result_destroy(refused);
  return file.flush() ? nullptr : "cannot write its results";
}

int Run(const fs::path& results, const fs::path& inputs) try {
  for (const fs::directory_entry& entry : fs::directory_iterator(inputs)) {
    if (const char* const error = Process(entry.path(), results / entry.path().filename()))
      throw std::runtime_error(entry.path().string() + ": " + error);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

}  // namespace
}  // namespace spvfold

int main(int argc, char** argv) { return argc == 3 ? spvfold::Run(argv[1], argv[2]) : 2; }
