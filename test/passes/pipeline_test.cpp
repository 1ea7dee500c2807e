#include "passes/pipeline.h"

#include <gtest/gtest.h>

#include <fstream>

#include "ir/printer.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

using namespace passes;

// No pass mends this fault, so each seems to have made it.
void BreakTypes(Ir& ir) { ir.module.set_operand(ir.Find(Op::OpIAdd), 1, ir["c"]); }

TEST(PipelineDeathTest, TheCheckerFollowsEveryPass) {
  for (const Pass* pass :
       {&kDeclare, &kExpand, &kWalk, &kSweep, &kLegalize, &kAlgebra, &kHoist, &kTidy}) {
    Ir ir("%sum = OpIAdd %uint %a %b\nOpReturnValue %sum");
    ir.pipeline().Expand();
    BreakTypes(ir);
    EXPECT_DEATH(ir.After({pass}), "after " + std::string(pass->name) + ", types do not agree");
  }
}

TEST(PipelineDeathTest, TheCheckerHoldsAPassToTheFormThatItPromises) {
  Ir ir(kReturnFromTwoLoops);
  BreakInsteadOfReturning(ir);
  Pass idle{"idle", [](Progress&) {}, ir::Form::kScoped, ir::Form::kScoped};
  ir.After({&idle});
  idle.leaves = ir::Form::kWritable;
  EXPECT_DEATH(ir.After({&idle}), "after idle, an exit leaves several constructs");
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

TEST(Pipeline, PrintsWhatTheArchitecturePageShows) {
  const std::vector<std::string> printed = CodeBlocks("architecture.md", "ir");
  ASSERT_EQ(printed.size(), 2);
  Ir ir(CompileGlsl(CodeBlocks("architecture.md", "glsl").at(0), Stage::kFragment));
  EXPECT_EQ(ir::Print(ir.module), printed[0]);
  ir.After({&kExpand, &kSweep});
  EXPECT_EQ(ir::Print(ir.module), printed[1]);
}

}  // namespace
}  // namespace spvfold::test
