// The ways of looking at the IR: the printer, the visitor and side tables.

#include "ir/printer.h"

#include <gtest/gtest.h>

#include "ir/visitor.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

using ir::Id;

TEST(Printer, IndentsArmsAndPutsPhisAfterTheirConstruct) {
  EXPECT_EQ(ir::Print(Ir(kDiamond).module), R"(function %f(%a: u32, %b: u32, %c: bool)
  %sum: u32 = IAdd %a %b
  if %c until L1
    %product: u32 = IMul %sum %a
    exit L1 edge 0
  else
    exit L1 edge 1
  %result: u32 = Phi %product %sum
  ReturnValue %result
)");
}

TEST(Printer, NamesTheLabelsOfLoops) {
  EXPECT_EQ(Ir(kNestedLoops).After(), R"(
  loop until L1
  body at L2
    loop until L3
    body at L4
      %i: u32 = Phi %a %next
      %next: u32 = IAdd %i 1
      if %c until L5
        exit L3 edge 0
      else
        exit L5 edge 0
      exit L6 edge 0
    continuing at L6
      exit L4 edge 1
    %more: bool = ULessThan %i %b
    exit L7 edge 0
  continuing at L7
    if %more until L8
      exit L8 edge 0
    else
      exit L1 edge 0
    exit L2 edge 1
  ReturnValue %a
)");
}

TEST(Printer, ShowsCasesAndFallingThrough) {
  Ir ir(R"(
    OpSelectionMerge %end None
    OpSwitch %a %rest 1 %first 2 %first 3 %rest
    %first = OpLabel
    OpBranch %rest
    %rest = OpLabel
    %x = OpPhi %uint %a %entry %b %first
    OpBranch %end
    %end = OpLabel
    OpReturnValue %x)");
  EXPECT_EQ(ir.After(), R"(
  switch %a until L1
  case 1 2
    exit L2 edge 1
  case 3 default at L2
    %x: u32 = Phi %a %b
    exit L1 edge 0
  ReturnValue %x
)");
}

TEST(Printer, SpellsTypesConstantsLiteralsAndMarks) {
  Ir ir(Exported(R"(
    %table = OpVariable %array_pointer Function
    %v = OpFAdd %vec2 %halves %halves
    %y = OpCompositeExtract %float %v 1
    %n = OpSelect %int %true %minus %undefined
    OpReturnValue %a)",
                 R"(
    %int = OpTypeInt 32 1
    %vec2 = OpTypeVector %float 2
    %array = OpTypeArray %vec2 %u3
    %array_pointer = OpTypePointer Function %array
    %half = OpConstant %float 0.5
    %halves = OpConstantComposite %vec2 %half %half
    %minus = OpConstant %int -7
    %undefined = OpUndef %int)",
                 "", "OpDecorate %v NoContraction\nOpDecorate %y RelaxedPrecision"));
  EXPECT_EQ(ir.After(), R"(
  %table: *f32x2[3] = Variable
  %v: f32x2 = FAdd (0.5, 0.5) (0.5, 0.5) precise feeds-precise
  %y: f32 = CompositeExtract %v #1 relaxed
  %n: i32 = Select true -7 undef
  ReturnValue %a
)");
}

TEST(Visitor, GoesInProgramOrder) {
  Ir ir(kDiamond);
  std::vector<Op> ops;
  ForEachNode(ir.module, ir.function().body, [&](Id id) { ops.push_back(ir.module[id].op); });
  EXPECT_EQ(ops, (std::vector{Op::OpIAdd, Op::If, Op::OpIMul, Op::Exit, Op::Exit, Op::OpPhi,
                              Op::OpReturnValue}));
}

TEST(Visitor, GivesInnerRegionsFirst) {
  Ir ir(kDiamond);
  const ir::Construct branch = ir.module.construct(ir.Find(Op::If));
  std::vector<ir::RegionId> regions;
  ForEachRegion(ir.module, ir.function().body, [&](ir::RegionId id) { regions.push_back(id); });
  EXPECT_EQ(regions, (std::vector{branch.region(0), branch.region(1), ir.function().body}));
}

TEST(Visitor, SkipsAConstructButNotThePhisAfterIt) {
  struct Shallow : ir::Visitor<Shallow> {
    explicit Shallow(const ir::Module& module) : Visitor(module) {}
    void VisitConstruct(Id) {}
    void VisitNode(Id id) { nodes.push_back(id); }
    void VisitPhi(Id id) { phis.push_back(id); }
    std::vector<Id> nodes, phis;
  };
  Ir ir(kDiamond);
  Shallow visitor(ir.module);
  visitor.VisitRegion(ir.function().body);
  EXPECT_EQ(visitor.nodes, (std::vector{ir["sum"], ir.Find(Op::OpReturnValue)}));
  EXPECT_EQ(visitor.phis, std::vector{ir["result"]});
}

TEST(Visitor, SurvivesArenasThatGrow) {
  Ir ir(kDiamond);
  const std::vector<Id> filler(10'000);
  int visited = 0;
  ForEachNode(ir.module, ir.function().body, [&](Id) {
    ++visited;
    ir.module.AddRange(filler);
    for (int i = 0; i < 1000; ++i) ir.module.AddExit({});
  });
  EXPECT_EQ(visited, 7);
}

TEST(SideTable, HasTheDefaultUntilANodeIsGivenAValue) {
  struct Fact {
    int value = -1;
  };
  ir::SideTable<Fact> table(4);
  table[Id{2}].value = 2;
  EXPECT_EQ(table.Get(Id{5000}).value, -1);
  table[Id{5000}].value = 5000;
  for (const uint32_t index : {0, 3, 4999, 5001}) EXPECT_EQ(table.Get(Id{index}).value, -1);
  for (const uint32_t index : {2, 5000}) EXPECT_EQ(table.Get(Id{index}).value, index);
}

TEST(Substitution, TakesOneStep) {
  ir::Substitution map;
  map.Bind(Id{1}, Id{2});
  map.Bind(Id{2}, Id{3});
  EXPECT_EQ(map(Id{1}), Id{2});
  EXPECT_EQ(map(Id{3}), Id{3});
  EXPECT_TRUE(map.IsBound(Id{2}));
  EXPECT_FALSE(map.IsBound(Id{3}));
}

}  // namespace
}  // namespace spvfold::test
