#include "analysis/facts.h"

#include <algorithm>
#include <utility>

#include "ir/annotations.h"
#include "ir/traits.h"

namespace spvfold::analysis {
namespace {

using ir::Id;
using ir::Module;
using ir::Node;

constexpr size_t kMaxListedPrivates = 256;
constexpr uint32_t kMaxSize = 1 << 28;
constexpr uint32_t kConstructSize = 4;

class Analysis {
 public:
  Analysis(Module& module, Facts& facts, bool find_leaks)
      : module_(module), facts_(facts), find_leaks_(find_leaks) {}

  void Run() {
    facts_.roots.resize(1);
    facts_.loops.resize(1);
    facts_.functions.resize(module_.functions.size());
    loop_parents_.resize(1);
    open_loops_.assign(1, true);
    size_t variables = module_.declarations.size() / 16;
    for (const ir::Function& function : module_.functions)
      variables += function.variables.size() + function.parameters.size();
    facts_.roots.reserve(variables);
    facts_.writes.reserve(2 * variables);

    for (const Id id : module_.declarations) {
      if (module_[id].op == Op::OpVariable) AddVariable(id);
    }
    facts_.private_end = static_cast<RootId>(facts_.roots.size());

    for (const uint32_t root : module_.root_functions) {
      facts_.functions[root].root = true;
      FindCallsFrom(root);
    }
    for (const uint32_t function : order_) ScanFunction(function);
    SpreadControls();
  }

 private:
  RootId AddRoot(Id id) {
    facts_.roots.push_back({.node = id});
    return module_[id].aux = static_cast<RootId>(facts_.roots.size() - 1);
  }

  void AddVariable(Id id) {
    module_[id].aux = 0;
    if (!module_[id].has(Node::kLocalMemory)) return;
    RootFacts& root = facts_.roots[AddRoot(id)];
    root.whole_value = module_.operand(id, 0);
    root.writes = root.whole_value ? 1 : 0;
  }

  void ListCallees(uint32_t function) {
    if (!module_.functions[function].calls) return;
    ForEachNode(module_, module_.functions[function].body, [&](Id id) {
      const Op op = module_[id].op;
      if (op == Op::OpStore || ir::HasTrait(op, ir::kRemovable)) return;
      for (const uint32_t operand : module_.operand_words(id)) {
        if (const std::optional<uint32_t> callee = FunctionIndex(module_, {operand})) {
          facts_.functions[function].callees.push_back(*callee);
          ++facts_.functions[*callee].callers;
        }
      }
    });
  }

  // Orders the functions so that callees come first, without recursion.
  void FindCallsFrom(uint32_t root) {
    enum State : uint8_t { kNew, kOpen, kDone };
    states_.resize(module_.functions.size(), kNew);
    std::vector<std::pair<uint32_t, size_t>> stack;
    const auto enter = [&](uint32_t function) {
      if (states_[function] != kNew) return;
      states_[function] = kOpen;
      ListCallees(function);
      stack.emplace_back(function, 0);
    };
    enter(root);
    while (!stack.empty()) {
      const uint32_t function = stack.back().first;
      const std::vector<uint32_t>& callees = facts_.functions[function].callees;
      if (stack.back().second < callees.size()) {
        enter(callees[stack.back().second++]);
        continue;
      }
      states_[function] = kDone;
      order_.push_back(function);
      stack.pop_back();
    }
    scanned_.resize(module_.functions.size());
  }

  void SpreadControls() {
    for (const Id id : module_.preamble) {
      const std::optional<uint32_t> entry = FunctionIndex(module_, module_.operand(id, 0));
      if (module_[id].op != Op::OpEntryPoint || !entry) continue;
      facts_.functions[*entry].entry_point = true;
      facts_.functions[*entry].controls.Include(
          EntryPointControls(module_, module_.operand(id, 0)));
    }
    for (const uint32_t function : order_) {
      const Id node = module_.functions[function].node;
      if (module_.functions[function].sealed) {
        facts_.functions[function].controls.Include(ir::UnknownControls());
      } else if (FindDecoration(module_, node, Decoration::LinkageAttributes)) {
        facts_.functions[function].controls.Include(StrictestControls(module_));
      }
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (auto caller = order_.rbegin(); caller != order_.rend(); ++caller) {
        const FunctionFacts& from = facts_.functions[*caller];
        for (const uint32_t callee : from.callees) {
          if (callee != *caller)
            changed |= facts_.functions[callee].controls.Include(from.controls);
        }
      }
    }
  }

