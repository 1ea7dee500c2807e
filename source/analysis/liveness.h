// How many registers an invocation needs at each place, which decides how many waves hide a load.
#pragma once

#include <vector>

#include "ir/module.h"

namespace spvfold::analysis {

// The arms of a branch count one after the other, as a wave runs them. What all invocations share,
// such as a constant or a uniform that has been loaded, takes no register.
class Liveness {
 public:
  Liveness(const ir::Module& module, const ir::Function& function);

  // In 32-bit words, as are the others.
  int peak() const { return peak_; }

  // Whether the value may also live from the start of one node to the end of another. If so, it
  // does from now on. Registers are free up to what any GPU has for a full load of waves, and up to
  // a little more than the function needs somewhere anyway, since a driver reorders the code.
  bool Extend(ir::Id value, ir::Id from, ir::Id to);

 private:
  class Scanner;

  struct Span {
    uint32_t first = 0;
    uint32_t last = 0;  // Of a construct, its end. Of a value, the end of its life.
  };

  int WordsOf(ir::Id value) const;

  const ir::Module& module_;
  ir::SideTable<Span> spans_;
  std::vector<int> live_;  // By place.
  int peak_ = 0;
};

}  // namespace spvfold::analysis
