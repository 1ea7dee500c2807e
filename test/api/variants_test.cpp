// Sets of variants in the C++ and C APIs.

#include <gmock/gmock.h>

#include <thread>

#include "spvfold/spvfold.h"
#include "spvfold/spvfold_c.h"
#include "support/spirv.h"

namespace spvfold::test {
namespace {

// kIdle changes nothing. Baking only constants takes the prepared form, which threads share.
Words Uber() {
  return CompileGlsl(R"(#version 450
    layout(constant_id = 0) const int kScale = 1;
    layout(constant_id = 1) const bool kIdle = false;
    layout(binding = 0) buffer B { int x; };
    void main() { x *= kIdle ? kScale : kScale; })");
}

void OneThreadEach(size_t count, const std::function<void(size_t)>& work) {
  std::vector<std::jthread> threads(count);
  for (size_t i = count; i-- > 0;) threads[i] = std::jthread(work, i);
}

TEST(VariantSets, ThreadsShareEqualResults) {
  const PreparedModule uber(Uber());
  const VariantsResult set =
      FoldVariants({&uber, 1}, {.axes = {{"kScale", "[3, 5, 7]"}, {"kIdle", "[false, true]"}}}, {},
                   OneThreadEach);
  ASSERT_TRUE(set.ok);
  ASSERT_EQ(set.variants.size(), 6);
  ASSERT_EQ(set.results.size(), 3);
  EXPECT_EQ(set.variants[3].values, R"({"kScale":5,"kIdle":true})");
  EXPECT_THAT(set.variants[3].results, testing::ElementsAre(1));
  EXPECT_EQ(set.results[1].words,
            uber.Fold({.values = {{"kScale", "5"}, {"kIdle", "false"}}}).words);
}

TEST(VariantSets, NameTheFirstBadVariantAndKeepToTheLimit) {
  const PreparedModule uber(Uber());
  const VariantsResult bad =
      FoldVariants({&uber, 1}, {.axes = {{"kScale", R"([1, "a", "b"])"}}}, {}, OneThreadEach);
  EXPECT_FALSE(bad.ok);
  EXPECT_THAT(bad.diagnostics.at(0).message, testing::StartsWith(R"(variant 2 {"kScale":"a"}: )"));
  Variants many;
  for (int i = 0; i < 17; ++i) many.axes.push_back({"k" + std::to_string(i), "[0, 1]"});
  EXPECT_THAT(FoldVariants({&uber, 1}, many).diagnostics.at(0).message,
              testing::HasSubstr("the limit is 65536"));
}

TEST(VariantSets, LinkTheirStages) {
  const PreparedModule stages[] = {PreparedModule(CompileGlsl(R"(#version 450
    layout(constant_id = 0) const float kGrey = 1.0;
    layout(location = 0) out float grey;
    void main() { grey = kGrey; })",
                                                              Stage::kVertex)),
                                   PreparedModule(CompileGlsl(R"(#version 450
    layout(location = 0) in float grey;
    layout(location = 0) out float color;
    void main() { color = grey; })",
                                                              Stage::kFragment))};
  const VariantsResult set = FoldVariants(stages, {{{{"kGrey", "0.25"}}, {{"kGrey", "0.75"}}}});
  ASSERT_TRUE(set.ok);
  EXPECT_THAT(set.variants.at(1).results, testing::ElementsAre(0, 2));
  EXPECT_THAT(Disassemble(set.results.at(2).words), testing::HasSubstr("0.75"));
}

constexpr const char* kPipelines = R"({"schema_version": 1, "pipelines": [
  {"name": "a", "stages": ["uber.spv"], "vary": {"kScale": [3, 5]}},
  {"name": "b", "stages": ["uber.spv"], "values": {"kScale": 5}}]})";

TEST(PipelineSets, LoadEachModuleOnceAndShareResults) {
  int loads = 0;
  const ModuleLoader load = [&](const std::string&) {
    ++loads;
    return PreparedModule(Uber());
  };
  const VariantsResult set = FoldPipelines(kPipelines, "p.json", load, {}, OneThreadEach);
  ASSERT_TRUE(set.ok);
  EXPECT_EQ(loads, 1);
  EXPECT_EQ(set.variants.at(2).pipeline, "b");
  EXPECT_EQ(set.variants[2].results, set.variants[1].results);
  EXPECT_THAT(set.results[0].reads, testing::HasSubstr(R"({"name":"x","offset":0})"));
  const VariantsResult none =
      FoldPipelines(kPipelines, "p.json", [](const std::string&) { return std::nullopt; });
  EXPECT_THAT(none.diagnostics.at(0).message,
              testing::StartsWith("p.json: pipeline `a`: uber.spv: "));
}

TEST(PipelineSets, InC) {
  const spvfold_load_module load = [](void*, const char*) {
    const Words words = Uber();
    return spvfold_prepare(words.data(), words.size());
  };
  spvfold_options* const options = spvfold_options_create();
  spvfold_options_set_preshader(options, 256, "p");
  spvfold_options_set_preshader_into_push(options, 128, 16);
  spvfold_variants* const set =
      spvfold_fold_pipelines(kPipelines, nullptr, load, options, nullptr, nullptr);
  EXPECT_EQ(spvfold_variants_error(set), nullptr);
  EXPECT_STREQ(spvfold_variants_pipeline(set, 2), "b");
  const spvfold_result* const result = spvfold_variants_result(set, 2, 0);
  EXPECT_THAT(spvfold_result_reads(result), testing::HasSubstr(R"("binding":0)"));
  EXPECT_THAT(spvfold_result_preshader_header(result), testing::HasSubstr("p_OFFSET 16u"));
  spvfold_variants_destroy(set);
  spvfold_options_destroy(options);
}

TEST(VariantSets, InC) {
  const Words words = Uber();
  spvfold_module* const module = spvfold_prepare(words.data(), words.size());
  spvfold_options* const options = spvfold_options_create();
  spvfold_options_parse_variants(options, R"([{"kScale": 3}, {"kScale": 5}])", nullptr);
  spvfold_options_vary(options, "kIdle", "[false, true]");
  int calls = 0;
  const spvfold_for_each backwards = [](void* user, size_t count, void (*work)(const void*, size_t),
                                        const void* task) {
    for (; count-- > 0; ++*static_cast<int*>(user)) work(task, count);
  };
  spvfold_variants* const set = spvfold_fold_variants(&module, 1, options, backwards, &calls);
  EXPECT_EQ(spvfold_variants_error(set), nullptr);
  EXPECT_EQ(calls, 4);
  EXPECT_STREQ(spvfold_variants_values(set, 2), R"({"kScale":5,"kIdle":false})");
  EXPECT_EQ(spvfold_variants_values(set, 4), nullptr);
  EXPECT_TRUE(spvfold_result_ok(spvfold_variants_result(set, 0, 0)));
  EXPECT_EQ(spvfold_variants_result(set, 0, 0), spvfold_variants_result(set, 1, 0));
  EXPECT_NE(spvfold_variants_result(set, 0, 0), spvfold_variants_result(set, 2, 0));
  spvfold_variants_destroy(set);
  spvfold_options_destroy(options);
  spvfold_module_destroy(module);
}

}  // namespace
}  // namespace spvfold::test
