#include <gmock/gmock.h>

#include "support/spirv.h"
#include "support/vulkan.h"

namespace spvfold::test {
namespace {

using testing::HasSubstr;

TEST(Support, CompilesOptimizesAndReassembles) {
  const Words words = CompileGlsl(R"(#version 450
    layout(binding = 0) buffer B { int x; };
    void main() { int a = 2; x = a + 3; })");
  EXPECT_THAT(Disassemble(words), HasSubstr("OpIAdd"));
  const std::string optimized = Disassemble(SpirvOpt(words));
  EXPECT_THAT(optimized, HasSubstr("OpConstant %int 5"));
  EXPECT_EQ(Validate(Assemble(optimized), "vulkan1.1"), "");
}

TEST(Support, ReportsBadInput) {
  EXPECT_THROW(CompileGlsl("#version 450\nvoid main() { x; }"), std::runtime_error);
  EXPECT_THROW(Assemble("OpNonsense"), std::runtime_error);
  EXPECT_THAT(Validate(Assemble("OpCapability Shader")), HasSubstr("OpMemoryModel"));
}

TEST(Support, RunsAComputeShader) {
  const Words words = CompileGlsl(R"(#version 450
    layout(binding = 0) uniform U { uint a; };
    layout(binding = 2) buffer B { uint x[]; };
    layout(push_constant) uniform P { uint b; };
    layout(constant_id = 7) const uint c = 0;
    void main() { x[gl_WorkGroupID.x] += a + b + c; })");
  const JobResult result = RunCompute(words, {.buffers = {{0, {10}, true}, {2, {1, 2}}},
                                              .push_constants = {200},
                                              .specialization = {{7, 3000}},
                                              .size = {2, 1, 1}});
  EXPECT_THAT(result.buffers[1], testing::ElementsAre(3211, 3212));
}

TEST(Support, DrawsAFragmentShader) {
  const Words words = CompileGlsl(R"(#version 450
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { if (uv.x > 0.5) discard; color = vec4(uv, 3, 4); })",
                                  Stage::kFragment);
  EXPECT_THAT(RunFragment(words, {.size = {2, 1, 1}}).pixels,
              testing::ElementsAre(0.25, 0.5, 3, 4, 0, 0, 0, 0));
}

}  // namespace
}  // namespace spvfold::test
