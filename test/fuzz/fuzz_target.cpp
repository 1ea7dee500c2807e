// libFuzzer's entry points: any bytes may give an error, but never a crash, a hang or a leak.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "bake/variants.h"
#include "differential/mutate.h"
#include "driver/pipelines_file.h"
#include "spvfold/spvfold.h"
#include "verify/verify.h"

namespace {

std::vector<uint32_t> ToWords(const uint8_t* data, size_t size) {
  std::vector<uint32_t> words(size / 4);
  if (!words.empty()) std::memcpy(words.data(), data, words.size() * 4);
  return words;
}

// As a pipelines file, a values file and a variants file.
void ParseText(std::string_view text) {
  std::vector<spvfold::driver::Pipeline> pipelines;
  if (spvfold::driver::ParsePipelinesFile(text, "", {}, pipelines).ok() && pipelines.empty())
    std::abort();
  std::vector<spvfold::NamedValue> values;
  if (!spvfold::ParseValues(text, "", values).ok && !values.empty()) std::abort();
  std::vector<spvfold::bake::Variant> listed;
  spvfold::bake::VariantSet variants;
  if (!spvfold::bake::ParseVariantsFile(text, "", listed).ok() ||
      !variants.SetListed(std::move(listed)).ok())
    return;
  // What the manifest says of a variant is a values file.
  if (!spvfold::ParseValues(variants.Text(0), "", values).ok) std::abort();
}

void LoadRules(std::string_view text) {
  const spvfold::RuleSet rules(text, "");
  if (rules.error().empty() && spvfold::ListRules(rules).size() <= spvfold::ListRules().size())
    std::abort();
}

bool IsRules(const uint8_t* data, size_t size) {
  return size > 4 && std::memcmp(data, "rule ", 5) == 0;
}

// Linking needs two stages, so the module meets itself in another role.
void LinkWithNeighbours(const std::vector<uint32_t>& words) {
  std::vector<uint32_t> other = words;
  for (size_t at = 5; at + 1 < other.size() && other[at] >> 16 != 0; at += other[at] >> 16) {
    if ((other[at] & 0xFFFF) == 15)
      other[at + 1] = other[at + 1] == 4 ? 0 : 4;  // OpEntryPoint: Fragment or Vertex.
  }
  const spvfold::PreparedModule stages[] = {spvfold::PreparedModule(words),
                                            spvfold::PreparedModule(other)};
  spvfold::Link(stages);
}

}  // namespace

extern "C" __attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t* data, size_t size,
                                                         size_t max_size);

extern "C" __attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t* data,
                                                                                 size_t size,
                                                                                 size_t max_size,
                                                                                 unsigned seed) {
  if (seed % 8 == 0 || size < 24 || data[0] == '[' || data[0] == '{' || IsRules(data, size))
    return LLVMFuzzerMutate(data, size, max_size);
  std::vector<uint32_t> words = ToWords(data, size);
  spvfold::test::MutateModule(words, seed);
  size = std::min(words.size() * 4, max_size);
  std::memcpy(data, words.data(), size);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (IsRules(data, size)) {
    LoadRules({reinterpret_cast<const char*>(data), size});
    return 0;
  }
  // No module starts with a bracket.
  if (size != 0 && (data[0] == '[' || data[0] == '{')) {
    ParseText({reinterpret_cast<const char*>(data), size});
    return 0;
  }
  const std::vector<uint32_t> words = ToWords(data, size);
  // Nothing reads the generator's number, so its bits choose what to do.
  const uint32_t choice = words.size() > 2 ? words[2] + static_cast<uint32_t>(words.size()) : 0;
  const auto mode = choice % 2 == 0 ? spvfold::FloatMode::kModule : spvfold::FloatMode::kExact;
  const auto report = choice % 7 == 0 ? spvfold::ReportFormat::kJson : spvfold::ReportFormat::kNone;
  const spvfold::Result result = spvfold::Fold(
      words, {.float_mode = mode,
              .freeze_spec_constants = choice % 5 == 0,
              .report = report,
              .preshader = {.enabled = choice % 3 == 0,
                            .binding = spvfold::DescriptorBinding{0, choice % 9 == 0 ? 240U : 0U},
                            .into = static_cast<spvfold::PreshaderTarget>(choice / 3 % 3)},
              .effort = choice % 11 < 2 ? spvfold::Effort::kQuick : spvfold::Effort::kFull});
  const spvfold::Preshader preshader(result.preshader.empty() ? words : result.preshader);
  const std::vector<std::byte> block(1024, std::byte{2});
  std::vector<std::byte> computed(1024);
  std::ignore = preshader.Run(
      std::vector<std::span<const std::byte>>(preshader.sources().size(), block), computed);
  if (choice % 13 == 0) LinkWithNeighbours(words);
  if (result.ok == result.words.empty() || (!result.ok && result.diagnostics.empty())) std::abort();
  if (choice % 16 < 2) {
    spvfold::verify::Compare(words, result.ok ? result.words : words,
                             {.invocations = 4, .step_budget = 2000});
  }
  return 0;
}
