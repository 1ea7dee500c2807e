// The analyses of a program's structure: calls, memory, loops, strict values and lanes.

#include <gtest/gtest.h>

#include "analysis/calls.h"
#include "analysis/facts.h"
#include "analysis/lanes.h"
#include "analysis/memory.h"
#include "ir/annotations.h"
#include "ir/visitor.h"
#include "support/ir.h"

namespace spvfold::test {
namespace {

using ir::Attributes;
using ir::Id;
using ir::Node;
using Indices = std::vector<uint32_t>;

std::string Function(const std::string& name, std::initializer_list<const char*> callees) {
  std::string text = "%" + name + " = OpFunction %void None %action\n%" + name + "_0 = OpLabel\n";
  int call = 0;
  for (const char* callee : callees)
    text += "%" + name + "_" + std::to_string(++call) + " = OpFunctionCall %void %" + callee + "\n";
  return text + "OpReturn\nOpFunctionEnd\n";
}

Words Calling(const std::string& functions) {
  return Exported("%call = OpFunctionCall %void %g\nOpReturnValue %a",
                  "%action = OpTypeFunction %void", functions);
}

TEST(Calls, OrdersCalleesFirstAndLeavesOutWhatNoRootReaches) {
  Ir ir(Calling(Function("g", {"h", "h"}) + Function("h", {}) + Function("unused", {"h"})));
  const analysis::CallGraph graph(ir.module);
  EXPECT_EQ(graph.order, (Indices{2, 1, 0}));
  EXPECT_EQ(graph.functions[1].callees, (Indices{2, 2}));
  EXPECT_EQ(graph.functions[2].callers, 2);
  EXPECT_TRUE(graph.functions[0].root);
  EXPECT_FALSE(graph.functions[0].entry_point);
  EXPECT_FALSE(graph.functions[1].root);
}

TEST(Calls, ListsRecursiveFunctionsOnce) {
  Ir ir(Calling(Function("g", {"h"}) + Function("h", {"g"})));
  EXPECT_EQ(analysis::CallGraph(ir.module).order, (Indices{2, 1, 0}));
}

TEST(Calls, GivesACalleeTheFloatModesOfEveryEntryPoint) {
  Ir ir(Assemble(R"(
    OpCapability Shader
    OpCapability RoundingModeRTZ
    OpExtension "SPV_KHR_float_controls"
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %plain "plain"
    OpEntryPoint Vertex %rtz "rtz"
    OpExecutionMode %rtz RoundingModeRTZ 32
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    )" + Function("plain", {"both"}) +
                 Function("rtz", {"both"}) + Function("both", {"leaf"}) + Function("leaf", {})));
  const analysis::CallGraph graph(ir.module);
  EXPECT_TRUE(graph.functions[0].entry_point);
  EXPECT_EQ(graph.functions[0].controls.modes.size(), 1);
  EXPECT_EQ(graph.functions[3].controls.modes.size(), 2);
}

TEST(Memory, TellsWhatMayChangeEachVariable) {
  Ir ir(CompileGlsl(R"(#version 450
    layout(push_constant) uniform P { uint x; } pushed;
    layout(binding = 0) uniform U { uint x; } uniforms[2];
    layout(binding = 1) readonly restrict buffer A { uint x; } alone;
    layout(binding = 2) readonly buffer R { uint x; } aliasable;
    layout(binding = 3) buffer H { readonly uint x; uint y; } partly;
    layout(binding = 4) volatile buffer V { uint x; } changing;
    shared uint group;
    uint global;
    void main() {
      uint local = pushed.x + uniforms[1].x + alone.x + aliasable.x + changing.x + group + global;
      partly.y = local + gl_LocalInvocationIndex;
    })"));
  const std::pair<const char*, uint16_t> expected[] = {
      {"pushed", Node::kReadOnly},
      {"uniforms", Node::kReadOnly | Node::kPlainShared},
      {"gl_LocalInvocationIndex", Node::kReadOnly},
      {"alone", Node::kReadOnly | Node::kPlainShared},
      {"aliasable", Node::kNonWritable | Node::kPlainShared},
      {"partly", Node::kPlainShared},
      {"changing", Node::kVolatile},
      {"group", Node::kPlainShared | Node::kUnaliased},
      {"global", Node::kLocalMemory},
      {"local", Node::kLocalMemory},
  };
  for (const auto& [name, flags] : expected)
    EXPECT_EQ(analysis::MemoryFlags(ir.module, ir[name]), flags) << name;
}

TEST(Memory, TellsWhatMayChangeABuffer) {
  Ir ir(CompileGlsl(R"(#version 450
    layout(binding = 0) buffer B { uint word; };
    shared uint group;
    void main() { uint local = 1u; group = 2u; word = 3u; barrier(); })"));
  const auto writes = [&](Op op, int skip = 0) {
    return analysis::WritesSharedMemory(ir.module, ir.Find(op, skip));
  };
  EXPECT_FALSE(writes(Op::OpStore, 0));
  EXPECT_FALSE(writes(Op::OpStore, 1));
  EXPECT_TRUE(writes(Op::OpStore, 2));
  EXPECT_TRUE(writes(Op::OpControlBarrier));
  EXPECT_FALSE(writes(Op::OpReturn));
}

TEST(Loops, KnowWhatTheyHoldAndWhatLeavesThem) {
  Ir ir(kNestedLoops);
  const analysis::LoopNest nest = analysis::Facts(ir.module).nest;
  const uint32_t outer = nest.Of(ir.Find(Op::Loop));
  const uint32_t inner = nest.Of(ir.Find(Op::Loop, 1));
  EXPECT_EQ(nest.Of(ir["a"]), 0);
  EXPECT_EQ(nest.Of(ir["more"]), outer);
  EXPECT_EQ(nest.Of(ir["i"]), inner);
  EXPECT_TRUE(nest.Contains(outer, ir["next"]));
  EXPECT_FALSE(nest.Contains(inner, ir["more"]));
  EXPECT_TRUE(nest.Leaks(inner));
  EXPECT_FALSE(nest.Leaks(outer));
}

// The instruction makes %pointer, which is used after the loop. No variable can hold a pointer.
bool MayGainEdges(const std::string& instruction) {
  const Words module = Exported(R"(
    %start = OpCopyObject %workgroup %shared
    OpBranch %loop
    %loop = OpLabel
    %pointer = )" + instruction +
                                    R"(
    OpLoopMerge %end %loop None
    OpBranchConditional %c %loop %end
    %end = OpLabel
    OpStore %pointer %a
    OpReturnValue %a)",
                                "%finder = OpTypeFunction %workgroup", R"(
    %find = OpFunction %workgroup None %finder
    %begin = OpLabel
    OpUnreachable
    OpFunctionEnd)");
  Ir ir(Assemble("OpCapability VariablePointers\n" + Disassemble(module)));
  return analysis::MayGainEdges(ir.module, ir.function());
}

TEST(Loops, MayGainEdgesOnlyIfAPointerThatLeavesCanBeMadeAgain) {
  EXPECT_TRUE(MayGainEdges("OpAccessChain %workgroup %start"));
  EXPECT_FALSE(MayGainEdges("OpFunctionCall %workgroup %find"));
}

// The opcodes of the arithmetic that has the mark, in program order.
std::vector<Op> Marked(const std::string& source, Attributes::Bit mark) {
  const Ir ir(
      CompileGlsl("#version 450\nlayout(location = 0) in float x;\n" + source, Stage::kVertex));
  std::vector<Op> ops;
  for (const ir::Function& function : ir.module.functions) {
    ForEachNode(ir.module, function.body, [&](Id id) {
      const Op op = ir.module[id].op;
      const bool arithmetic = op >= Op::OpSNegate && op <= Op::OpFUnordGreaterThanEqual;
      if (arithmetic && ir.module[id].attributes.has(mark)) ops.push_back(op);
    });
  }
  return ops;
}

TEST(Strict, FollowsAnInvariantOutputThroughMemoryCallsAndBranches) {
  EXPECT_EQ(Marked(R"(
    layout(location = 0) invariant out float kept;
    layout(location = 1) out float other;
    void halve(float v, out float result) { result = v / 2.0; }
    void main() {
      float t;
      halve(x + 1.0, t);
      if (x < 0.0) kept = t;
      other = t * 3.0;
    })",
                   Attributes::kFeedsInvariant),
            (std::vector{Op::OpFAdd, Op::OpFOrdLessThan, Op::OpFDiv}));
}

