#include "algebra/gather_calls.h"

#include <array>

#include "algebra/roles.h"
#include "eval/evaluate.h"

namespace spvfold::algebra {
namespace {

using ir::Id;
using ir::Value;

// Each part is the same function of one float, and is used nowhere else.
bool GathersCalls(const Graph& graph, Value construct) {
  const Value first = construct[0];
  if (first.op() < Op::GlslRound || first.op() > Op::GlslInverseSqrt || IsArithmetic(first.op()) ||
      first.attributes().has(kUntouchable) || construct.size() != construct.shape().rows) {
    return false;
  }
  for (uint32_t i = 0; i < construct.size(); ++i) {
    const Value part = construct[i];
    if (!part.is(first.op()) || part.size() != 1 || part[0].type_id() != part.type_id() ||
        part.attributes() != first.attributes() || graph[part].uses != 1 ||
        graph[part].loop != graph[construct].loop) {
      return false;
    }
  }
  const eval::Operation* operation = eval::FindOperation(first.op());
  return operation != nullptr && operation->lanewise;
}

}  // namespace

bool GatherCalls(Graph& graph, Id construct, std::vector<Id>& made) {
  const Value inst = graph.value(construct);
  rules::Builder& builder = graph.builder();
  if (!inst.is(Op::OpCompositeConstruct) || !GathersCalls(graph, inst) ||
      (AllLanes(inst.shape()) & ~graph[construct].demanded) != 0 ||
      !builder.Enabled(rules::PassRule::kGatherCalls)) {
    return false;
  }
  std::array<Id, kMaxRows> arguments;
  for (uint32_t i = 0; i < inst.size(); ++i) {
    arguments[i] = inst[i][0];
    // Only a node with a role lowers its operands' use counts when it dies.
    graph[inst[i]].role = Role::kLanewise;
  }
  builder.Replacing(inst[0]);
  builder.Note(rules::PassRule::kGatherCalls, inst[0]);
  const Id vector = graph.Insert(construct, Op::OpCompositeConstruct, inst.type_id(),
                                 std::span(arguments).first(inst.size()));
  const Id call = graph.Insert(construct, inst[0].op(), inst.type_id(), {vector});
  graph.Replace(construct, call);
  made = {vector, call};
  return true;
}

}  // namespace spvfold::algebra
