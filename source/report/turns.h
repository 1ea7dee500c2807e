// How often each loop of the input runs, as far as folding has found out. With it, a loop counts
// alike before and after, also where only folding shows its length, or hides it.
#pragma once

#include <map>
#include <span>

#include "ir/module.h"
#include "rules/settings.h"

namespace spvfold::report {

class Turns {
 public:
  Turns() = default;
  Turns(const ir::Module& folded, std::span<const rules::Event> log);

  // Of a loop of the same input, in a module that was only inlined and promoted.
  double Of(const ir::Module& module, ir::Id loop) const;

 private:
  // Of all the copies of a loop.
  struct Seen {
    double turns = 0;
    uint32_t copies = 0;
    bool unknown = false;  // Some copy counts once.
  };

  std::map<ir::Id, Seen> seen_;  // By node of the input.
};

}  // namespace spvfold::report