  void ScanFunction(uint32_t index) {
    const ir::Function& function = module_.functions[index];
    current_ = &facts_.functions[index];
    const size_t first_write = facts_.writes.size();
    const ir::Limits limits = LimitsOf(module_, function.node);
    const bool unknown = !function.body || (limits & ir::Limit::kReplaceable) != 0;
    current_->keeps_calls = (limits & ir::Limit::kKeepsCall) != 0;
    for (const Id parameter : function.parameters) {
      module_[parameter].aux = 0;
      const bool keeps = (LimitsOf(module_, parameter) & ir::Limit::kKeepsCall) != 0;
      current_->keeps_calls |= keeps;
      if (module_.type_of(parameter).kind != ir::Type::Kind::kPointer) continue;
      facts_.roots[AddRoot(parameter)].escapes = unknown || keeps;
    }
    for (const Id variable : function.variables) {
      ScanOperands(variable, 0);
      AddVariable(variable);
      // Its initializer could not be repeated at each call.
      current_->keeps_calls |=
          module_[variable].op != Op::OpVariable && module_[variable].id_count > 1;
    }
    if (unknown) WriteAnything();

    phis_.clear();
    blocks_ = 0;
    ScanRegion(function.body);
    for (const Id phi : phis_.view()) ScanOperands(phi, 0);
    const Op last = module_[module_.last(function.body)].op;
    current_->single_exit &=
        current_->returns == 1 && (last == Op::OpReturn || last == Op::OpReturnValue);
    const auto end = static_cast<uint32_t>(facts_.writes.size());
    if (blocks_ > 1) current_->later_writes = {second_block_, end - second_block_};

    std::vector<RootId>& privates = current_->private_writes;
    std::copy_if(facts_.writes.begin() + static_cast<ptrdiff_t>(first_write), facts_.writes.end(),
                 std::back_inserter(privates),
                 [&](RootId root) { return root < facts_.private_end; });
    std::sort(privates.begin(), privates.end());
    privates.erase(std::unique(privates.begin(), privates.end()), privates.end());
    if (privates.size() > kMaxListedPrivates) privates = {Facts::kAllPrivates};
    scanned_[index] = true;
  }

  void ScanPhis(ir::LabelId label) {
    for (const Id phi : module_.ids(module_[label].phis)) {
      Define(phi);
      phis_.push_back(phi);
    }
  }

  void ScanRegion(ir::RegionId region) {
    ScanPhis(module_[region].entry);
    for (const Id id : module_.ids(module_[region].nodes)) Scan(id);
  }

  void Define(Id id) {
    module_[id].aux = 0;
    if (loop_ != 0 && !homes_.empty()) homes_[id.index] = loop_;
  }

  void Use(Id value) {
    if (homes_.empty()) return;
    for (uint32_t loop = homes_[value.index]; !open_loops_[loop]; loop = loop_parents_[loop]) {
      facts_.loops[loop].leaks = true;
      homes_[value.index] = loop_parents_[loop];
    }
  }

  RootId RootOf(Id pointer) const { return facts_.RootOf(module_[pointer]); }

  void Write(RootId root, Id whole_value = {}) {
    if (root == 0) return;
    facts_.writes.push_back(root);
    ++facts_.roots[root].writes;
    facts_.roots[root].whole_value = whole_value;
  }

  void WriteAnything() {
    facts_.writes.push_back(Facts::kAllPrivates);
    WriteShared();
  }

  void WriteShared() {
    current_->writes_shared = true;
    facts_.loops[loop_].writes_shared = true;
  }

  // Pointers among these operands escape, and functions among them may be called.
  void ScanOperands(Id id, uint32_t first) {
    for (const uint32_t operand : module_.operand_words(id).subspan(first)) {
      facts_.roots[RootOf({operand})].escapes = true;
      if (const std::optional<uint32_t> callee = FunctionIndex(module_, {operand})) Call(*callee);
    }
  }

