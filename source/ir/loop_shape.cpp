#include "ir/loop_shape.h"

#include "ir/traits.h"
#include "ir/visitor.h"

namespace spvfold::ir {

Id BottomTest(const Module& module, Id loop) {
  const Construct outer = module.construct(loop);
  const Range nodes = module[outer.region(1)].nodes;
  const Id test = nodes.size >= 2 ? module.at(nodes, nodes.size - 2) : Id{};
  if (module[test].op != Op::If || module.literal(test, Construct::kLiterals) != 0) return {};
  const Construct inner = module.construct(test);
  const LabelId a = module.lone_exit(inner.region(0)).label;
  const LabelId b = module.lone_exit(inner.region(1)).label;
  return (a == outer.merge && b == inner.merge) || (b == outer.merge && a == inner.merge) ? test
                                                                                          : Id{};
}

bool HasPlainContinuing(const Module& module, Id loop) {
  const Construct construct = module.construct(loop);
  const LabelId header = module[construct.region(0)].entry;
  bool plain = module.exit(module.last(construct.region(1))).label == header;
  // Counts exits, less the edges of inner labels, the back edge and the bottom test's break.
  int64_t leaving = BottomTest(module, loop) ? -2 : -1;
  ForEachNode(module, construct.region(1), [&](Id id) {
    plain &= !HasTrait(module[id].op, kTerminator);
    leaving += module[id].op == Op::Exit ? 1 : 0;
    if (!IsConstruct(module[id].op)) return;
    const Construct inner = module.construct(id);
    plain &= module[inner.merge].edges != 0;
    leaving -= module[inner.merge].edges;
    for (uint32_t i = 0; i < inner.region_count; ++i) {
      const LabelId entry = module[inner.region(i)].entry;
      leaving -= module[entry].edges - (entry && module.IsEntered(id, i) ? 1 : 0);
    }
  });
  return plain && leaving == 0;
}

}  // namespace spvfold::ir
