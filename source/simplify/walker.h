// The state of one walk. Its parts are in walk.cpp, walk_branches.cpp and walk_loops.cpp.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/facts.h"
#include "simplify/access_log.h"
#include "simplify/environment.h"
#include "simplify/joins.h"
#include "simplify/journal.h"
#include "simplify/local_memory.h"
#include "simplify/walk.h"

namespace spvfold::simplify {

using analysis::FunctionFacts;
using analysis::LoopFacts;

class Walker {
 public:
  Walker(rules::Builder& builder, Reach reach);

  void Run();

 private:
  using JoinId = Joins::JoinId;

  enum class Forecast {
    kNone,
    kUndecided,  // No constant decides the first test.
    kRepeats,    // The body seems to run twice or more.
  };

  // The loop that is being unrolled.
  struct Attempt {
    // What is known of its length.
    enum class Length {
      kForced,  // The first iteration is kept even if no constant ends it.
      kOpen,
      kSeveral,  // Inner loops would be copied.
    };
    // After a failure the walk stops until it is undone.
    enum class State { kRunning, kUnbounded, kTooLarge };

    bool failed() const { return state != State::kRunning; }

    ir::LabelId merge;
    ir::LabelId next;
    Length length = Length::kOpen;
    State state = State::kRunning;
    bool any_size = false;  // It feeds an Invariant output, so it may grow much further.
    bool straight = true;   // No inner loop, break or continue is left in.
    bool decided = false;   // Constants have decided a test for leaving, in this iteration.
    uint64_t longest_iteration = 0;  // In instructions visited.
  };

  ir::Id Map(ir::Id id) const { return map_(id); }
  void Bind(ir::Id id, ir::Id value) { map_.Bind(id, value); }
  ir::Id CopyMapped(ir::Id id) {
    return module_.Copy(id, [&](ir::Id operand) { return Map(operand); });
  }
  bool TakesBranches() const {
    return !keeps_breaks_ && out_.Enabled(rules::PassRule::kKnownBranch);
  }
  LoopFacts& FactsOf(ir::Id loop) { return facts_.loops[facts_.nest.Of(loop)]; }
  bool stopped() const {
    return !joins_.reachable() || (attempt_ != nullptr && attempt_->failed());
  }
  std::span<const RootId> Writes(ir::Range range) const {
    return std::span(facts_.writes).subspan(range.begin, range.size);
  }

  // Functions and instructions.
  ir::Function WalkFunction(uint32_t index);
  void WalkBlocks(const ir::Function& function, const FunctionFacts& facts);
  // `taken` is the merge of an If whose arm this is, if the arm is walked in place of the If.
  void WalkRegion(ir::RegionId region, ir::LabelId taken = {});
  [[gnu::noinline]] void WalkConstruct(ir::Id id);
  void WalkInstruction(ir::Id id);
  // Out of line, so that the common instructions do not pay for their registers.
  [[gnu::noinline]] void WalkOther(ir::Id id);
  [[gnu::noinline]] void Compute(ir::Id id);
  void Load(ir::Id load);
  [[gnu::noinline]] ir::Id LoadFromMemory(ir::Id load);
  [[gnu::noinline]] void Store(ir::Id store);
  void CopyMemory(ir::Id id);
  bool SplitPointerResult(ir::Id id);
  bool UseStructResult(ir::Id id);
  void Effect(ir::Id id);
  bool MayGainEdges(uint32_t function);
  void Need(uint32_t function);
  void Call(ir::Id id);
  bool ShouldInline(ir::Id call, uint32_t callee);
  void Inline(ir::Id call, uint32_t index);
  void Return(ir::Id id);

  // Branches.
  std::span<const ir::Id> EdgeValues(ir::Exit exit);
  void WalkExit(ir::Exit exit, ir::LabelId taken);
  void WalkScope(ir::LabelId merge, ir::RegionId region);
  void WalkIf(ir::Id id);
  void RebuildIf(ir::Id id, ir::Id condition);
  void WalkSwitch(ir::Id id);
  void TakeCase(ir::Id id, uint64_t selector);
  void AppendConstruct(ir::Id from, ir::Id subject, JoinId merge,
                       std::span<const ir::Region> regions, uint32_t max_control = UINT32_MAX);

  // Loops.
  void WalkLoop(ir::Id id);
  void UnrollOrRebuild(ir::Id id);
  ir::Id WalkPrefix(ir::RegionId region);
  Forecast Foresee(ir::Id id);
  bool Unroll(ir::Id id, bool forced, Forecast forecast);
  uint64_t UnrollAllowance(ir::Id id, const Attempt& attempt);
  void WalkIteration(const ir::Construct& loop);
  bool RebuildLoop(ir::Id id, bool must_repeat);

  rules::Builder& out_;
  ir::Module& module_;
  Reach reach_;
  Facts facts_;
  uint64_t steps_ = 0;    // Work done.
  uint64_t size_ = 0;     // Instructions written that the sweep is not expected to remove.
  uint64_t filled_ = 0;   // Stores to known places of arrays that may have to stay in memory.
  uint64_t visited_ = 0;  // What `size_` would be had nothing been constant.
  uint64_t inlined_ = 0;  // Instructions of callees, outside loops that are being run.
  uint64_t loops_ = 0;    // Rebuilt so far.
  uint64_t step_budget_;
  uint64_t size_budget_;
  ir::Substitution map_;  // From the nodes that are read to the values that are built.
  Environment environment_{size_};
  Joins joins_;
  AccessLog accesses_;
  LocalMemory memory_;
  std::optional<Journal> journal_;  // Only with debug information.

  std::vector<uint32_t> needed_;  // Functions to walk, each once.
  std::vector<bool> is_needed_;
  std::vector<JoinId> returns_;  // Of the calls being inlined.
  Attempt* attempt_ = nullptr;
  uint32_t nesting_ = 0;
  uint32_t function_ = 0;                            // Whose body is being read.
  std::vector<std::optional<bool>> may_gain_edges_;  // By function.
  bool repeating_ = false;                           // In a loop of a module that has a position.
  bool in_continuing_ = false;
  bool keeps_breaks_ = false;  // In a loop inside a continue construct, which must be able to end.
  bool in_blocks_ = false;
  bool calls_ = false;
  const bool promotes_ = module_.promotes;
  Arena<ir::Id> values_;     // Scratch for one edge.
  Arena<uint32_t> control_;  // Scratch for one construct.
};

}  // namespace spvfold::simplify
