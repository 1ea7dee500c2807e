#include "binary/structure.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "ir/editor.h"
#include "ir/loop_shape.h"
#include "ir/traits.h"

namespace spvfold::binary {

using ir::Id;
using ir::Range;
using ir::Region;

namespace {

constexpr uint32_t kMaxCases = 16383;

bool IsMerge(Op op) { return op == Op::OpSelectionMerge || op == Op::OpLoopMerge; }

}  // namespace

Status Structurer::Run(std::span<const Id> nodes, bool as_regions, ir::Function& function) {
  nodes_ = nodes;
  open_targets_ = 0;
  updates_.clear();
  pending_.clear();
  failed_ = !as_regions;
  if (Status status = SplitBlocks(function); !status.ok()) return status;

  if (!failed_) ReadSequence(1, {});
  if (too_deep_ && module_.Has(Capability::Shader)) {
    return Status::Error(
        "control flow nests deeper than the limit of 1023 in the function at word " +
        std::to_string(module_.source(function.node).offset));
  }
  function.structured = !failed_;
  if (function.structured) {
    Commit();
  } else {
    pending_.clear();
    for (const Id id : nodes) {
      if (!ir::IsVariable(module_[id].op)) pending_.push_back(id);
    }
  }
  function.body = module_.AddRegion({Seal(0)});
  return {};
}

Status Structurer::SplitBlocks(ir::Function& function) {
  blocks_.reserve(nodes_.size() / 4);
  blocks_.assign(1, {});
  bool open = false;
  for (uint32_t i = 0; i < nodes_.size(); ++i) {
    const Id id = nodes_[i];
    const Op op = module_[id].op;
    if (open && op != Op::OpLabel && !ir::IsVariable(op) && !HasTrait(op, ir::kTerminator))
      continue;
    const bool late_variable = ir::IsVariable(op) && blocks_.size() != 2;
    if (open == (op == Op::OpLabel) || late_variable) {
      return Status::Error(std::string("misplaced ") + grammar::Info(op).name + " at word " +
                           std::to_string(module_.source(id).offset));
    }
    open = !HasTrait(op, ir::kTerminator);
    if (op == Op::OpLabel) {
      block_of_[id] = static_cast<uint32_t>(blocks_.size());
      blocks_.push_back({.label = id, .begin = i + 1});
    } else if (ir::IsVariable(op)) {
      function.variables.push_back(id);
    } else if (!open) {
      blocks_.back().end = i + 1;
      if (IsMerge(module_[nodes_[i - 1]].op)) blocks_.back().merge_instruction = nodes_[i - 1];
    }
  }
  if (!open) return {};
  return Status::Error("a block has no terminator at word " +
                       std::to_string(module_.source(nodes_.back()).offset));
}

Structurer::BlockId Structurer::BlockOf(Id label) {
  const uint32_t block = block_of_.Get(label);
  if (label && block < blocks_.size() && blocks_[block].label == label) return block;
  failed_ = true;
  return 0;
}

std::span<const Id> Structurer::PhisOf(BlockId block) const {
  const uint32_t begin = blocks_[block].begin;
  uint32_t end = begin;
  while (end < blocks_[block].end && module_[nodes_[end]].op == Op::OpPhi) ++end;
  return nodes_.subspan(begin, end - begin);
}

bool Structurer::IsLoopHeader(BlockId block) const {
  return module_[blocks_[block].merge_instruction].op == Op::OpLoopMerge;
}

uint32_t Structurer::Open(BlockId block, Role role, uint32_t depth) {
  const uint32_t target = open_targets_++;
  if (target == targets_.size()) targets_.emplace_back().predecessors.reserve(4);
  targets_[target].label = module_.AddLabel();
  targets_[target].depth = depth;
  targets_[target].indirect = false;
  targets_[target].predecessors.clear();
  if (block == 0) return target;
  failed_ |= blocks_[block].role != Role::kNone || blocks_[block].visited;
  blocks_[block].role = role;
  blocks_[block].target = target;
  return target;
}

// The phi's value for each of these predecessors.
Range Structurer::Incoming(Id phi, std::span<const BlockId> predecessors) {
  for (const BlockId block : predecessors) blocks_[block].incoming = {};
  for (uint32_t i = 0; i + 1 < module_[phi].id_count; i += 2) {
    blocks_[BlockOf(module_.operand(phi, i + 1))].incoming = module_.operand(phi, i);
  }
  scratch_.clear();
  for (const BlockId block : predecessors) {
    scratch_.push_back(blocks_[block].incoming);
    failed_ |= !scratch_.back();
  }
  failed_ |= scratch_.size() > UINT16_MAX / 2;
  return module_.AddRange(scratch_);
}

// All edges to the block are known: its label takes over its phis.
Structurer::Entrance Structurer::Close(BlockId block) {
  if (failed_) return {};
  blocks_[block].role = Role::kNone;
  const Target& target = targets_[blocks_[block].target];
  module_[target.label].edges = static_cast<uint32_t>(target.predecessors.size());
  if (target.predecessors.empty()) return {};
  const Range phis = module_.AddRange(PhisOf(block));
  for (uint32_t i = 0; i < phis.size; ++i) {
    Id phi = module_.at(phis, i);
    const Range operands = Incoming(phi, target.predecessors);
    // A loop's header keeps its own phis for the back edge, so the label gets copies.
    if (IsLoopHeader(block))
      module_.ids(phis)[i] = phi = module_.Copy(phi, [](Id id) { return id; });
    updates_.push_back({phi, operands});
  }
  module_[target.label].phis = phis;
  return {.phis = phis};
}

void Structurer::AppendExit(uint32_t target, BlockId from) {
  std::vector<BlockId>& predecessors = targets_[target].predecessors;
  const auto edge = static_cast<uint32_t>(predecessors.size());
  predecessors.push_back(from);
  pending_.push_back(module_.AddExit({targets_[target].label, edge}));
}

void Structurer::Leave(BlockId from, BlockId to) {
  const Role role = blocks_[to].role;
  Target& target = targets_[blocks_[to].target];
  const bool direct = target.depth == depth_;
  target.indirect |= !direct;
  if (role == Role::kBreak || role == Role::kIfMerge) {
    outermost_break_ = std::min(outermost_break_, blocks_[to].target);
  }
  if (role == Role::kHeader || role == Role::kCase) {
    failed_ |= !direct || target.predecessors.size() != 1;
  }
  AppendExit(blocks_[to].target, from);
}

Range Structurer::Seal(size_t start) {
  const Range range = module_.AddRange(pending_.view().subspan(start));
  pending_.Truncate(start);
  return range;
}

Region Structurer::ReadRegion(BlockId block, Entrance entrance) {
  const size_t start = pending_.size();
  too_deep_ |= ++depth_ > ir::kMaxNesting;
  failed_ |= too_deep_;
  ReadSequence(block, entrance);
  --depth_;
  return {Seal(start)};
}

void Structurer::ReadSequence(BlockId block, Entrance entrance) {
  while (block != 0 && !failed_) {
    if (blocks_[block].role != Role::kNone) return Leave(entrance.predecessor, block);
    failed_ |= blocks_[block].visited;
    if (failed_) return;
    if (IsLoopHeader(block)) {
      block = ReadLoop(block, entrance);
      continue;
    }
    if (entrance.phis.size == 0) {
      for (const Id phi : PhisOf(block)) {
        updates_.push_back({phi, Incoming(phi, std::span(&entrance.predecessor, 1)), true});
        pending_.push_back(phi);
      }
    }
    block = ReadBlock(block, entrance);
  }
}

Structurer::BlockId Structurer::ReadBlock(BlockId block, Entrance& entrance) {
  blocks_[block].visited = true;
  const Id merge = blocks_[block].merge_instruction;
  const uint32_t last = blocks_[block].end - 1;
  for (size_t i = blocks_[block].begin + PhisOf(block).size(); i < last - (merge ? 1 : 0); ++i) {
    const Op op = module_[nodes_[i]].op;
    failed_ |= op == Op::OpPhi || IsMerge(op);
    if (!ir::IsVariable(op)) pending_.push_back(nodes_[i]);
  }

  const Id terminator = nodes_[last];
  const bool selection = module_[merge].op == Op::OpSelectionMerge;
  entrance = {.predecessor = block};
  switch (module_[terminator].op) {
    case Op::OpBranch:
      return BlockOf(module_.operand(terminator, 0));
    case Op::OpBranchConditional:
      return selection ? ReadSelection(block, entrance) : ReadBareConditional(block);
    case Op::OpSwitch:
      failed_ |= !selection || module_[terminator].id_count > kMaxCases + 2;
      return failed_ ? 0 : ReadSwitch(block, entrance);
    default:
      pending_.push_back(terminator);
      return 0;
  }
}

void Structurer::AppendConstruct(Op op, BlockId block, ir::LabelId merge,
                                 std::span<const Region> regions,
                                 std::span<const uint32_t> control) {
  const Id terminator = nodes_[blocks_[block].end - 1];
  const Id subject = op == Op::If || op == Op::Switch ? module_.operand(terminator, 0) : Id{};
  const Id id = module_.AddConstruct(op, subject, merge, regions, control);
  module_[id].origin = op == Op::Loop ? blocks_[block].merge_instruction : terminator;
  pending_.push_back(id);
}

Structurer::BlockId Structurer::ReadLoop(BlockId header, Entrance& entrance) {
  const Id declaration = blocks_[header].merge_instruction;
  const BlockId merge = BlockOf(module_.operand(declaration, 0));
  const BlockId continuing = BlockOf(module_.operand(declaration, 1));
  const Entrance entry = entrance;
  too_deep_ |= depth_ >= ir::kMaxNesting;
  failed_ |= too_deep_ || merge == header || merge == continuing;
  if (failed_) return 0;

  // Where the header is its own continue target, the back edge stands for the continue edge.
  const uint32_t breaks = Open(merge, Role::kBreak, 0);
  const uint32_t continues = Open(continuing, Role::kContinue, 0);
  const uint32_t repeats = Open(continuing == header ? 0 : header, Role::kHeader, depth_ + 1);
  targets_[repeats].predecessors.push_back(entry.predecessor);

  Region regions[2];
  const size_t start = pending_.size();
  ++depth_;
  const BlockId first = failed_ ? 0 : ReadBlock(header, entrance);
  ReadSequence(first, entrance);
  --depth_;
  regions[0] = {Seal(start), targets_[repeats].label};
  if (failed_) return 0;

  const size_t continue_edges = targets_[continues].predecessors.size();
  if (continuing == header) {
    failed_ |= continue_edges > 1;
    module_[targets_[continues].label].edges = static_cast<uint32_t>(continue_edges);
    if (continue_edges != 0) AppendExit(repeats, targets_[continues].predecessors[0]);
    regions[1].nodes = Seal(start);
  } else {
    failed_ |= targets_[repeats].predecessors.size() != 1;
    const Entrance continue_entrance = Close(continuing);
    if (continue_edges != 0) regions[1] = ReadRegion(continuing, continue_entrance);
  }
  regions[1].entry = targets_[continues].label;
  blocks_[header].role = Role::kNone;

  const std::vector<BlockId>& predecessors = targets_[repeats].predecessors;
  const Range phis = module_.AddRange(PhisOf(header));
  for (uint32_t i = 0; i < phis.size; ++i) {
    const Id phi = module_.at(phis, i);
    const Id initial = entry.phis.size != 0
                           ? module_.at(entry.phis, i)
                           : module_.at(Incoming(phi, std::span(predecessors).first(1)), 0);
    std::vector<Id> operands = module_.List(Incoming(phi, std::span(predecessors).subspan(1)));
    operands.insert(operands.begin(), initial);
    updates_.push_back({phi, module_.AddRange(operands)});
  }
  module_[targets_[repeats].label] = {phis, static_cast<uint32_t>(predecessors.size())};

  const std::span<const uint32_t> control = module_.literals(declaration);
  failed_ |= control.size() > 64 || module_[declaration].id_count != 2;
  AppendConstruct(Op::Loop, header, targets_[breaks].label, regions,
                  std::vector(control.begin(), control.end()));
  failed_ = failed_ || (continue_edges != 0 && !HasPlainContinuing(module_, pending_.back()));
  entrance = Close(merge);
  open_targets_ = breaks;
  return targets_[breaks].predecessors.empty() ? 0 : merge;
}

Structurer::BlockId Structurer::ReadSelection(BlockId block, Entrance& entrance) {
  const Id declaration = blocks_[block].merge_instruction;
  const Id branch = nodes_[blocks_[block].end - 1];
  const BlockId merge = BlockOf(module_.operand(declaration, 0));
  const BlockId arms[2] = {BlockOf(module_.operand(branch, 1)),
                           BlockOf(module_.operand(branch, 2))};
  if (failed_) return 0;
  const uint32_t target = Open(merge, Role::kIfMerge, depth_ + 1);
  const ir::LabelId label = targets_[target].label;

  const size_t start = pending_.size();
  const uint32_t outer_break = std::exchange(outermost_break_, target);
  Region regions[2] = {ReadRegion(arms[0], entrance)};
  if (arms[0] == arms[1]) {
    AppendConstruct(Op::Scope, block, label, std::span(regions, 1), {});
  } else {
    regions[1] = ReadRegion(arms[1], entrance);
    // The selection control, and the branch weights if there are any.
    const uint32_t control[3] = {module_.literal(declaration, 0), module_.literal(branch, 0),
                                 module_.literal(branch, 1)};
    const bool indirect = targets_[target].indirect;
    AppendConstruct(Op::If, block, indirect ? module_.AddLabel() : label, regions,
                    std::span(control, module_[branch].literal_count == 2 ? 3 : 1));
    if (indirect) {
      regions[0] = {Seal(start)};
      AppendConstruct(Op::Scope, block, label, std::span(regions, 1), {});
    }
  }
  // A Scope is written as a switch, which a break could not cross as it stands.
  failed_ |= module_[pending_.back()].op == Op::Scope && outermost_break_ < target;
  outermost_break_ = std::min(outermost_break_, outer_break);
  entrance = Close(merge);
  open_targets_ = target;
  return targets_[target].predecessors.empty() ? 0 : merge;
}

// A conditional branch with no merge of its own: a break or continue, as a rule.
Structurer::BlockId Structurer::ReadBareConditional(BlockId block) {
  const Id branch = nodes_[blocks_[block].end - 1];
  const BlockId arms[2] = {BlockOf(module_.operand(branch, 1)),
                           BlockOf(module_.operand(branch, 2))};
  if (failed_ || arms[0] == arms[1]) return arms[0];
  const auto rank = [&](BlockId arm) {
    const Role role = blocks_[arm].role;
    return role == Role::kBreak ? 3 : role == Role::kContinue ? 2 : role == Role::kIfMerge ? 1 : 0;
  };
  const int leaving = rank(arms[0]) >= rank(arms[1]) ? 0 : 1;
  const bool goes_on = rank(arms[leaving]) != 0;

  // The test itself adds no level of nesting.
  const ir::LabelId merge = module_.AddLabel();
  const size_t start = pending_.size();
  Region regions[2];
  if (goes_on) {
    ++depth_;
    Leave(block, arms[leaving]);
    --depth_;
    regions[leaving].nodes = Seal(start);
    pending_.push_back(module_.AddExit({merge, 0}));
    regions[1 - leaving].nodes = Seal(start);
    module_[merge].edges = 1;
  } else {
    for (int i = 0; i < 2; ++i) regions[i] = ReadRegion(arms[i], {.predecessor = block});
  }
  const uint32_t control[1] = {SelectionControl::kNone};
  AppendConstruct(Op::If, block, merge, regions, control);
  return goes_on ? arms[1 - leaving] : 0;
}

// The case that this one falls into, if any. It is found by skipping over the constructs inside.
Structurer::BlockId Structurer::FallsInto(BlockId block, size_t& fuel) {
  while (fuel != 0 && !failed_) {
    --fuel;
    const Id merge = blocks_[block].merge_instruction;
    const Id terminator = nodes_[blocks_[block].end - 1];
    if (merge || module_[terminator].op == Op::OpBranch) {
      block = BlockOf(module_.operand(merge ? merge : terminator, 0));
    } else if (module_[terminator].op == Op::OpBranchConditional) {
      block = BlockOf(module_.operand(terminator, 1));
      if (blocks_[block].role != Role::kNone && blocks_[block].role != Role::kCase) {
        block = BlockOf(module_.operand(terminator, 2));
      }
    } else {
      return 0;
    }
    if (blocks_[block].role != Role::kNone) return blocks_[block].role == Role::kCase ? block : 0;
  }
  return 0;
}

// Opens the switch's targets, and orders them so that a case comes before the one it falls into.
std::vector<Structurer::Case> Structurer::OpenCases(BlockId header) {
  const Id branch = nodes_[blocks_[header].end - 1];
  std::map<BlockId, Case> cases;
  for (uint32_t i = 1; i < module_[branch].id_count && !failed_; ++i) {
    const BlockId block = BlockOf(module_.operand(branch, i));
    const bool own = blocks_[block].role == Role::kNone;
    if (own) targets_[Open(block, Role::kCase, depth_ + 1)].predecessors.push_back(header);
    cases.insert({block, {block, own}});
  }
  size_t fuel = blocks_.size();
  std::map<BlockId, BlockId> falls;
  std::set<BlockId> fallen_into;
  for (const auto& [block, entry] : cases) {
    if (entry.own) fallen_into.insert(falls[block] = FallsInto(block, fuel));
  }
  std::vector<Case> ordered;
  for (const auto& entry : cases) {
    if (fallen_into.contains(entry.first)) continue;
    for (BlockId block = entry.first; cases.contains(block) && ordered.size() <= cases.size();
         block = falls[block]) {
      ordered.push_back(cases[block]);
    }
  }
  failed_ |= ordered.size() != cases.size();
  return ordered;
}

Structurer::BlockId Structurer::ReadSwitch(BlockId block, Entrance& entrance) {
  const Id declaration = blocks_[block].merge_instruction;
  const Id branch = nodes_[blocks_[block].end - 1];
  const BlockId merge = BlockOf(module_.operand(declaration, 0));
  const uint32_t case_count = module_[branch].id_count - 2;
  const uint32_t breaks = Open(merge, Role::kBreak, 0);

  std::vector<Region> regions;
  std::map<BlockId, uint32_t> numbers;
  for (const auto& [first, own] : OpenCases(block)) {
    if (failed_) return 0;
    Entrance case_entrance{.predecessor = block};
    ir::LabelId entry;
    if (own && targets_[blocks_[first].target].predecessors.size() > 1) {
      entry = targets_[blocks_[first].target].label;
      case_entrance = Close(first);
    }
    if (own) blocks_[first].role = Role::kNone;
    numbers[first] = static_cast<uint32_t>(regions.size());
    regions.push_back({ReadRegion(first, case_entrance).nodes, entry});
  }
  if (failed_) return 0;
  const auto region_of = [&](uint32_t operand) {
    return numbers[BlockOf(module_.operand(branch, operand))];
  };

  const bool wide = module_.literal(module_[module_.operand(branch, 0)].type, 0) > 32;
  std::vector<uint32_t> control = {module_.literal(declaration, 0), region_of(1)};
  for (uint32_t i = 0; i < case_count; ++i) {
    control.push_back(module_.literal(branch, wide ? 2 * i : i));
    control.push_back(wide ? module_.literal(branch, 2 * i + 1) : 0);
    control.push_back(region_of(i + 2));
  }
  AppendConstruct(Op::Switch, block, targets_[breaks].label, regions, control);
  entrance = Close(merge);
  return targets_[breaks].predecessors.empty() ? 0 : merge;
}

void Structurer::Commit() {
  for (const PhiUpdate& update : updates_) {
    if (update.single) {
      ir::Editor(module_).Replace(update.phi, module_.at(update.operands, 0));
    } else {
      module_.SetOperands(update.phi, module_.ids(update.operands));
    }
  }
}

}  // namespace spvfold::binary