TEST(Strict, MarksWhatFeedsPreciseButNotWhatItFeeds) {
  EXPECT_EQ(Marked(R"(
    layout(location = 0) out float y;
    float negate(float v) { return -v; }
    void main() { precise float p = negate(x) * x; y = p - x; })",
                   Attributes::kFeedsPrecise),
            (std::vector{Op::OpFMul, Op::OpFNegate}));
}

TEST(Lanes, AreTracedThroughEachMove) {
  Ir ir(Exported(R"(
    %s = OpConvertUToF %float %a
    %v = OpCompositeConstruct %vec2 %s %s
    %w = OpCompositeConstruct %vec3 %s %v
    %shuffle = OpVectorShuffle %vec3 %v %w 4 0xffffffff 1
    %m = OpCompositeConstruct %mat2x3 %w %shuffle
    %column = OpCompositeExtract %vec3 %m 1
    %element = OpCompositeExtract %float %m 1 2
    %insert = OpCompositeInsert %mat2x3 %s %m 1 0
    %transpose = OpTranspose %mat3x2 %m
    %copy = OpCopyObject %vec2 %v
    OpReturnValue %a)",
                 R"(
    %vec2 = OpTypeVector %float 2
    %vec3 = OpTypeVector %float 3
    %mat2x3 = OpTypeMatrix %vec3 2
    %mat3x2 = OpTypeMatrix %vec2 3)"));
  const std::pair<const char*, const char*> expected[] = {
      {"w", "s0 v0 v1 "},
      {"shuffle", "w2 0 v1 "},
      {"m", "w0 w1 w2 shuffle0 shuffle1 shuffle2 "},
      {"column", "m3 m4 m5 "},
      {"element", "m5 "},
      {"insert", "m0 m1 m2 s0 m4 m5 "},
      {"transpose", "m0 m3 m1 m4 m2 m5 "},
      {"copy", "v0 v1 "},
  };
  for (const auto& [name, sources] : expected) {
    const ir::Value value(ir.module, ir[name]);
    std::string found;
    for (int lane = 0; lane < static_cast<int>(value.shape().lanes()); ++lane) {
      const analysis::OperandLane source = analysis::LaneSource(value, lane);
      found += FindName(ir.module, source.node) + std::to_string(source.index) + " ";
    }
    EXPECT_EQ(found, sources) << name;
  }
}

}  // namespace
}  // namespace spvfold::test
