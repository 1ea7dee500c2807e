#include "binary/function_writer.h"

#include <utility>

#include "ir/constants.h"
#include "ir/loop_shape.h"
#include "ir/traits.h"

namespace spvfold::binary {

using ir::Construct;
using ir::Id;
using ir::LabelId;
using ir::Range;
using ir::RegionId;

FunctionWriter::FunctionWriter(ir::Module& module, Emitter& out)
    : module_(module), out_(out), targets_(module.label_count()) {
  for (uint32_t label = 0; label < module.label_count(); ++label) {
    for (const Id phi : module.ids(module[LabelId{label}].phis)) {
      if (module.type_of(phi).kind != ir::Type::Kind::kHandle) continue;
      for (const uint32_t operand : module.operand_words(phi)) joined_handles_.insert({operand});
    }
  }
}

// Images and samplers must be made in the block that uses them, so they are written at each use.
// The exception is a bindless one that feeds a phi: it is written once, where it stands.
bool FunctionWriter::IsFreshHandle(Id id) const {
  const Op op = module_[id].op;
  if (module_.type_of(id).kind != ir::Type::Kind::kHandle || joined_handles_.contains(id))
    return false;
  return op != Op::OpLoad ||
         (IsRemovable(module_, id) &&
          module_.type_of(module_.operand(id, 0)).storage == StorageClass::UniformConstant);
}

void FunctionWriter::Write(const ir::Function& function) {
  out_.WriteLine(function.node);
  out_.Write(function.node);
  for (const Id parameter : function.parameters) out_.Write(parameter);
  if (function.body && !function.structured) {
    WriteBlocks(function);
  } else if (function.body) {
    BeginBlock(out_.FreshId());
    WriteVariables(function);
    WriteRegion(function.body);
  }
  out_.Write(Op::OpFunctionEnd, {});
  out_.BlockEnded();
}

void FunctionWriter::WriteVariables(const ir::Function& function) {
  for (const Id variable : function.variables) {
    out_.WriteLine(variable);
    out_.Write(variable);
  }
  out_.BeginBody(function);
}

void FunctionWriter::WriteBlocks(const ir::Function& function) {
  const Range nodes = module_[function.body].nodes;
  Op previous = Op::OpNop;
  for (uint32_t i = 0; i < nodes.size; ++i) {
    const Id id = module_.at(nodes, i);
    if (HasTrait(previous, ir::kTerminator)) {
      out_.BlockEnded();
    } else if (module_[id].op == Op::OpPhi) {
      out_.WriteLine(id);
    } else if (i != 0 && previous != Op::OpSelectionMerge && previous != Op::OpLoopMerge) {
      out_.WriteValues(id);
      out_.WritePlace(id);
    }
    out_.Write(id);
    previous = module_[id].op;
    if (i == 0) WriteVariables(function);
  }
}

FunctionWriter::Target& FunctionWriter::TargetOf(LabelId label) {
  Target& target = targets_[label.index];
  if (target.block == 0) {
    target = {out_.FreshId(), static_cast<uint32_t>(predecessors_.size())};
    predecessors_.resize(predecessors_.size() + module_[label].edges);
  }
  return target;
}

// Notes that the current block takes this exit, and gives the block that it leads to.
uint32_t FunctionWriter::Edge(ir::Exit exit) {
  const Target target = TargetOf(exit.label);
  if (exit.edge < module_[exit.label].edges) predecessors_[target.first_edge + exit.edge] = block_;
  return target.block;
}

// Whether it has no control flow but a test that ends the loop.
bool FunctionWriter::HasStraightEnd(Id loop) const {
  const Id test = BottomTest(module_, loop);
  return std::ranges::none_of(module_.ids(module_[module_.construct(loop).region(1)].nodes),
                              [&](Id id) { return ir::IsConstruct(module_[id].op) && id != test; });
}

void FunctionWriter::BeginBlock(uint32_t block, bool plain) {
  if (block_ != 0) out_.BlockEnded();
  out_.Write(Op::OpLabel, {block});
  block_ = block;
  plain_block_ = plain;
}

void FunctionWriter::BeginLabel(LabelId label) {
  const Target target = TargetOf(label);
  const ir::Label edges = module_[label];
  BeginBlock(target.block);
  if (edges.edges == 0 && label != context_.next) return out_.Write(Op::OpUnreachable, {});
  for (const Id phi : module_.ids(edges.phis)) {
    operands_ = {out_.IdOf(module_[phi].type), out_.IdOf(phi)};
    for (uint32_t edge = 0; edge < edges.edges; ++edge) {
      operands_.push_back(out_.IdOf(module_.operand(phi, edge)));
      operands_.push_back(predecessors_[target.first_edge + edge]);
    }
    out_.Write(Op::OpPhi, operands_);
  }
}

// A header holds the body up to its first branch, so OpLoopMerge is written only then.
void FunctionWriter::DeclareLoop() {
  const Id loop = std::exchange(undeclared_loop_, {});
  if (!loop) return;
  const std::span<const uint32_t> control = module_.literals(loop).subspan(Construct::kLiterals);
  operands_ = {TargetOf(context_.loop_merge).block, TargetOf(context_.next).block};
  operands_.insert(operands_.end(), control.begin(), control.end());
  out_.WritePlace(loop);
  context_.continue_operand = out_.words.size() + 2;
  out_.Write(Op::OpLoopMerge, operands_);
}

// Before an instruction that cannot end a loop's header.
void FunctionWriter::LeaveHeader() {
  if (!undeclared_loop_) return;
  const uint32_t body = out_.FreshId();
  DeclareLoop();
  out_.Write(Op::OpBranch, {body});
  BeginBlock(body, true);
}

void FunctionWriter::WriteSelectionMerge(Id id, uint32_t merge_block) {
  LeaveHeader();
  out_.WritePlace(id);
  out_.Write(Op::OpSelectionMerge, {merge_block, module_.literal(id, Construct::kLiterals)});
}

void FunctionWriter::WriteRegion(RegionId region, LabelId own_merge) {
  const Range nodes = module_[region].nodes;
  for (uint32_t i = 0; i < nodes.size && !out_.overflowed; ++i) {
    const Id id = module_.at(nodes, i);
    out_.WriteValues(id);
    switch (module_[id].op) {
      case Op::Exit:
        if (module_.exit(id).label != own_merge) WriteExit(module_.exit(id));
        break;
      case Op::If: {
        bool took_next = false;
        const Id next = i + 1 < nodes.size ? module_.at(nodes, i + 1) : Id{};
        if (!WriteConditionalExit(id, next, took_next)) WriteIf(id);
        i += took_next ? 1 : 0;
        break;
      }
      case Op::Switch:
      case Op::Scope:
        WriteSwitch(id);
        break;
      case Op::Loop:
        WriteLoop(id);
        break;
      default:
        if (!IsRematerialized(id)) WriteInstruction(id);
    }
  }
}

void FunctionWriter::WriteNested(RegionId region) {
  out_.overflowed |= ++context_.depth > ir::kMaxNesting;
  WriteRegion(region);
  --context_.depth;
}

void FunctionWriter::WriteInstruction(Id id) {
  if (HasTrait(module_[id].op, ir::kTerminator)) LeaveHeader();
  for (const uint32_t operand : module_.operand_words(id)) {
    if (IsRematerialized({operand})) Rematerialize({operand});
  }
  out_.WritePlace(id);
  out_.Write(id);
}

void FunctionWriter::Rematerialize(Id id) {
  if (std::exchange(written_in_[id], block_) == block_) return;
  out_.overflowed |= ++context_.depth > 2 * ir::kMaxNesting;
  if (out_.HasId(id)) out_.Renumber(id);
  if (!out_.overflowed) WriteInstruction(id);
  --context_.depth;
}

void FunctionWriter::WriteExit(ir::Exit exit) {
  // The block that ends the body can begin the continue construct too.
  if (exit.label == context_.next && module_[exit.label].edges == 1 &&
      module_[exit.label].phis.size == 0 && context_.depth == context_.loop_depth &&
      (undeclared_loop_ ? context_.straight_end : plain_block_)) {
    TargetOf(exit.label).block = block_;
    if (!undeclared_loop_) out_.words[context_.continue_operand] = block_;
    return;
  }
  DeclareLoop();
  out_.Write(Op::OpBranch, {Edge(exit)});
}

// A test that only breaks or continues needs no merge block.
bool FunctionWriter::WriteConditionalExit(Id id, Id next, bool& took_next) {
  const Construct construct = module_.construct(id);
  const auto leaves = [&](uint32_t arm) {
    const LabelId label = module_.lone_exit(construct.region(arm)).label;
    return label && (label == context_.loop_merge || label == context_.next);
  };
  const uint32_t leaving = leaves(0) ? 0 : 1;
  if (!leaves(leaving) || context_.break_merge != context_.loop_merge ||
      module_.literal(id, Construct::kLiterals) != 0) {
    return false;
  }
  const RegionId other = construct.region(1 - leaving);
  took_next = module_.lone_exit(other).label == construct.merge && module_.exit(next).label &&
              module_.exit(next).label == context_.header;

  uint32_t targets[2];
  targets[leaving] = Edge(module_.lone_exit(construct.region(leaving)));
  targets[1 - leaving] = took_next ? Edge(module_.exit(next)) : out_.FreshId();
  if (!undeclared_loop_) out_.WritePlace(id);
  DeclareLoop();
  out_.Write(Op::OpBranchConditional, {out_.IdOf(module_.operand(id, 0)), targets[0], targets[1]});
  if (took_next) return true;
  BeginBlock(targets[1 - leaving], true);
  WriteRegion(other, construct.merge);
  return true;
}

void FunctionWriter::WriteIf(Id id) {
  const Construct construct = module_.construct(id);
  WriteSelectionMerge(id, TargetOf(construct.merge).block);
  // An empty arm needs no block, but the two targets must differ.
  uint32_t blocks[2] = {0, 0};
  operands_ = {out_.IdOf(module_.operand(id, 0)), 0, 0};
  for (const uint32_t arm : {1, 0}) {
    const ir::Exit exit = module_.lone_exit(construct.region(arm));
    const bool direct = exit.label == construct.merge && (arm == 1 || blocks[1] != 0);
    operands_[1 + arm] = direct ? Edge(exit) : blocks[arm] = out_.FreshId();
  }
  const std::span<const uint32_t> weights = module_.literals(id).subspan(Construct::kLiterals + 1);
  operands_.insert(operands_.end(), weights.begin(), weights.end());
  out_.Write(Op::OpBranchConditional, operands_);
  for (uint32_t arm = 0; arm < 2; ++arm) {
    if (blocks[arm] == 0) continue;
    BeginBlock(blocks[arm]);
    WriteNested(construct.region(arm));
  }
  BeginLabel(construct.merge);
}

// A Scope is a switch with nothing but a default.
void FunctionWriter::WriteSwitch(Id id) {
  const Construct construct = module_.construct(id);
  const bool scope = module_[id].op == Op::Scope;
  const Id selector = scope ? ir::IndexConstant(module_, 0) : module_.operand(id, 0);
  const uint32_t default_region = module_.literal(id, ir::SwitchCase::kDefaultLiteral);
  WriteSelectionMerge(id, TargetOf(construct.merge).block);

  std::vector<uint32_t> blocks(construct.region_count);
  const uint32_t merge_block = TargetOf(construct.merge).block;
  for (uint32_t i = 0; i < construct.region_count; ++i) {
    const LabelId entry = module_[construct.region(i)].entry;
    const ir::Exit exit = module_.lone_exit(construct.region(i));
    const bool direct = i == default_region && exit.label == construct.merge;
    blocks[i] = entry ? Edge({entry, 0}) : direct ? Edge(exit) : out_.FreshId();
  }
  operands_ = {out_.IdOf(selector), blocks[default_region]};
  for (uint32_t i = 0; !scope && i < module_.case_count(id); ++i) {
    const ir::SwitchCase entry = module_.switch_case(id, i);
    operands_.push_back(static_cast<uint32_t>(entry.value));
    if (module_.literal(module_[selector].type, 0) > 32) operands_.push_back(entry.value >> 32);
    operands_.push_back(blocks[entry.region]);
  }
  out_.Write(Op::OpSwitch, operands_);

  const LabelId outer = std::exchange(context_.break_merge, construct.merge);
  for (uint32_t i = 0; i < construct.region_count; ++i) {
    if (blocks[i] == merge_block) continue;
    const LabelId entry = module_[construct.region(i)].entry;
    entry ? BeginLabel(entry) : BeginBlock(blocks[i]);
    WriteNested(construct.region(i));
  }
  context_.break_merge = outer;
  BeginLabel(construct.merge);
}

void FunctionWriter::WriteLoop(Id id) {
  const Construct construct = module_.construct(id);
  const LabelId header = module_[construct.region(0)].entry;
  const LabelId next = module_[construct.region(1)].entry;
  DeclareLoop();
  out_.Write(Op::OpBranch, {Edge({header, 0})});

  constexpr size_t kLabelWords = 2;
  constexpr size_t kPhiWords = 7;
  const size_t first_phi = out_.words.size() + kLabelWords;
  BeginLabel(header);
  const Context outer = context_;
  context_.header = header;
  context_.next = next;
  context_.loop_merge = context_.break_merge = construct.merge;
  context_.loop_depth = context_.depth + 1;
  context_.straight_end = HasStraightEnd(id);
  undeclared_loop_ = id;
  WriteNested(construct.region(0));

  if (TargetOf(next).block != block_) BeginLabel(next);
  // While the header is still open, its OpLoopMerge needs the continue target.
  if (!undeclared_loop_) context_.next = {};
  WriteNested(construct.region(1));
  context_ = outer;
  if (out_.overflowed || module_[header].edges != 2) return;

  const uint32_t back_edge_block = predecessors_[TargetOf(header).first_edge + 1];
  for (uint32_t i = 1; i <= module_[header].phis.size; ++i) {
    out_.words[first_phi + i * kPhiWords - 1] = back_edge_block;
  }
  BeginLabel(construct.merge);
}

}  // namespace spvfold::binary