  void Grow(uint32_t size) { current_->size = std::min(current_->size + size, kMaxSize); }

  [[gnu::always_inline]] void Scan(Id id) {
    const Node& node = module_[id];
    Define(id);
    if (node.op == Op::OpPhi) return phis_.push_back(id);
    // Only the `aux` of a pointer with a root, or of a rare global, is not 0.
    uint32_t roots = 0;
    for (const uint32_t operand : module_.operand_words(id)) {
      Use({operand});
      roots |= module_[Id{operand}].aux;
    }
    if (node.attributes.has(ir::Attributes::kFeedsInvariant) &&
        module_.type_of(id).is(eval::Kind::kFloat)) {
      current_->feeds_invariant = facts_.loops[loop_].feeds_invariant = true;
    }
    if (node.attributes.has(ir::Attributes::kSealed)) {
      ScanOperands(id, 0);
      WriteShared();
    }
    if (roots != 0 && ScanAccess(id)) return;
    Grow(1);
    if (roots == 0 && ir::HasTrait(node.op, ir::kRemovable)) return;
    if (ir::IsConstruct(node.op)) return ScanConstruct(id);
    if (node.op == Op::Exit) return ScanExit(module_.exit(id));
    ScanEffect(id);
  }

  [[gnu::noinline]] void ScanEffect(Id id) {
    const Node& node = module_[id];
    if (node.op == Op::OpFunctionCall) return ScanCall(id);
    if (node.op == Op::OpLabel && ++blocks_ == 2) {
      second_block_ = static_cast<uint32_t>(facts_.writes.size());
    }
    if (node.op == Op::OpReturn || node.op == Op::OpReturnValue) {
      ++current_->returns;
    } else if (ir::HasTrait(node.op, ir::kTerminator)) {
      current_->single_exit = false;
    }
    if (!ir::HasTrait(node.op, ir::kRemovable) && WritesSharedMemory(module_, id)) WriteShared();
    if (ir::HasTrait(node.op, ir::kWritesLastOperand)) {
      Write(RootOf(module_.operand(id, node.id_count - 1U)));
    } else if (node.op == Op::OpCopyMemory && IsPlainAccess(module_, id)) {
      Write(RootOf(module_.operand(id, 0)));
    } else if (!IsNonSemantic(module_, id)) {
      ScanOperands(id, 0);
    }
  }

  // Says whether the instruction only reaches into local memory.
  bool ScanAccess(Id id) {
    const Op op = module_[id].op;
    const Id pointer = module_.operand(id, 0);
    const RootId root = RootOf(pointer);
    if (root == 0) return false;
    if (ir::IsAccessChain(op) || op == Op::OpCopyObject) {
      module_[id].aux = root;
      // Unrolling would make the access free, so only now does it count.
      if (HasDynamicIndex(id)) Grow(2);
      return true;
    }
    if ((op != Op::OpLoad && op != Op::OpStore) || !IsPlainAccess(module_, id)) return false;
    if (op == Op::OpLoad) return true;
    if (module_[module_.operand(id, 1)].aux != 0 || module_[id].id_count > 2) ScanOperands(id, 1);
    Write(root, pointer == facts_.roots[root].node ? module_.operand(id, 1) : Id{});
    facts_.roots[root].dynamic_stores += HasDynamicIndex(pointer) ? 1 : 0;
    if (WritesSharedMemory(module_, id)) WriteShared();
    return true;
  }

  bool HasDynamicIndex(Id chain) const {
    if (!ir::IsAccessChain(module_[chain].op)) return false;
    const std::span<const uint32_t> indices = module_.operand_words(chain).subspan(1);
    return std::any_of(indices.begin(), indices.end(),
                       [&](uint32_t index) { return !module_[Id{index}].has(Node::kGlobal); });
  }

  void ScanExit(ir::Exit exit) {
    if (homes_.empty()) return;
    for (const Id phi : module_.ids(module_[exit.label].phis)) Use(module_.operand(phi, exit.edge));
  }

