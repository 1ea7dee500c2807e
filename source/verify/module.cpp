#include "verify/module.h"

#include <algorithm>

#include "grammar/first_word.h"

namespace spvfold::verify {
namespace {

std::string Printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

bool IsDebugSet(const std::string& name) {
  return name.starts_with("NonSemantic.") || name.find("DebugInfo") != std::string::npos;
}

}  // namespace

Status Module::Parse(std::span<const uint32_t> words) {
  words_.assign(words.begin(), words.end());
  if (words_.size() < grammar::kHeaderWords) return Status::Error("too short for a SPIR-V module");
  if (words_[0] != grammar::kMagicNumber) {
    std::transform(words_.begin(), words_.end(), words_.begin(), grammar::SwapBytes);
  }
  if (words_[0] != grammar::kMagicNumber) return Status::Error("not a SPIR-V module");

  for (size_t at = grammar::kHeaderWords; at < words_.size();) {
    const size_t count = grammar::WordCount(words_[at]);
    Instruction instruction;
    Status status = count == 0 || count > words_.size() - at
                        ? Status::Error("bad instruction length")
                        : Decode(std::span(words_).subspan(at, count), instruction);
    if (status.ok()) status = open_function_ ? AddToFunction(instruction) : AddGlobal(instruction);
    if (!status.ok()) return Status::Error(status.message() + " at word " + std::to_string(at));
    at += count;
  }
  return open_function_ ? Status::Error("a function has no end") : Status();
}

// Debug information becomes OpNop.
Status Module::Decode(std::span<const uint32_t> words, Instruction& instruction) {
  instruction.op = grammar::OpcodeOf(words[0]);
  const grammar::OpInfo& info = grammar::Info(instruction.op);
  if (!info.known())
    return Status::Error("unknown opcode " + std::to_string(words[0] & grammar::kOpCodeMask));
  const size_t head = 1 + info.has_type + info.has_result;
  if (words.size() < head) return Status::Error("bad instruction length");
  if (info.has_type) instruction.type = words[1];
  if (info.has_result) instruction.result = words[head - 1];
  instruction.operands = words.subspan(head);

  if (instruction.op == Op::OpTypeInt) {
    int_widths_[instruction.result] = instruction.operand(0);
  } else if (const auto it = int_widths_.find(instruction.type); it != int_widths_.end()) {
    const uint32_t width = it->second;
    int_widths_[instruction.result] = width;
  }
  if (instruction.op == Op::OpLine || instruction.op == Op::OpNoLine) instruction.op = Op::OpNop;
  if (instruction.op == Op::OpExtInst || instruction.op == Op::OpExtInstWithForwardRefsKHR) {
    const std::string& set = imports_[instruction.operand(0)];
    if (IsDebugSet(set)) instruction.op = Op::OpNop;
    if (set == "GLSL.std.450") {
      instruction.op = grammar::ExtendedOp(kFirstGlslOp, instruction.operand(1));
      instruction.operands = instruction.operands_from(2);
      if (!grammar::Info(instruction.op).known()) return Status::Error("unknown GLSL instruction");
    }
  }
  const grammar::OpInfo& decoded = grammar::Info(instruction.op);
  const size_t count = instruction.operands.size();
  const bool fits = count >= decoded.min_operands && count <= decoded.max_operands;
  return fits || instruction.op == Op::OpNop ? Status() : Status::Error("bad instruction length");
}

Status Module::AddGlobal(const Instruction& in) {
  switch (in.op) {
    case Op::OpExtInstImport:
      imports_[in.result] = grammar::ReadString(in.operands);
      break;
    case Op::OpEntryPoint: {
      const std::string name = grammar::ReadString(in.operands_from(2));
      entry_points_.push_back({static_cast<ExecutionModel>(in.operand(0)), in.operand(1),
                               Printable(name), in.operands_from(3 + name.size() / 4)});
      break;
    }
    case Op::OpExecutionMode:
    case Op::OpExecutionModeId:
      execution_modes_.push_back(in);
      break;
    case Op::OpName:
      names_[{in.operand(0), kNoMember}] = grammar::ReadString(in.operands_from(1));
      break;
    case Op::OpMemberName:
      names_[{in.operand(0), in.operand(1)}] = grammar::ReadString(in.operands_from(2));
      break;
    case Op::OpDecorate:
      decorations_[{in.operand(0), kNoMember, Decoration{in.operand(1)}}] = in.operand(2);
      break;
    case Op::OpMemberDecorate:
      decorations_[{in.operand(0), in.operand(1), Decoration{in.operand(2)}}] = in.operand(3);
      break;
    case Op::OpGroupDecorate:
      for (Id target : in.operands_from(1)) CopyDecorations(in.operand(0), target, kNoMember);
      break;
    case Op::OpGroupMemberDecorate:
      for (size_t i = 1; i + 1 < in.operands.size(); i += 2) {
        CopyDecorations(in.operand(0), in.operand(i), in.operand(i + 1));
      }
      break;
    case Op::OpFunction:
      open_function_ = &(functions_[in.result] = {});
      break;
    case Op::OpTypeForwardPointer:
      globals_.push_back(in);
      break;
    case Op::OpString:
    case Op::OpDecorationGroup:
    case Op::OpNop:
      break;
    default:
      if (in.result != 0) globals_.push_back(in);
  }
  return {};
}

Status Module::AddToFunction(const Instruction& instruction) {
  SourceFunction& function = *open_function_;
  if (instruction.op == Op::OpFunctionEnd) {
    open_function_ = nullptr;
    return OrderBlocks(function);
  }
  if (instruction.op == Op::OpFunctionParameter) {
    function.parameters.push_back(instruction.result);
  } else if (instruction.op == Op::OpLabel) {
    function.blocks.push_back({instruction.result, {}});
  } else if (instruction.op != Op::OpNop) {
    if (function.blocks.empty()) return Status::Error("an instruction outside any block");
    function.blocks.back().instructions.push_back(instruction);
  }
  return {};
}

void Module::CopyDecorations(Id group, Id target, uint32_t member) {
  for (auto it = decorations_.lower_bound({group, kNoMember, Decoration{}});
       it != decorations_.end() && std::get<0>(it->first) == group; ++it) {
    decorations_[{target, member, std::get<2>(it->first)}] = it->second;
  }
}

// Reverse post-order of a search that visits a header's merge block and continue target first.
Status Module::OrderBlocks(SourceFunction& function) const {
  if (function.blocks.empty()) return {};
  std::unordered_map<Id, SourceBlock*> unvisited;
  for (SourceBlock& block : function.blocks) {
    if (block.instructions.empty()) return Status::Error("an empty block");
    unvisited[block.label] = &block;
  }
  struct Visit {
    SourceBlock* block;
    std::vector<Id> pending;  // Taken from the back.
  };
  std::vector<Visit> stack;
  const auto visit = [&](Id label) {
    const auto node = unvisited.extract(label);
    if (node.empty()) return;
    const std::vector<Instruction>& body = node.mapped()->instructions;
    std::vector<Id> pending = Successors(body.back());
    const Instruction merge = body.size() > 1 ? body[body.size() - 2] : Instruction{};
    if (merge.op == Op::OpLoopMerge) pending.push_back(merge.operand(1));
    if (merge.op == Op::OpLoopMerge || merge.op == Op::OpSelectionMerge) {
      pending.push_back(merge.operand(0));
    }
    stack.push_back({node.mapped(), std::move(pending)});
  };

  std::vector<SourceBlock> ordered;
  for (visit(function.blocks[0].label); !stack.empty();) {
    if (stack.back().pending.empty()) {
      ordered.push_back(std::move(*stack.back().block));
      stack.pop_back();
    } else {
      const Id next = stack.back().pending.back();
      stack.back().pending.pop_back();
      visit(next);
    }
  }
  std::reverse(ordered.begin(), ordered.end());
  function.blocks = std::move(ordered);
  return {};
}

std::unordered_set<Id> Module::UsedBy(const EntryPoint& entry) const {
  const auto pointers = [](const Instruction& in) -> size_t {
    switch (in.op) {
      case Op::OpCompositeExtract:
      case Op::OpCompositeInsert:
      case Op::OpVectorShuffle:
      case Op::OpSelectionMerge:
      case Op::OpLoopMerge:
      case Op::OpSwitch:
      case Op::OpVariable:
        return 0;
      case Op::OpLoad:
      case Op::OpArrayLength:
        return 1;
      case Op::OpStore:
      case Op::OpCopyMemory:
        return 2;
      default:
        return std::string_view(grammar::Info(in.op).name).starts_with("OpImage") ? 1 : SIZE_MAX;
    }
  };
  std::unordered_set<Id> used;
  for (std::vector<Id> waiting = {entry.function}; !waiting.empty();) {
    const SourceFunction* const function = FindFunction(waiting.back());
    waiting.pop_back();
    for (size_t i = 0; function != nullptr && i < function->blocks.size(); ++i) {
      for (const Instruction& in : function->blocks[i].instructions) {
        if (in.op == Op::OpFunctionCall && !used.contains(in.operand(0)))
          waiting.push_back(in.operand(0));
        const auto ids = in.operands.first(std::min(pointers(in), in.operands.size()));
        used.insert(ids.begin(), ids.end());
      }
    }
  }
  return used;
}

const SourceFunction* Module::FindFunction(Id id) const {
  const auto it = functions_.find(id);
  return it == functions_.end() || it->second.blocks.empty() ? nullptr : &it->second;
}

std::optional<uint32_t> Module::Find(Id id, Decoration decoration, uint32_t member) const {
  const auto it = decorations_.find({id, member, decoration});
  return it == decorations_.end() ? std::nullopt : std::optional(it->second);
}

bool Module::HasAny(Decoration decoration) const {
  return std::ranges::any_of(
      decorations_, [&](const auto& entry) { return std::get<2>(entry.first) == decoration; });
}

std::string Module::Name(Id id, uint32_t member) const {
  const auto it = names_.find({id, member});
  return it == names_.end() ? "" : Printable(it->second);
}

std::vector<SwitchCase> Module::Cases(const Instruction& in) const {
  const auto width = int_widths_.find(in.operand(0));
  const uint32_t bits = width == int_widths_.end() ? 32 : width->second;
  const size_t words = bits > 32 ? 2 : 1;
  std::vector<SwitchCase> cases;
  for (size_t i = 2; i + words < in.operands.size(); i += words + 1) {
    uint64_t value = in.operand(i);
    if (bits > 32) value |= uint64_t{in.operand(i + 1)} << 32;
    if (bits < 32) value &= (1u << bits) - 1;
    cases.push_back({value, in.operand(i + words)});
  }
  return cases;
}

std::vector<Id> Module::Successors(const Instruction& in) const {
  if (in.op == Op::OpBranch) return {in.operand(0)};
  if (in.op == Op::OpBranchConditional) return {in.operand(1), in.operand(2)};
  if (in.op != Op::OpSwitch) return {};
  std::vector<Id> targets = {in.operand(1)};
  for (const SwitchCase& entry : Cases(in)) targets.push_back(entry.target);
  return targets;
}

}  // namespace spvfold::verify
