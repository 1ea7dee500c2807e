// Blocks, branches, phis and calls. A call is replaced by a fresh copy of the callee's blocks.
#include <algorithm>

#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

constexpr size_t kMaxCallDepth = 256;

}  // namespace

struct Lowerer::Call {
  std::optional<uint32_t> return_block;  // Nothing for the entry point.
  Slots result;
  std::unordered_map<Id, const SourceBlock*> sources;
  std::unordered_map<Id, uint32_t> blocks;  // Those that some branch reaches, by label.
  // Each predecessor writes a phi's value here, and the phi copies it. So phis act all at once.
  std::unordered_map<Id, Slots> incoming;
};

Status Lowerer::Run() {
  program_.model = entry_.model;
  program_.kernels = options_.kernels;
  program_.feeds = options_.feeds;
  if (entry_.model == ExecutionModel::Kernel || entry_.model == ExecutionModel::TaskNV ||
      entry_.model == ExecutionModel::MeshNV) {
    return Status::Error("an OpenCL kernel, or a task or mesh shader of SPV_NV_mesh_shader");
  }
  used_ = module_.UsedBy(entry_);
  ReadFloatModes();
  StartBlock(NewBlock());
  for (const Instruction& in : module_.globals()) {
    if (!out_.failed()) LowerGlobal(in);
  }
  ReadWorkgroupSize();
  Call call;
  LowerBody(entry_.function, call);
  if (out_.failed()) return Status::Error(out_.failure());
  NumberBlocks();
  return {};
}

uint32_t Lowerer::NewBlock() {
  block_numbers_.push_back(0);
  return static_cast<uint32_t>(block_numbers_.size() - 1);
}

void Lowerer::StartBlock(uint32_t block) {
  out_.ForgetProducts();
  block_numbers_[block] = static_cast<uint32_t>(program_.block_starts.size());
  program_.block_starts.push_back(static_cast<uint32_t>(program_.steps.size()));
}

void Lowerer::NumberBlocks() {
  for (Step& step : program_.steps) {
    if (step.code < Code::kJump || step.code > Code::kBranch) continue;
    step.b = block_numbers_[step.b];
    step.c = block_numbers_[step.c];
  }
}

// The function's first block continues the current one.
void Lowerer::LowerBody(Id id, Call& call) {
  const SourceFunction* function = module_.FindFunction(id);
  if (!function) return out_.Fail("a function without a body");
  if (std::ranges::count(call_stack_, id) != 0) return out_.Fail("recursion");
  if (call_stack_.size() >= kMaxCallDepth) return out_.Fail("calls nested more than 256 deep");
  if (!out_.Spend(function->blocks.size())) return;

  call_stack_.push_back(id);
  for (const SourceBlock& block : std::span(function->blocks).subspan(1)) {
    call.sources[block.label] = &block;
  }
  LowerBlock(function->blocks[0], call);
  for (const SourceBlock& block : std::span(function->blocks).subspan(1)) {
    const auto reached = call.blocks.find(block.label);
    if (reached == call.blocks.end()) {
      call.sources.erase(block.label);
    } else {
      StartBlock(reached->second);
      LowerBlock(block, call);
    }
  }
  call_stack_.pop_back();
}

void Lowerer::LowerBlock(const SourceBlock& block, Call& call) {
  for (const Instruction& in : block.instructions) {
    if (!out_.Spend(1)) return;
    if (&in == &block.instructions.back()) return LowerTerminator(in, block.label, call);
    if (in.op != Op::OpPhi) {
      LowerInstruction(in);
      continue;
    }
    Slots slots = out_.AllocateSlots(types_[in.type].words);
    out_.Copy(slots, call.incoming[in.result]);
    Define(in, std::move(slots));
  }
}

