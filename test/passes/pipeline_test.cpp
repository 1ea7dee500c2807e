#include <gmock/gmock.h>

#include <fstream>

#include "ir/printer.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

using namespace driver;

// No pass mends this fault, so each seems to have made it.
void BreakTypes(Ir& ir) { ir.module.set_operand(ir.Find(Op::OpIAdd), 1, ir["c"]); }

TEST(Recipe, TheCheckerFollowsEveryPass) {
  for (const Pass* pass : {&kExpand, &kWalk, &kSweep, &kLegalize, &kAlgebra, &kHoist, &kTidy}) {
    Ir ir("%sum = OpIAdd %uint %a %b\nOpReturnValue %sum");
    ir.After({&kExpand});
    BreakTypes(ir);
    EXPECT_THAT(ir.After({pass}),
                testing::StartsWith("after " + std::string(pass->name) + ", types do not agree"));
  }
}

TEST(Recipe, TheCheckerHoldsAPassToAFormThatCanBeWritten) {
  Ir ir(kReturnFromTwoLoops);
  ir.After({&kExpand, &kLegalize});
  BreakInsteadOfReturning(ir);
  const Pass idle{kHoist.index, "idle", [](Program&, driver::Stage&, ir::Changes) {},
                  kHoist.watches};
  EXPECT_THAT(ir.After({&idle}),
              testing::StartsWith("after idle, an exit leaves several constructs"));
}

std::vector<std::string> CodeBlocks(const std::string& page, const std::string& language) {
  std::ifstream in(SPVFOLD_DOCS_DIR "/" + page);
  std::vector<std::string> blocks;
  for (std::string line; std::getline(in, line);) {
    if (line != "```" + language) continue;
    blocks.emplace_back();
    while (std::getline(in, line) && line != "```") blocks.back() += line + "\n";
  }
  return blocks;
}

TEST(Recipe, PrintsWhatTheArchitecturePageShows) {
  const std::vector<std::string> printed = CodeBlocks("architecture.md", "ir");
  ASSERT_EQ(printed.size(), 2);
  Ir ir(CompileGlsl(CodeBlocks("architecture.md", "glsl").at(0), test::Stage::kFragment));
  EXPECT_EQ(ir::Print(ir.module), printed[0]);
  ir.After({&kExpand, &kSweep});
  EXPECT_EQ(ir::Print(ir.module), printed[1]);
}

}  // namespace
}  // namespace spvfold::test