  [[gnu::noinline]] void ScanConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    const bool is_loop = module_[id].op == Op::Loop;
    const uint32_t size_before = current_->size;
    const auto first_write = static_cast<uint32_t>(facts_.writes.size());
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      const ir::LabelId entry = module_[construct.region(i)].entry;
      if (entry && (i == 0 || !is_loop)) ScanExit({entry, 0});
    }
    if (is_loop) {
      if (find_leaks_) homes_.resize(module_.size());
      loop_parents_.push_back(loop_);
      open_loops_.push_back(true);
      loop_ = module_[id].aux = static_cast<uint32_t>(facts_.loops.size());
      facts_.loops.emplace_back();
    }
    Grow(kConstructSize);
    current_->nesting = std::max(current_->nesting, ++nesting_);
    for (uint32_t i = 0; i < construct.region_count; ++i) ScanRegion(construct.region(i));
    --nesting_;
    current_->single_exit &= module_[construct.merge].edges != 0;
    if (is_loop) {
      LoopFacts& loop = facts_.loops[loop_];
      loop.writes = {first_write, static_cast<uint32_t>(facts_.writes.size()) - first_write};
      loop.size = current_->size - size_before;
      loop.runs_once = module_[module_[construct.region(0)].entry].edges < 2;
      open_loops_[loop_] = false;
      loop_ = loop_parents_[loop_];
      facts_.loops[loop_].writes_shared |= loop.writes_shared;
      facts_.loops[loop_].feeds_invariant |= loop.feeds_invariant;
    }
    ScanPhis(construct.merge);
  }

  // Says whether the callee's facts are known, which they are not in a recursion.
  bool Call(uint32_t index) {
    FunctionFacts& callee = facts_.functions[index];
    if (!scanned_[index]) {
      callee.recursive = current_->recursive = true;
      WriteAnything();
      return false;
    }
    facts_.writes.insert(facts_.writes.end(), callee.private_writes.begin(),
                         callee.private_writes.end());
    if (callee.writes_shared) WriteShared();
    if (callee.feeds_invariant)
      current_->feeds_invariant = facts_.loops[loop_].feeds_invariant = true;
    Grow(callee.size);
    return true;
  }

  void ScanCall(Id id) {
    const std::optional<uint32_t> callee = FunctionIndex(module_, module_.operand(id, 0));
    if (!callee || !Call(*callee)) return ScanOperands(id, 1);
    const std::vector<Id>& parameters = module_.functions[*callee].parameters;
    for (uint32_t i = 1; i < module_[id].id_count; ++i) {
      const RootId root = RootOf(module_.operand(id, i));
      const RootId parameter = i <= parameters.size() ? RootOf(parameters[i - 1]) : 0;
      // Inside the callee, a Private variable would have two names.
      if (parameter == 0 || facts_.roots[parameter].escapes || root < facts_.private_end) {
        facts_.roots[root].escapes = true;
      }
      if (facts_.roots[parameter].writes == 0) continue;
      Write(root);
      facts_.roots[root].dynamic_stores += facts_.roots[parameter].dynamic_stores;
    }
  }

  Module& module_;
  Facts& facts_;
  bool find_leaks_;
  std::vector<uint8_t> states_;
  std::vector<uint32_t> order_;
  std::vector<bool> scanned_;

  FunctionFacts* current_ = nullptr;
  uint32_t nesting_ = 0;
  uint32_t blocks_ = 0;
  uint32_t second_block_ = 0;  // Where its writes begin.
  Arena<Id> phis_;             // Their operands may come later, so they are scanned last.

  uint32_t loop_ = 0;
  std::vector<uint32_t> loop_parents_;
  std::vector<uint8_t> open_loops_;
  std::vector<uint32_t> homes_;  // By node, the innermost loop around it.
};

}  // namespace

Facts::Facts(Module& module, bool find_leaks) { Analysis(module, *this, find_leaks).Run(); }

bool WritesSharedMemory(const Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpStore || !IsPlainAccess(module, id)) return !ir::HasTrait(op, ir::kTerminator);
  const StorageClass storage = module.type_of(module.operand(id, 0)).storage;
  return storage != StorageClass::Function && storage != StorageClass::Private &&
         storage != StorageClass::Output && storage != StorageClass::Workgroup;
}

}  // namespace spvfold::analysis
