// Which loop each node is in, and which values leave their construct with no phi between.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/ranges.h"
#include "ir/module.h"

namespace spvfold::analysis {

// Loops are numbered from 1 as they open. A visitor tells it of them, and of the nodes, in order.
class LoopNest {
 public:
  void Open(ir::Id loop) {
    loops_.push_back({.parent = current_});
    homes_[loop] = current_ = static_cast<uint32_t>(loops_.size() - 1);
  }
  void Close() {
    loops_[current_].end = static_cast<uint32_t>(loops_.size());
    current_ = loops_[current_].parent;
  }
  void Define(ir::Id id) {
    if (current_ != 0) homes_[id] = current_;
  }
  void Use(ir::Id value) {
    for (uint32_t loop = Of(value); loops_[loop].end != 0; loop = loops_[loop].parent)
      loops_[loop].leaks = true;
  }
  uint32_t current() const { return current_; }

  // The innermost loop around a node, or a Loop's own number. 0 is none.
  uint32_t Of(ir::Id id) const { return homes_.Get(id); }
  bool Contains(uint32_t loop, ir::Id id) const {
    return Of(id) >= loop && Of(id) < loops_[loop].end;
  }
  // Whether a value from inside is used after it.
  bool Leaks(uint32_t loop) const { return loops_[loop].leaks; }

 private:
  struct Loop {
    uint32_t parent = 0;
    uint32_t end = 0;  // Of the numbers inside it; 0 while it is open.
    bool leaks = false;
  };

  std::vector<Loop> loops_{1};
  ir::SideTable<uint32_t> homes_;
  uint32_t current_ = 0;
};

// An integer phi of a loop's header that steps by a constant, and that the loop's first branch
// tests.
struct Counter {
  ir::Id phi;
  int64_t step = 0;
  Relation test;  // What holds if the loop goes on.
};

std::optional<Counter> FindCounter(const ir::Module& module, ir::Id loop);

// How often the body runs, if constants say so and nothing else leaves it.
std::optional<uint64_t> TripCount(const ir::Module& module, const Counter& counter);
std::optional<uint64_t> TripCount(const ir::Module& module, ir::Id loop);

// Whether the instruction can be repeated elsewhere. That is how a pointer or an image, which no
// variable can hold, gets past a label that has gained an edge.
bool IsRepeatable(const ir::Module& module, ir::Id id);

// Whether every value that leaves its region can be stored or repeated, so that any label of the
// function may gain edges.
bool MayGainEdges(const ir::Module& module, const ir::Function& function);

}  // namespace spvfold::analysis
