#include "simplify/walk.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "analysis/memory.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "simplify/walker.h"
#include "support/limits.h"

namespace spvfold::simplify {

using ir::Id;
using ir::Node;
using rules::PassRule;

namespace {

// Vulkan has Offset only for gathers, and front ends count on it to become ConstOffset elsewhere.
void MarkConstantOffset(rules::Builder& builder, Id read) {
  ir::Module& module = builder.module();
  const uint32_t mask = module.literal(read, 0);
  constexpr uint32_t kBoth = ImageOperands::kOffset | ImageOperands::kConstOffset;
  if ((mask & kBoth) != ImageOperands::kOffset || ir::ReadsStorageImage(module[read].op) ||
      !module[read].has(Node::kInterleaved) || !builder.Enabled(PassRule::kConstOffset)) {
    return;
  }
  // The ids before the mask, and then those of its lower bits. Grad has two.
  const uint32_t place = std::countr_one(module.literals(read).back()) +
                         std::popcount(mask & (ImageOperands::kConstOffset - 1)) +
                         ((mask & ImageOperands::kGrad) != 0 ? 1 : 0);
  if (!module[module.operand(read, place)].has(Node::kConstant)) return;
  module.set_literal(read, 0, mask ^ kBoth);
  builder.Note(PassRule::kConstOffset, read);
}

// A negative index is undefined behaviour if it is reached, but as a constant it would be invalid.
void HideNegativeIndices(rules::Builder& builder, Id chain) {
  ir::Module& module = builder.module();
  for (uint32_t i = 1; i < module[chain].id_count; ++i) {
    const Id index = module.operand(chain, i);
    if (IndexValue(module, index).value_or(0) <= INT64_MAX || !module.type_of(index).is_signed)
      continue;
    module.set_operand(chain, i,
                       builder.Append(module.Add(Op::OpCopyObject, module[index].type, {index})));
  }
}

}  // namespace

Walker::Walker(rules::Builder& builder, Reach reach)
    : out_(builder),
      module_(builder.module()),
      reach_(reach),
      facts_(module_),
      step_budget_(kBaseSteps + kStepsPerNode * module_.code_size),
      size_budget_(kBaseGrowth + kGrowthPerNode * module_.code_size),
      map_(module_.canonical),
      joins_(builder, environment_, map_),
      accesses_(builder),
      memory_(builder, environment_, accesses_, facts_, map_, steps_),
      is_needed_(module_.functions.size()),
      may_gain_edges_(module_.functions.size()) {
  if (module_.debug.present()) journal_.emplace(module_, environment_, memory_, map_);
}

void Walker::Run() {
  for (uint32_t i = 0; i < facts_.functions.size(); ++i) {
    if (facts_.calls.functions[i].root) Need(i);
  }
  std::vector<ir::Function> built(module_.functions.size());
  for (size_t i = 0; i < built.size(); ++i)
    built[i] = {.node = module_.functions[i].node, .live = false};
  for (size_t next = 0; next < needed_.size();) {
    const uint32_t index = needed_[next++];
    built[index] = WalkFunction(index);
  }
  module_.functions = std::move(built);
  if (journal_) journal_->Finish();
  out_.Forget();
  for (const uint32_t index : needed_)
    module_.functions[index].controls = std::move(facts_.calls.functions[index].controls);
  module_.changes |= ir::Changed::kBody | ir::Changed::kUses;
  if (reach_ == Reach::kExpand) module_.changes |= ir::Changed::kArithmetic;
  if (joins_.scopes() != 0) module_.changes |= ir::Changed::kExits;
  if (accesses_.stores_again()) module_.changes |= ir::Changed::kStores;
}

// Legalizing an exit from several constructs at once gives them new edges.
bool Walker::MayGainEdges(uint32_t function) {
  std::optional<bool>& known = may_gain_edges_[function];
  if (!known) known = analysis::MayGainEdges(module_, module_.functions[function]);
  return *known;
}

void Walker::Need(uint32_t function) {
  calls_ = true;
  if (!is_needed_[function]) needed_.push_back(function);
  is_needed_[function] = true;
}

ir::Function Walker::WalkFunction(uint32_t index) {
  const ir::Function& function = module_.functions[index];
  const FunctionFacts& facts = facts_.functions[index];
  if (!function.body) return function;
  const analysis::CallGraph::Function& called = facts_.calls.functions[index];
  out_.BeginFunction(called.controls);
  function_ = index;
  calls_ = false;
  environment_.BeginFunction(promotes_, std::min<uint64_t>(facts.size, size_budget_));
  environment_.Open();
  joins_.set_reachable(true);
  accesses_.Clear();
  memory_.BeginFunction(called.entry_point && called.callers == 0);
  for (const Id parameter : function.parameters) Bind(parameter, parameter);
  in_blocks_ = !function.structured;
  if (in_blocks_) out_.Append(module_.at(module_[function.body].nodes, 0));
  for (const Id variable : function.variables) memory_.Declare(variable, false);
  if (journal_) journal_->Enter(index, {});
  in_blocks_ ? WalkBlocks(function, facts) : WalkRegion(function.body);
  if (journal_) journal_->Leave();
  module_.promotes &= !environment_.given_up();
  environment_.Rollback();
  environment_.Close();
  return {function.node,
          function.parameters,
          memory_.TakeVariables(),
          module_.AddRegion({out_.Seal(0)}),
          function.structured,
          /*live=*/true,
          function.sealed,
          calls_};
}

// Each block is folded by itself, knowing only the variables that just the first block writes.
void Walker::WalkBlocks(const ir::Function& function, const FunctionFacts& facts) {
  const ir::Range nodes = module_[function.body].nodes;
  std::vector<Id> phis;
  bool in_first = true;
  for (uint32_t i = 1; i < nodes.size; ++i) {
    const Id id = module_.at(nodes, i);
    const Op op = module_[id].op;
    if (op == Op::OpLabel) {
      if (std::exchange(in_first, false)) {
        memory_.Clobber(Writes(facts.later_writes));
        if (journal_) journal_->Repeats(function.body, i);
        environment_.Open();
      }
      environment_.Rollback();
      out_.Forget();
      accesses_.Clear();
    }
    if (journal_) journal_->Visit(id);
    if (op == Op::OpLabel) {
      out_.Append(id);
    } else if (op == Op::OpPhi) {
      phis.push_back(out_.Append(module_.Copy(id, [](Id operand) { return operand; })));
      Bind(id, phis.back());
    } else if (ir::HasTrait(op, ir::kTerminator)) {
      out_.Append(CopyMapped(id));
    } else {
      WalkInstruction(id);
    }
  }
  if (!in_first) environment_.Close();
  for (const Id phi : phis) {
    for (uint32_t i = 0; i < module_[phi].id_count; ++i) {
      module_.set_operand(phi, i, Map(module_.operand(phi, i)));
    }
  }
}

void Walker::WalkRegion(ir::RegionId region, ir::LabelId taken) {
  const ir::Range nodes = module_[region].nodes;
  ++nesting_;
  steps_ += nodes.size;
  if (attempt_ == nullptr && !returns_.empty()) inlined_ += nodes.size;
  for (uint32_t i = 0; i < nodes.size && !stopped(); ++i) {
    const Id id = module_.at(nodes, i);
    const Op op = module_[id].op;
    if (journal_) journal_->Visit(id);
    if (op == Op::Exit) {
      WalkExit(module_.exit(id), taken);
    } else if (ir::IsConstruct(op)) {
      WalkConstruct(id);
    } else {
      WalkInstruction(id);
    }
  }
  --nesting_;
}

void Walker::WalkConstruct(Id id) {
  switch (module_[id].op) {
    case Op::If:
      return WalkIf(id);
    case Op::Switch:
      return WalkSwitch(id);
    case Op::Loop:
      return WalkLoop(id);
    default:
      return WalkScope(module_.construct(id).merge, module_.construct(id).first_region);
  }
}

void Walker::WalkInstruction(Id id) {
  const Op op = module_[id].op;
  if (module_[id].attributes.has(ir::Attributes::kSealed)) return Effect(id);
  if (ir::HasTrait(op, ir::kReusable)) return Compute(id);
  if (op == Op::OpLoad) return Load(id);
  if (op == Op::OpStore) return Store(id);
  WalkOther(id);
}

void Walker::WalkOther(Id id) {
  const Op op = module_[id].op;
  switch (op) {
    case Op::OpCopyMemory:
      return CopyMemory(id);
    case Op::OpFunctionCall:
      return Call(id);
    case Op::OpReturn:
    case Op::OpReturnValue:
      return Return(id);
    case Op::OpUndef:
      if (const Id undef = Undef(module_, module_[id].type)) return Bind(id, undef);
      break;
    default:
      if (ir::HasTrait(op, ir::kWritesLastOperand) &&
          (SplitPointerResult(id) || UseStructResult(id)))
        return;
      if (!ir::HasTrait(op, ir::kRemovable)) return Effect(id);
  }
  Compute(id);
}

// An instruction with no effect but its result.
void Walker::Compute(Id id) {
  const Op op = module_[id].op;
  const uint32_t before = out_.position();
  const Id copy = CopyMapped(id);
  if (ir::IsAccessChain(op) || op == Op::OpPtrAccessChain) HideNegativeIndices(out_, copy);
  if (ir::HasTrait(op, ir::kReadsImage)) MarkConstantOffset(out_, copy);
  if (repeating_) module_[copy].attributes.feeds |= ir::Feeds::kRepeated;
  const Id value = out_.Add(copy);
  Bind(id, value);
  const bool into_local = ir::IsAccessChain(op) && memory_.RootOf(value) != 0;
  if (!into_local) size_ += out_.position() - before;
  // An index into local memory that is not a literal would have kept the chain and the access.
  visited_ += !into_local ? 1 : module_[module_.operand(id, 1)].has(Node::kGlobal) ? 0 : 2;
}

void Walker::Load(Id load) {
  const Id value = memory_.LoadWhole(Map(module_.operand(load, 0)), module_[load].type);
  if (!value) return Bind(load, LoadFromMemory(load));
  out_.Note(PassRule::kPromote, load);
  Bind(load, out_.KeepNonUniform(load, value));
}

Id Walker::LoadFromMemory(Id load) {
  const Id pointer = Map(module_.operand(load, 0));
  const bool local = memory_.RootOf(pointer) != 0;
  if (local) {
    out_.Replacing(load);
    if (const Id value = memory_.Load(pointer, module_[load].type)) {
      out_.Note(PassRule::kPromote, load);
      return out_.KeepNonUniform(load, value);
    }
  }
  // An ordered load may make others' writes visible.
  if (!IsPlainAccess(module_, load)) out_.MemoryChanged();
  ++visited_;
  const uint32_t before = out_.position();
  const Id value = accesses_.Load(CopyMapped(load));
  size_ += uint64_t{out_.position() - before} * (local ? 2 : 1);
  if (module_.type_of(load).aggregate()) module_.changes |= ir::Changed::kAggregates;
  if (local) memory_.Loaded(pointer, value);
  return value;
}

void Walker::Store(Id store) {
  const Id pointer = Map(module_.operand(store, 0));
  const Id value = Map(module_.operand(store, 1));
  const RootId whole = memory_.StoreWhole(pointer, value);
  const RootId root = whole != 0 ? whole : memory_.RootOf(pointer);
  const bool stays = root == 0 || module_[facts_.roots[root].node].has(Node::kOwnOutput);
  if (root != 0) {
    if (whole == 0) {
      out_.Replacing(module_.operand(store, 0));
      out_.StandingAt(store);
      if (!memory_.Store(pointer, value)) return;
    }
    // An array that only this store indexes dynamically can become a table of constants.
    const uint32_t other_stores = module_[value].has(Node::kConstant) ? 1 : 0;
    filled_ += facts_.roots[root].dynamic_stores > other_stores ? 1 : 0;
  }
  // No other name leads to a variable of one leaf that is followed, and no load of it is logged.
  if (whole != 0 && !stays) {
    out_.Append(CopyMapped(store));
    return;
  }
  const bool written = accesses_.Store(CopyMapped(store));
  if (!stays) return;
  ++visited_;
  size_ += written ? 1 : 0;
  if (written && analysis::WritesSharedMemory(module_, store)) out_.MemoryChanged();
}

// A copy to or from local memory is a load and a store.
void Walker::CopyMemory(Id id) {
  const Id target = module_.operand(id, 0);
  const Id source = module_.operand(id, 1);
  const Id type = module_.type_of(source).element;
  if (!IsPlainAccess(module_, id) || module_.type(type).leaves == 0 ||
      module_.type_of(target).element != type ||
      (memory_.RootOf(Map(target)) == 0 && memory_.RootOf(Map(source)) == 0)) {
    return Effect(id);
  }
  const Id load = module_.Add(Op::OpLoad, type, {source});
  const Id store = module_.Add(Op::OpStore, {}, {target, load});
  out_.Derive(load, id);
  out_.Derive(store, id);
  Load(load);
  Store(store);
}

// Modf and its kin, on constants, are a constant and a store.
bool Walker::SplitPointerResult(Id id) {
  const uint32_t count = module_[id].id_count - 1U;
  const Id pointer = module_.operand(id, count);
  const std::array<Id, 2> types = {module_[id].type, module_.type_of(pointer).element};
  std::array<eval::Value, 2> operands;
  std::array<eval::Value, 2> results;
  if (count > operands.size()) return false;
  for (uint32_t i = 0; i < count; ++i) {
    if (!ReadConstant(module_, Map(module_.operand(id, i)), operands[i])) return false;
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (!module_.type(types[i]).numeric || module_.type(types[i]).storage_only) return false;
    results[i].shape = module_.type(types[i]).shape;
  }
  // A store through a physical pointer would need an alignment.
  if (module_.type_of(pointer).storage == StorageClass::PhysicalStorageBuffer ||
      !out_.Evaluate(id, std::span(operands).first(count), results)) {
    return false;
  }
  out_.Note(rules::Event::Kind::kFired, rules::Table::Get().Evaluation(module_[id].op), id);
  Bind(id, MakeConstant(module_, types[0], results[0]));
  const Id store =
      module_.Add(Op::OpStore, {}, {pointer, MakeConstant(module_, types[1], results[1])});
  out_.Derive(store, id);
  Store(store);
  return true;
}

// Modf and Frexp have twins that give both results in a struct, which lets a local leave memory.
bool Walker::UseStructResult(Id id) {
  const Op op = module_[id].op;
  const Id pointer = module_.operand(id, 1);
  const Id second = module_.type_of(pointer).element;
  if ((op != Op::GlslModf && op != Op::GlslFrexp) || memory_.RootOf(Map(pointer)) == 0 ||
      !out_.Enabled(PassRule::kPromote) || !out_.MayMerge(id) || !module_.type_of(id).numeric ||
      !module_.type(second).numeric) {
    return false;
  }
  out_.Note(PassRule::kPromote, id);
  out_.Replacing(id);
  const Id pair = out_.Make(op == Op::GlslModf ? Op::GlslModfStruct : Op::GlslFrexpStruct,
                            MakeType(module_, Op::OpTypeStruct, {module_[id].type, second}),
                            {Map(module_.operand(id, 0))});
  Bind(id, out_.KeepNonUniform(id, out_.Extract(pair, 0)));
  const Id store = module_.Add(Op::OpStore, {}, {pointer, out_.Extract(pair, 1)});
  out_.Derive(store, id);
  Store(store);
  ++size_;
  ++visited_;
  return true;
}

// An instruction that stays as it is, and may write whatever it can reach.
void Walker::Effect(Id id) {
  const Id copy = out_.Append(CopyMapped(id));
  Bind(id, copy);
  ++size_;
  ++visited_;
  if (ir::HasTrait(module_[id].op, ir::kTerminator)) joins_.set_reachable(false);
  const bool inert = IsNonSemantic(module_, id);
  for (uint32_t i = 0; i < module_[copy].id_count; ++i) {
    const Id operand = module_.operand(copy, i);
    if (const std::optional<uint32_t> callee = module_.FunctionIndex(operand)) {
      Need(*callee);
      if (inert) continue;
      const FunctionFacts& facts = facts_.functions[*callee];
      const RootId all = Facts::kAllPrivates;
      memory_.Clobber(facts.recursive ? std::span(&all, 1) : std::span(facts.private_writes));
    } else if (!inert) {
      memory_.Clobber(memory_.RootOf(operand));
    }
  }
  if (inert) return;
  out_.MemoryChanged();
  out_.InvocationsChanged();
  if (joins_.reachable()) accesses_.Note(analysis::EffectOf(module_, copy));
}

void Walker::Call(Id id) {
  const std::optional<uint32_t> callee = module_.FunctionIndex(module_.operand(id, 0));
  if (!callee || !ShouldInline(id, *callee)) return Effect(id);
  out_.Note(PassRule::kInline, id);
  Inline(id, *callee);
}

bool Walker::ShouldInline(Id call, uint32_t callee) {
  const ir::Function& function = module_.functions[callee];
  const FunctionFacts& facts = facts_.functions[callee];
  if (reach_ != Reach::kExpand || in_blocks_ || !function.structured || facts.recursive ||
      !out_.Enabled(PassRule::kInline) ||
      module_[call].id_count != function.parameters.size() + 1 || facts.keeps_calls) {
    return false;
  }
  // The back edge must post-dominate the continue target, and several returns need a phi.
  const ir::Type& result = module_.type_of(call);
  const bool can_merge = result.kind == ir::Type::Kind::kVoid || result.leaves != 0;
  if (!facts.single_exit && (in_continuing_ || !can_merge || !MayGainEdges(callee))) return false;

  const analysis::CallGraph::Function& called = facts_.calls.functions[callee];
  const uint32_t max_size = called.root           ? kMaxKeptCalleeSize
                            : called.callers == 1 ? UINT32_MAX
                                                  : kMaxSharedCalleeSize;
  if (facts.size > max_size && called.root) return false;
  const bool affordable =
      facts.size <= max_size && steps_ < step_budget_ && size_ < size_budget_ &&
      (attempt_ != nullptr || inlined_ < kBaseInlined + kStepsPerNode * module_.code_size) &&
      returns_.size() < kMaxInlineDepth && nesting_ + facts.nesting < kMaxInlineNesting;
  if (!affordable) out_.Note(PassRule::kInline, call, rules::Event::Kind::kOverBudget);
  return affordable;
}

void Walker::Inline(Id call, uint32_t index) {
  const ir::Function& callee = module_.functions[index];
  const uint32_t caller = std::exchange(function_, index);
  for (uint32_t i = 0; i < callee.parameters.size(); ++i) {
    const Id parameter = callee.parameters[i];
    Bind(parameter, out_.KeepNonUniform(parameter, Map(module_.operand(call, i + 1))));
  }
  const bool has_result = module_.type_of(call).kind != ir::Type::Kind::kVoid;
  returns_.push_back(joins_.Open(Joins::Kind::kScope, std::span(&call, has_result ? 1 : 0)));
  for (const Id variable : callee.variables) memory_.Declare(variable, true);
  if (journal_) journal_->Enter(index, call);
  WalkRegion(callee.body);
  if (journal_) journal_->Leave();
  returns_.pop_back();
  function_ = caller;
  joins_.CloseScope();
}

void Walker::Return(Id id) {
  if (returns_.empty()) return Effect(id);
  const Id value = Map(module_.operand(id, 0));
  joins_.Leave(returns_.back(), std::span(&value, joins_.result_count(returns_.back())));
}

void Walk(rules::Builder& builder, Reach reach) { Walker(builder, reach).Run(); }

}  // namespace spvfold::simplify
