#include <gmock/gmock.h>

#include "support/spirv.h"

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

}  // namespace
}  // namespace spvfold::test
