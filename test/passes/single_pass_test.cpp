// What each pass does by itself, on printed IR.

#include <gtest/gtest.h>

#include "passes/selects.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

using namespace driver;

// `if (c) { then } else { otherwise } rest`.
std::string If(const std::string& then, const std::string& otherwise, const std::string& rest,
               const std::string& control = "None") {
  return "OpSelectionMerge %merge " + control + "\nOpBranchConditional %c %then %else\n" +
         "%then = OpLabel\n" + then + "\nOpBranch %merge\n%else = OpLabel\n" + otherwise +
         "\nOpBranch %merge\n%merge = OpLabel\n" + rest;
}

// `f` returns what a function with this body gives for %x = %a and %y = %b.
Words Calling(const std::string& body) {
  return Exported("%call = OpFunctionCall %uint %g %a %b %c\nOpReturnValue %call", "", R"(
    %g = OpFunction %uint None %signature
    %x = OpFunctionParameter %uint
    %y = OpFunctionParameter %uint
    %p = OpFunctionParameter %bool
    %start = OpLabel
    )" + body + "\nOpFunctionEnd");
}

// Squares %b, once for each %i below the bound.
std::string Squaring(const std::string& bound) {
  return R"(
    OpBranch %loop
    %loop = OpLabel
    %i = OpPhi %uint %u0 %entry %next %body
    %x = OpPhi %uint %b %entry %y %body
    %more = OpULessThan %bool %i )" +
         bound + R"(
    OpLoopMerge %end %body None
    OpBranchConditional %more %body %end
    %body = OpLabel
    %y = OpIMul %uint %x %x
    %next = OpIAdd %uint %i %u1
    OpBranch %loop
    %end = OpLabel
    OpReturnValue %x)";
}

TEST(Globals, FoldOnlyExpressionsThatNoSpecializationCanChange) {
  Ir ir(Exported("%sum = OpIAdd %uint %fixed %open\nOpReturnValue %sum", R"(
    %spec = OpSpecConstant %uint 2
    %fixed = OpSpecConstantOp %uint IMul %u2 %u3
    %open = OpSpecConstantOp %uint IMul %spec %u3)"));
  EXPECT_EQ(ir.After({&kWalk}), "\n  %sum: u32 = IAdd %open 6\n  ReturnValue %sum\n");
}

TEST(Globals, HaveOneNodeForEqualConstants) {
  Ir ir(Exported("OpReturnValue %a", R"(
    %pair = OpTypeVector %uint 2
    %again = OpConstant %uint 1
    %zeros = OpConstantComposite %pair %u0 %u0
    %null = OpConstantNull %pair)"));
  EXPECT_EQ(ir.module.canonical(ir["again"]), ir["u1"]);
  EXPECT_EQ(ir.module.canonical(ir["null"]), ir.module.canonical(ir["zeros"]));
}

TEST(Globals, AreNotLocalMemoryIfExported) {
  Ir ir(Exported("OpReturnValue %a", R"(
    %private = OpTypePointer Private %uint
    %hidden = OpVariable %private Private
    %named = OpVariable %private Private)",
                 "", "OpDecorate %named LinkageAttributes \"named\" Export"));
  EXPECT_TRUE(ir.module[ir["hidden"]].has(ir::Node::kLocalMemory));
  EXPECT_FALSE(ir.module[ir["named"]].has(ir::Node::kLocalMemory));
}

TEST(Walk, PromotesAVariableAndLeavesItsStoresToTheSweep) {
  Ir ir("%v = OpVariable %local Function\n" +
        If("OpStore %v %a", "OpStore %v %b", "%x = OpLoad %uint %v\nOpReturnValue %x"));
  EXPECT_EQ(ir.After({&kWalk}), R"(
  %v: *u32 = Variable
  if %c until L1
    Store %v %a
    exit L1 edge 0
  else
    Store %v %b
    exit L1 edge 1
  %1: u32 = Phi %a %b
  ReturnValue %1
)");
}

TEST(Walk, UnrollsOnlyWhenItExpandsAndAConstantEndsTheLoop) {
  EXPECT_EQ(Ir(Squaring("%u2")).After({&kExpand}), R"(
  %y: u32 = IMul %b %b
  %1: u32 = IMul %y %y
  ReturnValue %1
)");
  EXPECT_TRUE(Ir(Squaring("%u2")).After({&kWalk}).starts_with("\n  loop until"));
  EXPECT_TRUE(Ir(Squaring("%a")).After({&kExpand}).starts_with("\n  loop until"));
}

constexpr const char* kEarlyReturn = R"(
    OpSelectionMerge %rest None
    OpBranchConditional %p %early %rest
    %early = OpLabel
    OpReturnValue %x
    %rest = OpLabel
    OpStore %shared %x
    OpReturnValue %y)";

TEST(Walk, InlinesAnEarlyReturnAsAScope) {
  EXPECT_EQ(Ir(Calling(kEarlyReturn)).After({&kExpand}), R"(
  scope until L1
    if %c until L2
      exit L1 edge 0
    else
      exit L2 edge 0
    Store %shared %a
    exit L1 edge 1
  %1: u32 = Phi %a %b
  ReturnValue %1
)");
}

TEST(Legalize, MovesWhatFollowsAnEarlyExitIntoTheOtherArm) {
  EXPECT_EQ(Ir(Calling(kEarlyReturn)).After({&kExpand, &kLegalize}), R"(
  if %c until L1
    exit L1 edge 0
  else
    Store %shared %a
    exit L1 edge 1
  %1: u32 = Phi %a %b
  %2: u32 = CopyObject %1
  ReturnValue %2
)");
}

