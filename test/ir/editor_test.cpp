#include "ir/editor.h"

#include <gtest/gtest.h>

#include <array>

#include "support/ir.h"

namespace spvfold::test {
namespace {

using ir::Attributes;
using ir::Id;

TEST(Editor, InsertsRightBesideTheAnchorAtCommit) {
  Ir ir("%sum = OpIAdd %uint %a %b\nOpReturnValue %sum");
  ir::Editor editor(ir.module);
  const auto store = [&](const char* value) {
    return editor.Draft(Op::OpStore, {}, std::array{ir["shared"], ir[value]});
  };
  const std::string before = ir.After();
  editor.InsertBefore(ir["sum"], store("u0"));
  editor.InsertBefore(ir["sum"], store("u1"));
  const Id last = editor.InsertAfter(ir["sum"], store("a"));
  editor.InsertAfter(ir["sum"], store("u2"));
  editor.InsertBefore(last, store("u3"));
  EXPECT_EQ(ir.After(), before);
  for (int commit = 0; commit < 2; ++commit) {
    editor.Commit(ir.function());
    EXPECT_EQ(ir.After(), R"(
  Store %shared 0
  Store %shared 1
  %sum: u32 = IAdd %a %b
  Store %shared 2
  Store %shared 3
  Store %shared %a
  ReturnValue %sum
)");
  }
}

TEST(Editor, MovesANodeOutOfItsRegion) {
  Ir ir(kDiamond);
  ir::Editor editor(ir.module);
  editor.MoveBefore(ir.Find(Op::If), ir["product"]);
  editor.Commit(ir.function());
  editor.SetOperand(ir["product"], 1, ir["b"]);
  const ir::Id sum = ir["sum"];
  editor.Replace(sum, ir["a"]);
  EXPECT_EQ(ir.After(), R"(
  %1: u32 = CopyObject %a
  %product: u32 = IMul %1 %b
  if %c until L1
    exit L1 edge 0
  else
    exit L1 edge 1
  %result: u32 = Phi %product %1
  ReturnValue %result
)");
  EXPECT_EQ(ir.Check(), "");
  for (const ir::Id id : {sum, ir["product"]}) EXPECT_TRUE(ir.module[id].has(ir::Node::kChanged));
}

TEST(Editor, FiltersInOrder) {
  Ir ir("%x = OpNot %uint %a\n%y = OpNot %uint %b\n%z = OpNot %uint %x\nOpReturnValue %z");
  ir::Editor(ir.module).Filter(ir.module[ir.function().body].nodes,
                               [&](Id id) { return id != ir["y"]; });
  EXPECT_EQ(ir.After(), "\n  %x: u32 = Not %a\n  %z: u32 = Not %x\n  ReturnValue %z\n");
}

class Decorations : public testing::Test {
 protected:
  Decorations() {
    ir_.module.knows_feeds = true;
    editor_.BeginFunction(controls_);
  }

  bool DraftHas(Op op, const char* type, unsigned bits) {
    return ir_.module[editor_.Draft(op, ir_[type], std::array{ir_["x"]})].attributes.has(bits);
  }

  Ir ir_{Exported(R"(
    %x = OpConvertUToF %float %a
    %plain = OpFAdd %float %x %x
    %relaxed = OpFSub %float %x %x
    %precise = OpFMul %float %x %x
    %by_two = OpUDiv %uint %a %u2
    %by_zero = OpUDiv %uint %a %u0
    %by_b = OpUDiv %uint %a %b
    %from_input = OpLoad %uint %input
    %from_shared = OpLoad %uint %shared
    OpReturnValue %a)",
                  "%in = OpTypePointer Input %uint\n%input = OpVariable %in Input", "",
                  "OpDecorate %relaxed RelaxedPrecision\nOpDecorate %precise NoContraction")};
  ir::FloatControls controls_;
  ir::Editor editor_{ir_.module};
};

TEST_F(Decorations, RelaxedStaysOnlyIfAllThatIsReplacedHasIt) {
  editor_.Replacing(ir_["relaxed"]);
  EXPECT_TRUE(DraftHas(Op::OpFNegate, "float", Attributes::kRelaxed));
  EXPECT_FALSE(DraftHas(Op::OpIsNan, "bool", Attributes::kRelaxed));
  ASSERT_TRUE(editor_.Absorb(ir_["plain"]));
  EXPECT_FALSE(DraftHas(Op::OpFNegate, "float", Attributes::kRelaxed));
}

TEST_F(Decorations, PreciseSpreadsToArithmeticButNotToMoves) {
  editor_.Replacing(ir_["plain"]);
  EXPECT_FALSE(DraftHas(Op::OpFNegate, "float", Attributes::kNoContraction));
  ASSERT_TRUE(editor_.Absorb(ir_["precise"]));
  EXPECT_TRUE(DraftHas(Op::OpFNegate, "float", Attributes::kNoContraction));
  EXPECT_FALSE(DraftHas(Op::OpCopyObject, "float", Attributes::kNoContraction));
}

TEST_F(Decorations, AbsorbingNeedsThePermission) {
  editor_.Replacing(ir_["plain"], ir::kAllowReassoc);
  EXPECT_TRUE(editor_.Absorb(ir_["relaxed"]));
  EXPECT_FALSE(editor_.Absorb(ir_["precise"]));
  EXPECT_FALSE(DraftHas(Op::OpFNegate, "float", Attributes::kNoContraction));
}

TEST_F(Decorations, ExactModeAndInvarianceWithholdPermissions) {
  const Id plain = ir_["plain"];
  EXPECT_EQ(editor_.PermissionsOf(plain), ir::kFastMath | ir::kNoFlush);
  ir::Editor exact(ir_.module, /*exact=*/true);
  exact.BeginFunction(controls_);
  EXPECT_EQ(exact.PermissionsOf(plain), ir::kNoFlush);
  ir_.module[plain].attributes.bits |= Attributes::kFeedsInvariant;
  EXPECT_EQ(editor_.PermissionsOf(plain), 0);
}

TEST_F(Decorations, APinnedValueIsLeftAlone) {
  const Id plain = ir_["plain"];
  for (const bool pinned : {false, true}) {
    ir_.module[plain].attributes.bits = pinned ? Attributes::kPinned : 0;
    EXPECT_EQ(editor_.MayMerge(plain), !pinned);
    EXPECT_EQ(editor_.MaySpeculate(plain), !pinned);
    EXPECT_EQ(editor_.Absorb(plain), !pinned);
  }
}

TEST_F(Decorations, OnlyWhatCannotFaultIsSpeculated) {
  for (const char* name : {"by_two", "from_input"})
    EXPECT_TRUE(editor_.MaySpeculate(ir_[name])) << name;
  for (const char* name : {"by_zero", "by_b", "from_shared"})
    EXPECT_FALSE(editor_.MaySpeculate(ir_[name])) << name;
}

}  // namespace
}  // namespace spvfold::test
