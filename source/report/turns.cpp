#include "report/turns.h"

#include "analysis/loops.h"
#include "ir/visitor.h"

namespace spvfold::report {

Turns::Turns(const ir::Module& folded, std::span<const rules::Event> log) {
  const auto add = [&](ir::Id loop, std::optional<uint64_t> turns) {
    Seen& seen = seen_[folded.input(folded[loop].origin)];
    seen.turns += static_cast<double>(turns.value_or(1));
    seen.unknown |= !turns;
    ++seen.copies;
  };
  for (const rules::Event& event : log) {
    if (event.kind == rules::Event::Kind::kFired && event.turns != 0) add(event.node, event.turns);
  }
  for (const ir::Function& function : folded.functions) {
    if (!function.live) continue;
    ForEachNode(folded, function.body, [&](ir::Id id) {
      if (folded[id].op == Op::Loop) add(id, analysis::TripCount(folded, id));
    });
  }
}

double Turns::Of(const ir::Module& module, ir::Id loop) const {
  const std::optional<uint64_t> own = analysis::TripCount(module, loop);
  const auto found = seen_.find(module.input(module[loop].origin));
  if (found == seen_.end() || (own && !found->second.unknown))
    return static_cast<double>(own.value_or(1));
  return found->second.turns / found->second.copies;
}

}  // namespace spvfold::report
