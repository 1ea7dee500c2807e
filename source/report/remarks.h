// What nearly folded, and why it did not.
#pragma once

#include <array>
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

  using Samples = std::array<std::string, 2>;  // Values to try, which may be equal, or empty.
  std::vector<Samples> samples;                // For each name.
  uint32_t loop_merge = 0;  // In the input's words, for a loop that a mark would unroll.
  uint64_t turns = 0;       // Of that loop.
};

// What baking each name would save, the most first. Names that are needed together share a saving.
std::vector<std::pair<std::string, double>> RankNames(std::span<const Remark> remarks);

// Takes the module as it was read and as it was written, with the log of its folding. `permissive`,
// if not null, is the same input folded without `precise`, `invariant` and exact mode. The remarks
// about the names that save most come first, and otherwise they are sorted by file and line.
std::vector<Remark> FindRemarks(const ir::Module& read, const ir::Module& module,
                                std::span<const rules::Event> log, const rules::Settings& settings,
                                const ir::Module* permissive);

}  // namespace spvfold::report
