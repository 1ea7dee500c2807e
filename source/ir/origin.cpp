#include "ir/origin.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/types.h"

namespace spvfold::ir {

Visit VisitOf(const Module& module, Id origin) {
  if (module.input(origin) == origin) return {origin};
  return {{module.literal(origin, 0)}, {module.literal(origin, 1)}, module.literal(origin, 2)};
}

Id AddVisit(Module& module, Visit visit) {
  // Only inlining makes the chain longer.
  if (!visit.call) {
    const Visit earlier = VisitOf(module, visit.inner);
    visit = {earlier.inner, earlier.call, visit.time};
  }
  const Id id = module.Add(Op::OpNop, {}, {}, {visit.inner.index, visit.call.index, visit.time});
  module[id].origin = module.input(visit.inner);
  return id;
}

std::vector<Id> InlinedCalls(const Module& module, Id origin) {
  const Visit visit = VisitOf(module, origin);
  if (!visit.call) return {};
  std::vector<Id> calls = InlinedCalls(module, visit.inner);
  calls.push_back(module.input(visit.call));
  const std::vector<Id> outer = InlinedCalls(module, visit.call);
  calls.insert(calls.end(), outer.begin(), outer.end());
  return calls;
}

std::optional<DebugOp> DebugOpOf(const Module& module, Id id) {
  const Op op = module[id].op;
  if ((op != Op::OpExtInst && op != Op::OpExtInstWithForwardRefsKHR) ||
      module[id].attributes.has(Attributes::kSealed) ||
      std::ranges::count(module.debug.imports, module.operand(id, 0)) == 0) {
    return std::nullopt;
  }
  return static_cast<DebugOp>(module.literal(id, 0));
}

bool IsWeakDescription(const Module& module, Id id) {
  const std::optional<DebugOp> op = DebugOpOf(module, id);
  return op == DebugOp::DebugGlobalVariable || op == DebugOp::DebugFunction;
}

bool HasLiteralNumbers(const Module& module, Id debug_instruction) {
  const Id import = module.operand(debug_instruction, 0);
  if (module[import].op != Op::OpExtInstImport) return false;
  const std::span<const uint32_t> words = module.instruction(module.source(import).offset);
  return grammar::ReadString(words.subspan(2)).starts_with("OpenCL");
}

Id GoneValue(Module& module, Id type) {
  const Id undef = module.type(type).leaves != 0 ? Undef(module, type) : Id{};
  return undef ? undef : Undef(module, IndexType(module));
}

}  // namespace spvfold::ir
