// Each test breaks valid IR in one way, and expects the checker to name that fault.

#include "ir/checker.h"

#include <gtest/gtest.h>

#include "support/ir.h"

namespace spvfold::test {
namespace {

using ir::Dialect;
using ir::Id;

constexpr const char* kNotDominated = "an operand does not dominate its use";

class Diamond : public testing::Test, public Ir {
 protected:
  Diamond() : Ir(kDiamond) {}

  Id Named(std::string_view name) const { return (*this)[name]; }
  void SetBody(std::initializer_list<Id> nodes) {
    module[function().body].nodes = module.AddRange(nodes);
  }
};

TEST_F(Diamond, IsWritable) { EXPECT_EQ(Check(Dialect::kWritable), ""); }

TEST_F(Diamond, ValueOfAnArmUsedAfterIt) {
  module.set_operand(Find(Op::OpReturnValue), 0, Named("product"));
  const std::string fault = ir::Check(module, Dialect::kScoped);
  EXPECT_TRUE(fault.starts_with(std::string(kNotDominated) + "\nfunction %f(")) << fault;
  EXPECT_TRUE(fault.ends_with("  ReturnValue %product  <--\n")) << fault;
}

TEST_F(Diamond, PhiOperandFromTheOtherArm) {
  module.set_operand(Named("result"), 1, Named("product"));
  EXPECT_EQ(Check(), kNotDominated);
}

TEST_F(Diamond, PhiWithoutAnOperandForAnEdge) {
  module[Named("result")].id_count = 1;
  EXPECT_EQ(Check(), kNotDominated);
}

TEST_F(Diamond, ValueThatUsesItself) {
  module.set_operand(Named("sum"), 0, Named("sum"));
  EXPECT_EQ(Check(), kNotDominated);
}

TEST_F(Diamond, ValueThatIsInNoRegion) {
  SetBody({Find(Op::If), Find(Op::OpReturnValue)});
  EXPECT_EQ(Check(), kNotDominated);
}

TEST_F(Diamond, NodeListedTwice) {
  SetBody({Named("sum"), Named("sum"), Find(Op::If), Find(Op::OpReturnValue)});
  EXPECT_EQ(Check(), "a node stands in two places");
}

TEST_F(Diamond, NodeAfterATerminator) {
  const Id late = module.Add(Op::OpNot, Named("uint"), {Named("a")});
  SetBody({Named("sum"), Find(Op::If), Find(Op::OpReturnValue), late});
  EXPECT_EQ(Check(), "a node cannot be reached");
}

TEST_F(Diamond, RegionWithoutAnEnd) {
  SetBody({Named("sum"), Find(Op::If)});
  EXPECT_EQ(Check(), "a region does not end in an exit or a terminator");
}

TEST_F(Diamond, PhiAmongTheNodes) {
  module[Named("sum")].op = Op::OpPhi;
  EXPECT_EQ(Check(), "a phi belongs to no label");
}

TEST_F(Diamond, PhiOfAnotherType) {
  module.set_operand(Named("result"), 0, Named("c"));
  EXPECT_EQ(Check(), "a phi's types differ");
}

TEST_F(Diamond, ConditionThatIsNoBoolean) {
  module.set_operand(Find(Op::If), 0, Named("a"));
  EXPECT_EQ(Check(), "types do not agree");
}

TEST_F(Diamond, EdgeTakenTwice) {
  module.set_literal(Find(Op::Exit), 1, 1);
  EXPECT_EQ(Check(), "a label's edges are not each taken once");
}

TEST_F(Diamond, EdgeNeverTaken) {
  ++module[module.construct(Find(Op::If)).merge].edges;
  EXPECT_EQ(Check(), "a label's edges are not each taken once");
}

TEST_F(Diamond, ExitToAForeignLabel) {
  module.set_literal(Find(Op::Exit), 0, module.AddLabel().index);
  EXPECT_EQ(Check(), "an exit names no label around it");
}

class Loops : public testing::Test, public Ir {
 protected:
  // The inner loop's exits, in program order.
  enum InnerExit { kBreak, kStay, kContinue, kBackEdge };

  Loops() : Ir(kNestedLoops) {}

  // Moves an exit, the last of its label's, to a new edge of another label.
  void Redirect(InnerExit which, ir::LabelId label) {
    const Id exit = Find(Op::Exit, which);
    --module[module.exit(exit).label].edges;
    module.set_literal(exit, 0, label.index);
    module.set_literal(exit, 1, module[label].edges++);
  }

  const ir::Construct outer_ = module.construct(Find(Op::Loop));
  const ir::Construct inner_ = module.construct(Find(Op::Loop, 1));
};

TEST_F(Loops, AreWritable) { EXPECT_EQ(Check(Dialect::kWritable), ""); }

TEST_F(Loops, ExitByAnEdgeThatIsNotThere) {
  module.set_literal(Find(Op::Exit, kBreak), 1, 1);
  EXPECT_EQ(Check(), "an exit takes an edge that its label lacks");
}

TEST_F(Loops, BackEdgeFromInsideABranch) {
  Redirect(kBreak, module[outer_.region(0)].entry);
  EXPECT_EQ(Check(), "only its own regions may exit to this label");
}

TEST_F(Loops, ContinueOfTheOuterLoop) {
  Redirect(kContinue, module[outer_.region(1)].entry);
  EXPECT_EQ(Check(), "a continue leaves an inner loop");
}

TEST(Checker, BreakOfTwoLoopsIsOnlyScoped) {
  Ir ir(kReturnFromTwoLoops);
  BreakInsteadOfReturning(ir);
  EXPECT_EQ(ir.Check(), "");
  EXPECT_EQ(ir.Check(Dialect::kWritable), "an exit leaves several constructs at once");
}

TEST_F(Loops, NoBackEdgeIsOnlyScoped) {
  Redirect(kBackEdge, inner_.merge);
  EXPECT_EQ(Check(), "");
  EXPECT_EQ(Check(Dialect::kWritable), "the continue construct does not end in a plain back edge");
}

TEST(Checker, KnowsTheTypesOfOperands) {
  const std::string body = R"(
    %pair = OpCompositeConstruct %uvec2 %a %b
    %load = OpLoad %uint %shared
    %add = OpIAdd %uint %a %b
    %select = OpSelect %uint %c %a %b
    %extract = OpCompositeExtract %uint %pair 1
    %insert = OpCompositeInsert %uvec2 %a %pair 0
    OpReturnValue %a)";
  Ir ir(Exported(body, "%uvec2 = OpTypeVector %uint 2"));
  for (const char* name : {"load", "add", "select", "extract", "insert"}) {
    ASSERT_EQ(ir.Check(), "");
    const Id type = std::exchange(ir.module[ir[name]].type, ir["bool"]);
    EXPECT_EQ(ir.Check(), "types do not agree") << name;
    ir.module[ir[name]].type = type;
  }
}

TEST(Checker, KeepsFunctionsApart) {
  Ir ir(Exported("OpReturnValue %a", "%nullary = OpTypeFunction %uint", R"(
    %g = OpFunction %uint None %nullary
    %start = OpLabel
    %value = OpNot %uint %u1
    OpReturnValue %value
    OpFunctionEnd)"));
  ASSERT_EQ(ir.Check(), "");
  ir.module.set_operand(ir["value"], 0, ir["a"]);
  EXPECT_EQ(ir.Check(), kNotDominated);
}

}  // namespace
}  // namespace spvfold::test