void Lowerer::LowerCall(const Instruction& in) {
  const SourceFunction* callee = module_.FindFunction(in.operand(0));
  for (size_t i = 0; callee && i < callee->parameters.size(); ++i) {
    Value argument = Get(in.operand(1 + i));
    out_.Spend(1 + argument.slots.size());
    values_[callee->parameters[i]] = std::move(argument);
  }
  const uint32_t return_block = NewBlock();
  Call call{return_block, out_.AllocateSlots(types_[in.type].words)};
  LowerBody(in.operand(0), call);
  StartBlock(return_block);
  Define(in, call.result);
}

void Lowerer::FeedPhis(Id from, Id to, Call& call) {
  const auto target = call.sources.find(to);
  if (target == call.sources.end()) return out_.Fail("unstructured control flow");
  if (!call.blocks.contains(to)) call.blocks[to] = NewBlock();
  for (const Instruction& phi : target->second->instructions) {
    if (phi.op != Op::OpPhi || !out_.Spend(phi.operands.size() / 16)) break;
    Slots& incoming = call.incoming[phi.result];
    if (incoming.empty()) incoming = out_.AllocateSlots(types_[phi.type].words);
    for (size_t i = 0; i + 1 < phi.operands.size(); i += 2) {
      if (phi.operand(i + 1) == from) out_.Copy(incoming, Words(phi.operand(i)));
    }
  }
}

void Lowerer::LowerTerminator(const Instruction& in, Id label, Call& call) {
  for (Id target : module_.Successors(in)) FeedPhis(label, target, call);
  switch (in.op) {
    case Op::OpBranch:
      return out_.Emit({.code = Code::kJump, .b = call.blocks[in.operand(0)]});
    case Op::OpBranchConditional:
      return out_.Emit({.code = Code::kBranch,
                        .a = GetWord(in.operand(0)),
                        .b = call.blocks[in.operand(1)],
                        .c = call.blocks[in.operand(2)]});
    case Op::OpSwitch:
      return LowerSwitch(in, call);
    case Op::OpReturnValue:
      out_.Copy(call.result, Words(in.operand(0)));
      [[fallthrough]];
    case Op::OpReturn:
      if (!call.return_block) return out_.Emit({Code::kExit});
      return out_.Emit({.code = Code::kJump, .b = *call.return_block});
    case Op::OpKill:
    case Op::OpTerminateInvocation:
      program_.stores_results = true;
      return out_.Emit({Code::kKill});
    case Op::OpEmitMeshTasksEXT:
    case Op::OpIgnoreIntersectionKHR:
    case Op::OpTerminateRayKHR:
      RecordCall(in, in.operands.first(std::min<size_t>(in.operands.size(), 3)));
      return out_.Emit({Code::kExit});
    case Op::OpUnreachable:
      return out_.Emit({Code::kUnreachable});
    default:
      return out_.Fail(std::string("a block that ends in ") + grammar::Info(in.op).name);
  }
}

// The tests come before every case in the order of blocks, so all lanes are sorted first.
void Lowerer::LowerSwitch(const Instruction& in, Call& call) {
  const Numbers selector = GetNumbers(in.operand(0));
  for (const SwitchCase& entry : module_.Cases(in)) {
    const Numbers hit =
        out_.Test(Op::OpIEqual, selector, out_.Constant(selector.shape, entry.value));
    const uint32_t next = NewBlock();
    out_.Emit(
        {.code = Code::kBranch, .a = hit.slots[0], .b = call.blocks[entry.target], .c = next});
    StartBlock(next);
  }
  out_.Emit({.code = Code::kJump, .b = call.blocks[in.operand(1)]});
}

void Lowerer::LowerBarrier(const Instruction& in) {
  if (KnownInteger(in.operand(0)) != static_cast<uint64_t>(Scope::Workgroup)) {
    return out_.Emit({Code::kSubgroupBarrier});
  }
  const uint32_t next = NewBlock();
  out_.Emit({.code = Code::kBarrier, .b = next});
  StartBlock(next);
}

}  // namespace spvfold::verify
