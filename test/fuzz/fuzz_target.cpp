// libFuzzer's entry points: any bytes may give an error, but never a crash, a hang or a leak.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "differential/mutate.h"
#include "spvfold/spvfold.h"
#include "verify/verify.h"

namespace {

std::vector<uint32_t> ToWords(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, words.size() * 4);
  return words;
}

}  // namespace

extern "C" __attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t* data, size_t size,
                                                         size_t max_size);

extern "C" __attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t* data,
                                                                                 size_t size,
                                                                                 size_t max_size,
                                                                                 unsigned seed) {
  if (seed % 8 == 0 || size < 24) return LLVMFuzzerMutate(data, size, max_size);
  std::vector<uint32_t> words = ToWords(data, size);
  spvfold::test::MutateModule(words, seed);
  size = std::min(words.size() * 4, max_size);
  std::memcpy(data, words.data(), size);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::vector<uint32_t> words = ToWords(data, size);
  // Nothing reads the generator's number, so its bits choose what to do.
  const uint32_t choice = words.size() > 2 ? words[2] + static_cast<uint32_t>(words.size()) : 0;
  const auto mode = choice % 2 == 0 ? spvfold::FloatMode::kModule : spvfold::FloatMode::kExact;
  const auto report = choice % 7 == 0 ? spvfold::ReportFormat::kJson : spvfold::ReportFormat::kNone;
  const spvfold::Result result = spvfold::Fold(
      words, {.float_mode = mode, .freeze_spec_constants = choice % 5 == 0, .report = report});
  if (result.ok == result.words.empty() || (!result.ok && result.diagnostics.empty())) std::abort();
  if (choice % 16 < 2) {
    spvfold::verify::Compare(words, result.ok ? result.words : words,
                             {.invocations = 4, .step_budget = 2000});
  }
  return 0;
}
