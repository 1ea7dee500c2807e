// The walk through a Loop: it is run if constants decide when it ends, and rebuilt otherwise.

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "ir/traits.h"
#include "simplify/steady_phi.h"
#include "simplify/walker.h"
#include "support/limits.h"

namespace spvfold::simplify {

using ir::Construct;
using ir::Id;
using rules::PassRule;
using Kind = Joins::Kind;

namespace {

// What a loop costs beyond its instructions: phis, and all that cannot be folded across its edges.
constexpr uint32_t kLoopOverhead = 16;

// Up to this many stores that fill a local array are free, as the array is likely to go.
constexpr uint64_t kFreeFills = 32;

}  // namespace

// Whether a loop is unrolled depends on all that it computes, so the position must not profit.
void Walker::WalkLoop(Id id) {
  const bool outer = repeating_;
  repeating_ |= module_.has_position && !FactsOf(id).runs_once;
  UnrollOrRebuild(id);
  repeating_ = outer;
}

void Walker::UnrollOrRebuild(Id id) {
  LoopFacts& facts = FactsOf(id);
  const bool may_unroll = reach_ == Reach::kExpand && out_.Enabled(PassRule::kUnroll) &&
                          facts.failures < kMaxFailures && steps_ < step_budget_;
  const Forecast forecast = may_unroll && !facts.runs_once ? Foresee(id) : Forecast::kNone;
  const bool promising = may_unroll && forecast != Forecast::kUndecided;
  if ((promising || facts.runs_once) && Unroll(id, facts.runs_once, forecast)) return;
  if (attempt_ != nullptr &&
      ((attempt_->length == Attempt::Length::kSeveral && !attempt_->any_size) ||
       (steps_ > step_budget_ && attempt_->length != Attempt::Length::kForced))) {
    // Copies of an inner loop fold no further, so the loop around this one is better kept.
    attempt_->state = Attempt::State::kTooLarge;
    return;
  }
  if (RebuildLoop(id, /*must_repeat=*/!facts.runs_once)) return;
  facts.runs_once = true;
  if (!Unroll(id, true, Forecast::kNone)) RebuildLoop(id, false);
}

// Walks a region's loads, stores and arithmetic up to its first other node, and gives that.
Id Walker::WalkPrefix(ir::RegionId region) {
  const ir::Range nodes = module_[region].nodes;
  for (uint32_t i = 0; i < nodes.size; ++i, ++steps_) {
    const Id id = module_.at(nodes, i);
    const Op op = module_[id].op;
    if (op != Op::OpLoad && op != Op::OpStore && !ir::HasTrait(op, ir::kReusable)) return id;
    WalkInstruction(id);
  }
  return {};
}

// Guesses whether unrolling can succeed, far more cheaply than a trial that fails: runs the test at
// the top, the continue construct and the test again, without the body, and undoes them.
Walker::Forecast Walker::Foresee(Id id) {
  const Construct loop = module_.construct(id);
  const ir::Range phis = module_[module_[loop.region(0)].entry].phis;
  std::pair<Id, Id> compared;
  const auto passes_test = [&]() -> Forecast {
    const Id test = WalkPrefix(loop.region(0));
    if (module_[test].op != Op::If) return Forecast::kNone;
    const auto leaves = [&](uint32_t arm) {
      return module_.lone_exit(module_.construct(test).region(arm)).label == loop.merge;
    };
    if (leaves(0) == leaves(1)) return Forecast::kNone;
    const Id condition = module_.operand(test, 0);
    compared = {Map(module_.operand(condition, 0)), Map(module_.operand(condition, 1))};
    const std::optional<bool> truth = out_.Truth(Map(condition));
    if (truth == leaves(0)) return Forecast::kNone;
    // A branch around the loop may decide its first test, but will not decide the last.
    const bool assumed = analysis::RelationOf(out_(condition)) &&
                         !(out_(compared.first).constant() && out_(compared.second).constant());
    return !truth || assumed ? Forecast::kUndecided : Forecast::kRepeats;
  };

  const rules::Builder::Checkpoint checkpoint = out_.Save();
  const std::tuple counts(size_, filled_, visited_);
  environment_.Open();
  for (const Id phi : module_.ids(phis)) Bind(phi, Map(module_.operand(phi, 0)));
  Forecast forecast = passes_test();
  if (forecast == Forecast::kRepeats) {
    const std::pair<Id, Id> first = compared;
    // With phis, the continue construct may use values of the body.
    const bool steps = phis.size == 0 && module_[module_[loop.region(1)].entry].phis.size == 0 &&
                       module_[WalkPrefix(loop.region(1))].op == Op::Exit;
    // If the test sees the same operands twice, only the body can advance the loop.
    if (!steps || passes_test() != Forecast::kRepeats || compared == first)
      forecast = Forecast::kNone;
  }
  environment_.Rollback();
  environment_.Close();
  out_.Restore(checkpoint);
  std::tie(size_, filled_, visited_) = counts;
  return forecast;
}

// The size up to which the loop is better run.
uint64_t Walker::UnrollAllowance(Id id, const Attempt& attempt) {
  const LoopFacts& facts = FactsOf(id);
  const uint32_t control = module_.literal(id, Construct::kLiterals);
  if ((control & LoopControl::kDontUnroll) != 0) return 0;
  if (attempt.any_size) return kMaxInvariantUnrolledSize;
  // With a break or continue that stays, an Unroll mark is left for the driver to act on.
  const bool wanted = (control & LoopControl::kUnroll) != 0 ||
                      module_[id].attributes.has(ir::Attributes::kWorthUnrolling);
  if (wanted && attempt.straight) return kMaxUnrolledSize;
  return std::min<uint64_t>(facts.size, attempt.longest_iteration) + kLoopOverhead;
}

// Leaves the header's phis linked for the next iteration, if there is one.
void Walker::WalkIteration(const Construct& loop) {
  joins_.Open(Kind::kScope, module_[loop.region(0)].entry);
  WalkScope(module_[loop.region(1)].entry, loop.region(0));
  WalkRegion(loop.region(1));
  joins_.CloseScope();
}

bool Walker::Unroll(Id id, bool forced, Forecast forecast) {
  const Construct loop = module_.construct(id);
  LoopFacts& facts = FactsOf(id);
  const rules::Builder::Checkpoint checkpoint = out_.Save();
  const uint64_t steps = steps_;
  const uint64_t size = size_;
  const uint64_t filled = filled_;

  for (const Id phi : module_.ids(module_[module_[loop.region(0)].entry].phis)) {
    Bind(phi, Map(module_.operand(phi, 0)));
  }
  const JoinId merge = joins_.Open(Kind::kScope, loop.merge);
  using enum Attempt::Length;
  using enum Attempt::State;
  // What happens to an invariant value must not depend on what else the loop computes.
  Attempt attempt{.merge = loop.merge,
                  .next = module_[loop.region(1)].entry,
                  .length = forced                           ? kForced
                            : forecast == Forecast::kRepeats ? kSeveral
                                                             : kOpen,
                  .any_size = facts.feeds_invariant};
  Attempt* const outer = std::exchange(attempt_, &attempt);

  // One iteration is never larger than the loop, so its size counts only if another follows.
  const bool may_run_once = attempt.length != kSeveral && UnrollAllowance(id, attempt) != 0;
  const auto overgrown = [&] {
    const uint64_t grown = size_ - size + 2 * (std::max(filled_ - filled, kFreeFills) - kFreeFills);
    return grown > UnrollAllowance(id, attempt);
  };
  uint32_t turns = 0;
  for (bool first = true; !stopped(); first = false) {
    const uint64_t size_before = size_;
    const uint64_t loops_before = loops_;
    const uint64_t visited_before = visited_;
    attempt.decided = false;
    WalkIteration(loop);
    // The last test alone is no turn.
    if (!stopped() || size_ != size_before ||
        4 * (visited_ - visited_before) >= 3 * attempt.longest_iteration)
      ++turns;
    if (stopped()) {
      // A loop that tests at the bottom leaves in the midst of its last iteration.
      if (!attempt.failed() && !first && size_ != size_before && overgrown())
        attempt.state = kTooLarge;
      break;
    }
    if (attempt.length == kForced) attempt.length = kOpen;
    if (loops_ != loops_before) {
      attempt.straight = false;
      attempt.length = kSeveral;
    }
    attempt.longest_iteration = std::max(attempt.longest_iteration, visited_ - visited_before);
    // A value that is used after the loop would have to come from whichever iteration left.
    const bool unbounded = (!attempt.decided && size_ != size_before) ||
                           (facts_.nest.Leaks(facts_.nest.Of(id)) && joins_.edges(merge) != 0);
    const bool too_large = steps_ - steps > kMaxLoopSteps || steps_ > step_budget_ ||
                           (!(first && may_run_once) && overgrown()) || size_ > size_budget_;
    // Outside the first walk only a single iteration is taken.
    if (unbounded || reach_ != Reach::kExpand) attempt.state = kUnbounded;
    if (!unbounded && too_large) attempt.state = kTooLarge;
  }
  attempt_ = outer;
  if (!attempt.failed()) {
    out_.Note(PassRule::kUnroll, id, rules::Event::Kind::kFired, turns);
    joins_.CloseScope();
    return true;
  }

  joins_.Abandon();
  out_.Restore(checkpoint);
  size_ = size;
  filled_ = filled;
  if (steps_ - steps > kCheapAttempt && facts.failures < kMaxFailures) ++facts.failures;
  if (attempt.state == kTooLarge)
    out_.Note(PassRule::kUnroll, id, rules::Event::Kind::kOverBudget, turns);
  return false;
}

// If `must_repeat` and the back edge proves unreachable, changes nothing and says so.
bool Walker::RebuildLoop(Id id, bool must_repeat) {
  const Construct loop = module_.construct(id);
  const LoopFacts& facts = FactsOf(id);
  const ir::LabelId header = module_[loop.region(0)].entry;
  const rules::Builder::Checkpoint checkpoint = out_.Save();
  const uint64_t size = size_;
  joins_.Open(Kind::kLabel, std::span<const Id>());

  const std::vector<Id> inputs = module_.List(module_[header].phis);
  std::vector<Id> outputs;
  outputs.reserve(inputs.size());
  const auto inside = [&](Id value) { return facts_.nest.Contains(facts_.nest.Of(id), value); };
  for (const Id phi : inputs) {
    const Id initial = Map(module_.operand(phi, 0));
    const bool steady = out_.Enabled(PassRule::kSteadyPhi) && IsSteadyPhi(out_, map_, inside, phi);
    if (steady) out_.Note(PassRule::kSteadyPhi, phi);
    outputs.push_back(steady ? Id{} : out_.HeaderPhi(initial, module_[phi].attributes));
    Bind(phi, steady ? out_.KeepNonUniform(phi, initial) : outputs.back());
  }
  std::vector<LocalMemory::Carried> carried;
  carried.reserve(std::min(facts.writes.size, kSmallLeaves));
  memory_.ListCarried(Writes(facts.writes), carried);
  environment_.Spend(facts.writes.size, 2 * carried.size());
  if (environment_.given_up()) carried.clear();
  for (LocalMemory::Carried& leaf : carried) {
    leaf.phi = out_.HeaderPhi(environment_.Get(leaf.slot), environment_.attributes(leaf.slot));
    environment_.Set(leaf.slot, leaf.phi);
  }
  if (facts.writes_shared) out_.MemoryChanged();
  out_.InvocationsChanged();
  accesses_.EnterLoop(facts.writes_shared);
  for (uint32_t i = 0; journal_ && i < loop.region_count; ++i) journal_->Repeats(loop.region(i));

  const rules::Builder::Point top = out_.Mark();
  const bool kept_breaks = std::exchange(keeps_breaks_, in_continuing_);
  const JoinId merge = joins_.Open(Kind::kLabel, loop.merge);
  const JoinId repeat = joins_.Open(Kind::kLabel, header);
  const JoinId next = joins_.Open(Kind::kLabel, module_[loop.region(1)].entry);
  ir::Region regions[2] = {{.entry = joins_.label(repeat)}, {.entry = joins_.label(next)}};
  uint32_t start = joins_.BeginRegion();
  WalkRegion(loop.region(0));
  regions[0].nodes = joins_.EndRegion(start);
  start = joins_.BeginRegion();
  joins_.Merge();
  const bool was_in_continuing = std::exchange(in_continuing_, true);
  WalkRegion(loop.region(1));
  in_continuing_ = was_in_continuing;
  keeps_breaks_ = kept_breaks;
  regions[1].nodes = joins_.EndRegion(start);

  // The back edge is the last thing walked, so the environment is still as it was there.
  const bool repeats = joins_.edges(repeat) != 0;
  const std::span<const Id> values = joins_.Dismiss();
  if (!repeats && must_repeat && !(attempt_ != nullptr && attempt_->failed())) {
    joins_.Abandon();
    joins_.Abandon();
    out_.Restore(checkpoint);
    size_ = size;
    return false;
  }
  std::vector<Id> phis;
  phis.reserve(outputs.size() + carried.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i]) continue;
    if (repeats) module_.set_operand(outputs[i], 1, values[i]);
    phis.push_back(outputs[i]);
  }
  std::vector<Id> loads;
  std::vector<RootId> in_memory;
  for (const LocalMemory::Carried& leaf : carried) {
    if (const Id value = repeats ? memory_.Current(leaf) : module_.operand(leaf.phi, 0)) {
      module_.set_operand(leaf.phi, 1, value);
      phis.push_back(leaf.phi);
    } else {
      memory_.LoadInstead(leaf, loads);
      in_memory.push_back(leaf.root);
    }
  }
  if (!loads.empty()) {
    const std::span<const Id> body = module_.ids(regions[0].nodes);
    loads.insert(loads.end(), body.begin(), body.end());
    regions[0].nodes = module_.AddRange(loads);
  }
  module_[regions[0].entry] = {module_.AddRange(phis), repeats ? 2U : 1U};

  // The exit to the header was numbered before the edge from outside was counted.
  if (repeats) module_.set_literal(module_.at(regions[1].nodes, regions[1].nodes.size - 1), 1, 1);
  if (!repeats) module_.changes |= ir::Changed::kExits;
  size_ += kLoopOverhead / 2;
  ++loops_;
  AppendConstruct(id, {}, merge, regions);
  // A derivative from inside may have been taken in control flow that is less uniform.
  out_.Forget(top);
  joins_.Merge();
  memory_.Clobber(in_memory);
  joins_.Dismiss();
  return true;
}

}  // namespace spvfold::simplify
