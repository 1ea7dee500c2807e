// A seeded run of the fuzzer's target and mutator, for builds without libFuzzer.
#include <gtest/gtest.h>

#include "differential/generator.h"
#include "differential/mutate.h"
#include "spvfold/spvfold.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace spvfold::test {
namespace {

TEST(Fuzz, MutatedModulesAreFoldedOrRefused) {
  constexpr uint32_t kShaders = 10;
  constexpr uint32_t kMutants = 100;
  uint32_t folded = 0;
  for (uint32_t shader = 0; shader < kShaders; ++shader) {
    const Words original = CompileGlsl(GenerateShader({shader}));
    for (uint32_t i = 0; i < kMutants; ++i) {
      Words words = original;
      MutateModule(words, 1 + shader * kMutants + i);
      LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(words.data()), words.size() * 4);
      folded += Fold(words).ok;
    }
  }
  EXPECT_GT(folded, kShaders * kMutants / 10);
  EXPECT_LT(folded, kShaders * kMutants);
}

}  // namespace
}  // namespace spvfold::test
