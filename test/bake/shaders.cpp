#include "bake/shaders.h"

#include <bit>

namespace spvfold::test {

Words Compute(std::string_view declarations, std::string_view body) {
  return CompileGlsl("#version 450\n" + std::string(declarations) +
                     "\nlayout(binding = 0) buffer Data { float d[]; };\n"
                     "void main() { uint i = gl_GlobalInvocationID.x;\n" +
                     std::string(body) + "\n}\n");
}

Options WithValues(std::string_view members) {
  Options options;
  const Result parsed = ParseValues("{" + std::string(members) + "}", "", options.values);
  EXPECT_TRUE(parsed.ok) << members;
  return options;
}

Words Bake(const Words& module, const Options& options) {
  const Result result = Fold(module, options);
  for (const Diagnostic& diagnostic : result.diagnostics) ADD_FAILURE() << diagnostic.message;
  EXPECT_EQ(Validate(result.words), "");
  return result.words;
}

std::string Refusal(const Result& result) {
  EXPECT_FALSE(result.ok);
  EXPECT_TRUE(result.words.empty());
  std::string messages;
  for (const Diagnostic& diagnostic : result.diagnostics) messages += diagnostic.message + "\n";
  return messages;
}

Words FloatWords(const std::vector<float>& floats) {
  Words words;
  for (const float value : floats) words.push_back(std::bit_cast<uint32_t>(value));
  return words;
}

std::vector<float> Floats(const Words& words) {
  std::vector<float> floats;
  for (const uint32_t word : words) floats.push_back(std::bit_cast<float>(word));
  return floats;
}

}  // namespace spvfold::test
