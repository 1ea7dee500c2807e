// What nearly folded, and why it did not.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "report/source_map.h"
#include "rules/settings.h"

namespace spvfold::report {

// Stands for all the instructions of one source line that stayed for the same reason.
struct Remark {
  std::string file;      // May be empty.
  uint32_t line = 0;     // 0 where the module does not say.
  std::string variable;  // That the instructions compute. May be empty.
  std::vector<SourceLine> inlined_at;
  std::string reason;  // A fixed word, for programs.
  std::string message;
  std::vector<std::string> names;         // What to bake.
  std::vector<std::string> rules;         // Those that were held back.
  std::vector<std::string> instructions;  // Their opcodes, each once.
  uint32_t count = 0;                     // Instructions of the input.
  double saving = 0;                      // Machine instructions that baking the names would save.
};

// What baking each name would save, the most first. Names that are needed together share a saving.
std::vector<std::pair<std::string, double>> RankNames(std::span<const Remark> remarks);

// Takes the module as it was written, with the log of its folding. `permissive`, if not null, is
// the same input folded without `precise`, `invariant` and exact mode. The remarks about the
// names that save most come first, and otherwise they are sorted by file and line.
std::vector<Remark> FindRemarks(const ir::Module& module, std::span<const rules::Event> log,
                                bool exact, const ir::Module* permissive);

}  // namespace spvfold::report
