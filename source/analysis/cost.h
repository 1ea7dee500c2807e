// The one cost model: what a scalar machine computes, and how long the module is.
#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "eval/value.h"
#include "grammar/grammar.h"
#include "ir/module.h"

namespace spvfold::analysis {

// The arithmetic that a scalar GPU does for one invocation. Moves, negations, absolute values and
// clamps to [0, 1] are free, and a multiply that feeds an add is one instruction with it.
struct Work {
  // Reciprocals, roots, exponentials, sines and the like run at a quarter of the rate.
  static constexpr int kSlowCycles = 4;

  int instructions = 0;
  int slow = 0;   // How many of them.
  int fused = 0;  // And how many are a multiply with an add.

  constexpr int cycles() const { return instructions + (kSlowCycles - 1) * slow; }
  // For a driver that fuses nothing.
  constexpr int operations() const { return instructions + fused; }
  constexpr Work operator*(int times) const {
    return {instructions * times, slow * times, fused * times};
  }
  constexpr Work operator+(Work other) const {
    return {instructions + other.instructions, slow + other.slow, fused + other.fused};
  }
  constexpr Work& operator+=(Work other) { return *this = *this + other; }
};

// Of one instruction by itself. `first` is the shape of its first operand. Nothing for what is not
// arithmetic, such as a load or a sample.
Work WorkOf(Op op, eval::Shape result, eval::Shape first);
// The same, and it knows which constant operands make the instruction cheaper.
Work WorkOf(const ir::Module& module, ir::Id id);

// The work of each instruction among its neighbours: a multiply that only adds use costs nothing,
// since each add takes it in. An add can take in one. A remainder shares the work of its quotient.
class FusedWork {
 public:
  FusedWork(const ir::Module& module, const ir::Function& function);

  Work Of(ir::Id id) const;
  bool IsFused(ir::Id id) const {
    const auto found = uses_.find(id.index);
    return found != uses_.end() && found->second.fused;
  }

 private:
  struct Uses {
    bool other = false;  // Something that cannot take it in uses it.
    bool fused = false;
  };

  const ir::Module& module_;
  std::unordered_map<uint32_t, Uses> uses_;  // Of products.
  std::set<std::pair<ir::Id, ir::Id>> quotients_;
};

// Counts are doubles, since nested loops may pass any integer. JSON readers keep this one exact.
inline constexpr double kMostRuns = 1e15;

// How often a loop's body runs. Without one, that is what constants say, or else once.
using TurnsOf = std::function<double(ir::Id loop)>;

// Each instruction of one run of each entry point or export, with how often it runs and its machine
// instructions. Both arms of a branch count, as a wave may run both, and so does each call. A
// branch around a little arithmetic counts as the selects that any driver makes of it.
void ForEachRun(const ir::Module& module, const TurnsOf& turns,
                const std::function<void(ir::Id id, double times, int work)>& visit);

// The sum of those.
uint64_t EstimateRun(const ir::Module& module, const TurnsOf& turns = {});

struct Cost {
  // Moves are free on a GPU, but not in the module or in its compiler.
  static constexpr int kInstructionsPerOperation = 2;

  int operations = 0;  // Of the machine, once its driver has dropped products with 0 and 1.
  int instructions = 0;
  int written = 0;  // Operations as the module spells them, which a stricter driver runs.

  constexpr int score() const {
    return kInstructionsPerOperation * (operations + written) + instructions;
  }
  constexpr Cost& operator+=(Cost other) {
    operations += other.operations;
    instructions += other.instructions;
    written += other.written;
    return *this;
  }
};

}  // namespace spvfold::analysis
