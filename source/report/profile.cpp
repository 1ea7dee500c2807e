#include "report/profile.h"

#include <algorithm>

#include "analysis/cost.h"
#include "analysis/liveness.h"
#include "ir/traits.h"

namespace spvfold::report {

void MakeProfile(const ir::Module& module, const Turns& turns, Profile& profile) {
  const SourceMap map(module);
  double reads = 0;
  analysis::ForEachRun(
      module, [&](ir::Id loop) { return turns.Of(module, loop); },
      [&](ir::Id id, double times, int work) {
        if (ir::HasTrait(module[id].op, ir::kReadsImage)) reads += times;
        const ir::Id input = module.input(module[id].origin);
        if (work == 0 || !input) return;
        profile.instructions[module.source(input).offset] += times * work;
        const SourceLine place = map.LineOf(module[id].origin);
        if (place.line != 0) profile.lines[{place.file, place.line}] += times * work;
      });
  profile.texture_reads = static_cast<uint64_t>(std::min(reads, analysis::kMostRuns));
  for (const ir::Function& function : module.functions) {
    if (function.live && function.structured)
      profile.registers = std::max(profile.registers, analysis::Liveness(module, function).peak());
  }
}

}  // namespace spvfold::report
