// The walk through If, Switch, Scope and Exit.

#include <algorithm>

#include "ir/constants.h"
#include "simplify/walker.h"

namespace spvfold::simplify {

using ir::Construct;
using ir::Id;
using ir::RegionId;
using rules::PassRule;
using Kind = Joins::Kind;

namespace {

// The instructions of a selection beside those of its arms.
constexpr uint32_t kSelectionSize = 5;

}  // namespace

std::span<const Id> Walker::EdgeValues(ir::Exit exit) {
  values_.clear();
  for (const Id phi : module_.ids(module_[exit.label].phis)) {
    values_.push_back(Map(module_.operand(phi, exit.edge)));
  }
  return values_.view();
}

void Walker::WalkExit(ir::Exit exit, ir::LabelId taken) {
  if (exit.label == taken) {
    const ir::Range phis = module_[taken].phis;
    for (uint32_t i = 0; i < phis.size; ++i) {
      const Id phi = module_.at(phis, i);
      Bind(phi, out_.KeepNonUniform(phi, Map(module_.operand(phi, exit.edge))));
    }
    return;
  }
  const JoinId join = joins_.Find(exit.label);
  if (attempt_ != nullptr && (exit.label == attempt_->merge || exit.label == attempt_->next) &&
      !joins_.IsDirect(join)) {
    attempt_->straight = false;
    const bool undecided = exit.label == attempt_->merge && !attempt_->decided &&
                           attempt_->length != Attempt::Length::kForced;
    if (undecided || !MayGainEdges(function_)) attempt_->state = Attempt::State::kUnbounded;
  }
  joins_.Leave(join, EdgeValues(exit));
}

void Walker::WalkScope(ir::LabelId merge, RegionId region) {
  joins_.Open(Kind::kScope, merge);
  WalkRegion(region);
  joins_.CloseScope();
}

void Walker::AppendConstruct(Id from, Id subject, JoinId merge, std::span<const ir::Region> regions,
                             uint32_t max_control) {
  const std::span<const uint32_t> words = module_.literals(from).subspan(Construct::kLiterals);
  control_.clear();
  control_.Append(words.first(std::min<size_t>(words.size(), max_control)));
  const Id id = module_.AddConstruct(module_[from].op, subject, joins_.label(merge), regions,
                                     control_.view());
  out_.Derive(id, from);
  if (in_continuing_ && joins_.edges(merge) == 0) module_.changes |= ir::Changed::kExits;
  out_.Append(id);
}

void Walker::WalkIf(Id id) {
  const Construct construct = module_.construct(id);
  const Id condition = Map(module_.operand(id, 0));
  const std::optional<bool> truth = out_.Truth(condition);
  visited_ += kSelectionSize;
  if (truth && TakesBranches()) {
    out_.Note(PassRule::kKnownBranch, id);
    for (uint32_t arm = 0; arm < 2 && attempt_ != nullptr; ++arm) {
      attempt_->decided |=
          module_[condition].has(ir::Node::kConstant) &&
          module_.exit(module_.last(construct.region(arm))).label == attempt_->merge;
    }
    return WalkRegion(construct.region(*truth ? 0 : 1), construct.merge);
  }
  RebuildIf(id, condition);
}

void Walker::RebuildIf(Id id, Id condition) {
  const Construct construct = module_.construct(id);
  const bool negated = module_[condition].op == Op::OpLogicalNot;
  if (negated) condition = module_.operand(condition, 0);
  const auto goes_on = [&](uint32_t arm) {
    return module_.exit(module_.last(construct.region(arm))).label == construct.merge;
  };

  // The arm that goes on comes last, so that what it knows stays known if it is the only one.
  const JoinId merge = joins_.Open(Kind::kLabel, construct.merge);
  const rules::Builder::Point header = out_.Mark();
  const uint32_t first = goes_on(0) && !goes_on(1) ? 1 : 0;
  ir::Region regions[2];
  for (const uint32_t arm : {first, 1 - first}) {
    environment_.Rollback();
    out_.Forget(header);
    const bool truth = (arm == 0) != negated;
    out_.Assume(condition, truth);
    const uint32_t start = joins_.BeginRegion();
    WalkRegion(construct.region(arm));
    regions[truth ? 0 : 1].nodes = joins_.EndRegion(start);
  }
  size_ += kSelectionSize;
  AppendConstruct(id, condition, merge, regions, negated ? 1 : UINT32_MAX);
  joins_.Merge();
}

void Walker::WalkSwitch(Id id) {
  const Construct construct = module_.construct(id);
  const Id selector = Map(module_.operand(id, 0));
  const bool known = module_[selector].has(ir::Node::kConstant);
  bool has_choice = false;
  for (uint32_t i = 0; i < module_.case_count(id) && !has_choice; ++i)
    has_choice =
        module_.switch_case(id, i).region != module_.literal(id, ir::SwitchCase::kDefaultLiteral);
  if ((known || !has_choice) && TakesBranches()) {
    if (module_.case_count(id) != 0) out_.Note(PassRule::kKnownBranch, id);
    return TakeCase(id, known ? ScalarBits(module_, selector) : 0);
  }

  // Cases that another falls into are joins too. The first to end is opened last.
  const JoinId merge = joins_.Open(Kind::kLabel, construct.merge);
  const rules::Builder::Point header = out_.Mark();
  for (uint32_t i = construct.region_count; i-- > 0;) {
    if (const ir::LabelId entry = module_[construct.region(i)].entry) {
      const JoinId join = joins_.Open(Kind::kLabel, entry);
      joins_.Enter(join, EdgeValues({entry, 0}));
    }
  }
  std::vector<ir::Region> regions(construct.region_count);
  for (uint32_t i = 0; i < construct.region_count; ++i) {
    environment_.Rollback();
    out_.Forget(header);
    const uint32_t start = joins_.BeginRegion();
    if (const ir::LabelId entry = module_[construct.region(i)].entry) {
      const JoinId join = joins_.Find(entry);
      if (joins_.edges(join) > 1) regions[i].entry = joins_.label(join);
      joins_.Merge();
    }
    WalkRegion(construct.region(i));
    regions[i].nodes = joins_.EndRegion(start);
  }
  size_ += kSelectionSize + 2 * construct.region_count;
  AppendConstruct(id, selector, merge, regions);
  joins_.Merge();
}

void Walker::TakeCase(Id id, uint64_t selector) {
  const Construct construct = module_.construct(id);
  uint32_t taken = module_.CaseFor(id, selector);
  steps_ += module_.case_count(id);
  for (const Id phi : module_.ids(module_[module_[construct.region(taken)].entry].phis)) {
    Bind(phi, Map(module_.operand(phi, 0)));
  }

  joins_.Open(Kind::kScope, construct.merge);
  while (!stopped()) {
    const RegionId region = construct.region(taken);
    const ir::LabelId next = module_.exit(module_.last(region)).label;
    while (++taken < construct.region_count && module_[construct.region(taken)].entry != next)
      continue;
    if (!next || taken >= construct.region_count) {
      WalkRegion(region);
      break;
    }
    WalkScope(next, region);
  }
  joins_.CloseScope();
}

}  // namespace spvfold::simplify
