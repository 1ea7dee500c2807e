// The recent accesses to memory that is not promoted: buffers, workgroup memory, and local arrays
// with a run-time index.
//
// The walk goes in program order, so whatever can run between two instructions is logged between
// them, unless it lies on the way round a loop. Nothing is remembered into a loop, which may also
// be waiting for another invocation.
#pragma once

#include <array>
#include <vector>

#include "analysis/memory.h"
#include "rules/builder.h"

namespace spvfold::simplify {

class AccessLog {
 public:
  explicit AccessLog(rules::Builder& builder);

  // Each takes a node that is in no region yet, and appends it unless it is needless. The first
  // gives the value, and the second says whether it has appended.
  ir::Id Load(ir::Id load);
  bool Store(ir::Id store);
  // For any other instruction.
  void Note(const analysis::Effect& effect);

  void EnterLoop(bool writes_shared);
  void Clear() { EnterLoop(true); }

  // For a load that dominates here: whether it would give the same here.
  bool IsCurrent(ir::Id load) const;

  bool stores_again() const { return stores_again_; }

 private:
  struct Access {
    analysis::Location location;
    ir::Id node;
    ir::Id value;  // What is there after it, if that may be used.
    bool writes;
  };
  // The times are those of the latest events.
  struct Log {
    std::vector<Access> accesses;
    uint32_t cleared = 0;
    uint32_t written = 0;
    uint32_t written_aliased = 0;  // Through a root that others may overlap.
  };

  Log& LogOf(analysis::Space space) { return logs_[static_cast<size_t>(space)]; }
  bool MayShare(ir::Id value, const analysis::Location& location) const;
  const Access* Find(const analysis::Location& location);
  ir::Id PartOf(const Access& access, const analysis::Location& location, ir::Id load);
  void Append(const Access& access);

  rules::Builder& out_;
  ir::Module& module_;
  const bool has_helpers_;
  std::array<Log, analysis::kSpaces> logs_;
  ir::SideTable<uint32_t> loaded_;  // When, by load.
  ir::SideTable<uint32_t> stored_;  // When last, by root.
  uint32_t entered_loop_ = 0;
  uint32_t clock_ = 0;
  bool stores_again_ = false;
};

}  // namespace spvfold::simplify
