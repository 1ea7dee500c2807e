// Specialization constants and prepared modules.

#include <vulkan/vulkan.h>

#include <thread>

#include "bake/shaders.h"
#include "support/vulkan.h"

namespace spvfold::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// SIZE and the workgroup's width are two constants with one SpecId.
Words Tile() {
  return Compute(R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 0) const uint SIZE = 1;
    layout(constant_id = 1) const bool NEGATE = false;
    layout(push_constant) uniform Push { float gain; } pc;
    shared float tile[SIZE * 2];)",
                 R"(
    tile[2 * i] = float(i) * pc.gain;
    barrier();
    d[i] = NEGATE ? -tile[2 * (SIZE - 1 - i)] : tile[2 * (SIZE - 1 - i)];)");
}

TEST(SpecConstants, WorkgroupSizeAndArrayLengthFollow) {
  const Words baked = Bake(Tile(), R"("SIZE": 3, "NEGATE": true, "pc.gain": 2)");
  EXPECT_THAT(Disassemble(baked), Not(HasSubstr("Spec")));
  EXPECT_THAT(Floats(RunCompute(baked, {.buffers = {{0, Words(4)}}}).buffers[0]),
              ElementsAre(-4, -2, 0, 0));
}

TEST(SpecConstants, ASizeBelowOneIsRefused) {
  EXPECT_THAT(Refusal(Fold(Tile(), WithValues(R"("SIZE": 0)"))), HasSubstr("would be 0"));
  const Words module = Compute("layout(constant_id = 0) const int N = 0; shared float s[N + 2];",
                               "s[i] = d[0]; barrier(); d[i] = s[0];");
  EXPECT_THAT(Refusal(Fold(module, WithValues(R"("N": -3)"))),
              AllOf(HasSubstr("the length of an array would be -1"), HasSubstr("depends on `N`")));
}

TEST(SpecConstants, AnEmptyArrayThatOnlyDeadCodeUsesIsHarmless) {
  const Words module = Compute("layout(constant_id = 0) const int N = 1;",
                               "if (N > 0) { float a[N]; a[i] = d[0]; d[i] = a[0]; }");
  EXPECT_THAT(Disassemble(Bake(module, R"("N": 0)")), Not(HasSubstr("OpTypeArray")));
}

TEST(SpecConstants, CooperativeMatrixAndLocalSizeIdFollow) {
  const Words module = Assemble(R"(
    OpCapability Shader
    OpCapability CooperativeMatrixNV
    OpExtension "SPV_NV_cooperative_matrix"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionModeId %main LocalSizeId %rows %one %one
    OpName %rows "rows"
    OpDecorate %half SpecId 7
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %subgroup = OpConstant %uint 3
    %half = OpSpecConstant %uint 4
    %rows = OpSpecConstantOp %uint IAdd %half %half
    %matrix = OpTypeCooperativeMatrixNV %float %subgroup %rows %rows
    %pointer = OpTypePointer Private %matrix
    %kept = OpVariable %pointer Private
    %main = OpFunction %void None %fn
    %entry = OpLabel
    %value = OpLoad %matrix %kept Volatile
    OpReturn
    OpFunctionEnd)");
  EXPECT_THAT(Disassemble(Bake(module, R"("7": 8)")),
              AllOf(HasSubstr("%rows = OpConstant %uint 16"), HasSubstr("LocalSizeId %rows"),
                    HasSubstr("%uint_3 %rows %rows")));
}

Specialization From(const VkSpecializationInfo& info) {
  return {info.mapEntryCount, info.pMapEntries, info.dataSize, info.pData};
}

TEST(Prepared, TakesVulkansEntriesAsTheyAre) {
  static_assert(sizeof(VkSpecializationMapEntry) == sizeof(SpecializationEntry));
  const unsigned char data[] = {9, 1, 0, 0, 0, 5, 0, 0, 0};
  const VkSpecializationMapEntry entries[] = {{1, 1, 4}, {77, 0, 1}, {0, 5, 4}};
  const PreparedModule prepared(Tile());
  EXPECT_EQ(prepared.Fold({}, From({3, entries, sizeof data, data})).words,
            Bake(Tile(), R"("SIZE": 5, "NEGATE": true)"));
  EXPECT_EQ(prepared.Fold(WithValues(R"("SIZE": 2)"), From({3, entries, sizeof data, data})).words,
            Bake(Tile(), R"("SIZE": 2, "NEGATE": true)"));
}

TEST(Prepared, RefusesBadEntries) {
  const PreparedModule prepared(Tile());
  const uint32_t data[2] = {};
  const auto refusal = [&](SpecializationEntry entry) {
    return Refusal(prepared.Fold({}, {1, &entry, sizeof data, data}));
  };
  EXPECT_THAT(refusal({0, 6, 4}), HasSubstr("SpecId 0 reaches past the 8 bytes"));
  EXPECT_THAT(refusal({0, 4, SIZE_MAX}), HasSubstr("reaches past"));
  EXPECT_THAT(refusal({1, 0, 1}), HasSubstr("has 1 bytes, but type bool takes 4"));
  EXPECT_THAT(Refusal(prepared.Fold({}, {1, nullptr, 0, nullptr})), HasSubstr("null"));
}

TEST(Prepared, ABadModuleFailsEveryVariant) {
  Words words = Tile();
  words.pop_back();
  const PreparedModule prepared(words);
  EXPECT_THAT(std::string(prepared.error()), HasSubstr("truncated"));
  EXPECT_THAT(Refusal(prepared.Fold()), HasSubstr("truncated"));
}

TEST(Prepared, NeverPassesAModuleThroughUnbaked) {
  Words words = Tile();
  words.insert(words.begin() + 5, 1U << 16 | 0xfff0);
  EXPECT_EQ(PreparedModule(words).Fold().words, words);
  EXPECT_THAT(Refusal(PreparedModule(words).Fold({.freeze_spec_constants = true})),
              HasSubstr("cannot bake values into a module with unknown opcode"));
}

TEST(Prepared, ThreadsMakeVariantsAtOnce) {
  const auto options = [](size_t size) {
    return Options{.values = {{"SIZE", std::to_string(size + 1)}, {"pc.gain", "2"}},
                   .report = ReportFormat::kJson};
  };
  // The words that it was made from are gone by the time it is used.
  const PreparedModule prepared(Tile());
  std::vector<Result> results(8);
  {
    std::vector<std::jthread> threads(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      threads[i] = std::jthread([&, i] { results[i] = prepared.Fold(options(i)); });
    }
  }
  const Words words = Tile();
  for (size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i].words, Bake(words, options(i)));
    EXPECT_EQ(results[i].report, Fold(words, options(i)).report);
  }
}

}  // namespace
}  // namespace spvfold::test