TEST(Legalize, CrossesASwitchWithAFlagAndCarriesValuesInVariables) {
  Ir ir(Calling(R"(
    OpSelectionMerge %end None
    OpSwitch %x %rest 3 %early
    %early = OpLabel
    OpReturnValue %y
    %rest = OpLabel
    %leak = OpNot %uint %y
    OpBranch %end
    %end = OpLabel
    OpReturnValue %leak)"));
  EXPECT_EQ(ir.After({&kExpand, &kLegalize}), R"(
  %1: *bool = Variable
  %2: *u32 = Variable
  %3: *u32 = Variable
  Store %1 false
  scope until L1
    switch %a until L2
    case 3
      Store %2 %b
      Store %1 true
      exit L2 edge 0
    case default
      %leak: u32 = Not %b
      Store %3 %leak
      exit L2 edge 1
    %4: bool = Load %1
    if %4 until L3
      exit L1 edge 0
    else
      exit L3 edge 0
    %5: u32 = Load %3
    Store %2 %5
    exit L1 edge 1
  %6: u32 = Load %2
  ReturnValue %6
)");
}

TEST(Sweep, RemovesValuesPhisConstructsAndVariablesThatNoEffectNeeds) {
  Ir ir("%v = OpVariable %local Function\n" +
        If("%x = OpNot %uint %a\nOpStore %v %x", "",
           "%y = OpPhi %uint %x %then %b %else\nOpReturnValue %a"));
  EXPECT_EQ(ir.After({&kSweep}), "\n  ReturnValue %a\n");
}

TEST(Sweep, KeepsAnEffectWithTheConstructAroundIt) {
  Ir ir(If("%x = OpNot %uint %a\nOpStore %shared %x", "%y = OpNot %uint %b",
           "%z = OpPhi %uint %x %then %y %else\nOpReturnValue %a"));
  EXPECT_EQ(ir.After({&kSweep}), R"(
  if %c until L1
    %x: u32 = Not %a
    Store %shared %x
    exit L1 edge 0
  else
    exit L1 edge 1
  ReturnValue %a
)");
}

TEST(Sweep, RemovesAFunctionThatNothingCalls) {
  Ir ir(Exported("OpReturnValue %a", "%action = OpTypeFunction %void",
                 "%g = OpFunction %void None %action\n%start = OpLabel\nOpReturn\nOpFunctionEnd"));
  EXPECT_EQ(ir.After({&kSweep}), "\n  ReturnValue %a\n");
}

// Both arms store `a op b`.
std::string Repeating(const std::string& op) {
  return If("%x = " + op + " %uint %a %b\nOpStore %shared %x",
            "%y = " + op + " %uint %a %b\nOpStore %shared %y", "OpReturnValue %a");
}

TEST(Hoist, ComputesARepeatOnceAndLeavesACopy) {
  EXPECT_EQ(Ir(Repeating("OpIMul")).After({&kWalk, &kLegalize, &kHoist}), R"(
  %x: u32 = IMul %a %b
  if %c until L1
    Store %shared %x
    exit L1 edge 0
  else
    %1: u32 = CopyObject %x
    Store %shared %1
    exit L1 edge 1
  ReturnValue %a
)");
}

TEST(Hoist, LeavesADivisionThatMayBeByZero) {
  Ir ir(Repeating("OpUDiv"));
  const std::string before = ir.After({&kWalk, &kLegalize});
  EXPECT_EQ(ir.After({&kHoist}), before);
}

TEST(Tidy, RemovesCopiesAndAppliesTheRulesAfterAChange) {
  Ir ir(R"(
    %x = OpIAdd %uint %a %b
    %y = OpIMul %uint %x %b
    OpReturnValue %y)");
  ir.After({&kWalk, &kLegalize});
  ir::Editor(ir.module).Replace(ir.Find(Op::OpIAdd), ir["u1"]);
  EXPECT_EQ(ir.After({&kTidy}), "\n  ReturnValue %b\n");
}

constexpr const char* kReturnsPhi = "%z = OpPhi %uint %x %then %b %else\nOpReturnValue %z";

TEST(Tidy, TurnsASmallBranchIntoASelect) {
  EXPECT_EQ(Ir(If("%x = OpNot %uint %a", "", kReturnsPhi)).After({&kWalk, &kLegalize, &kTidy}), R"(
  %x: u32 = Not %a
  %1: u32 = Select %c %x %b
  ReturnValue %1
)");
}

TEST(Selects, DeclineWhatIsUnsafeCostlyOrMarked) {
  const auto selects = [](const std::string& then, const char* control = "None") {
    Ir ir(If(then, "", kReturnsPhi, control));
    return passes::CanSelect(ir::Editor(ir.module), ir.Find(Op::If));
  };
  EXPECT_TRUE(selects("%x = OpNot %uint %a"));
  EXPECT_FALSE(selects("%x = OpNot %uint %a", "DontFlatten"));
  EXPECT_FALSE(selects("%x = OpNot %uint %a\nOpStore %shared %x"));
  EXPECT_FALSE(selects("%x = OpUDiv %uint %a %b"));
  EXPECT_FALSE(selects("%x = OpLoad %uint %shared"));
  std::string chain = "%x0 = OpNot %uint %a\n";
  for (int i = 0; i < 10; ++i)
    chain += "%x" + std::to_string(i + 1) + " = OpIMul %uint %a %x" + std::to_string(i) + "\n";
  EXPECT_FALSE(selects(chain + "%x = OpNot %uint %x10"));
}

}  // namespace
}  // namespace spvfold::test
