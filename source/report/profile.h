// Where a module's work is.
#pragma once

#include <map>

#include "report/measure.h"
#include "report/source_map.h"
#include "report/turns.h"

namespace spvfold::report {

struct Profile {
  Measure measure;
  int registers = 0;           // See analysis::Liveness.
  uint64_t texture_reads = 0;  // Of one run.

  // The machine instructions of one run, by file and line, and by the word at which an instruction
  // starts.
  std::map<SourceLine, double> lines;
  std::map<uint32_t, double> instructions;
};

// Fills in all but the measure.
void MakeProfile(const ir::Module& module, const Turns& turns, Profile& profile);

}  // namespace spvfold::report
