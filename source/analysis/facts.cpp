#include "analysis/facts.h"

#include <algorithm>
#include <utility>

#include "analysis/memory.h"
#include "ir/traits.h"
#include "ir/visitor.h"
#include "support/limits.h"

namespace spvfold::analysis {
namespace {

using ir::Id;
using ir::Module;
using ir::Node;

constexpr uint32_t kMaxSize = 1 << 28;  // Sizes saturate here, so sums cannot overflow.
constexpr uint32_t kConstructSize = 4;

class Analysis : public ir::Visitor<Analysis> {
 public:
  Analysis(const Module& module, Facts& facts)
      : Visitor(module), facts_(facts), nest_(facts.nest), scanned_(module.functions.size()) {}

  void Run() {
    size_t variables = module_.declarations.size() / 16;
    for (const ir::Function& function : module_.functions)
      variables += function.variables.size() + function.parameters.size();
    facts_.roots.reserve(variables);
    facts_.writes.reserve(2 * variables);

    for (const Id id : module_.declarations) {
      if (module_[id].op == Op::OpVariable) AddVariable(id);
    }
    facts_.private_end = static_cast<RootId>(facts_.roots.size());
    for (const uint32_t function : facts_.calls.order) ScanFunction(function);
    // Emitting a vertex leaves the outputs undefined.
    for (RootId root = 1; emits_ && root < facts_.private_end; ++root)
      facts_.roots[root].escapes |= module_[facts_.roots[root].node].has(Node::kOwnOutput);
  }

  // A phi's operands may come later, so they are scanned last.
  void VisitPhi(Id phi) {
    nest_.Define(phi);
    phis_.push_back(phi);
  }

  [[gnu::always_inline]] void VisitNode(Id id) {
    const Node& node = module_[id];
    if (node.op == Op::OpPhi) return VisitPhi(id);
    nest_.Define(id);
    RootId roots = 0;
    for (const uint32_t operand : module_.operand_words(id)) {
      nest_.Use({operand});
      roots |= RootOf({operand});
    }
    if (node.attributes.has(ir::Attributes::kFeedsInvariant | ir::Attributes::kSealed))
      ScanStrict(id);
    if (roots != 0 && ScanAccess(id)) return;
    Grow(1);
    if (roots == 0 && ir::HasTrait(node.op, ir::kRemovable)) return;
    node.op == Op::Exit ? ScanExit(module_.exit(id)) : ScanEffect(id);
  }

  [[gnu::noinline]] void VisitConstruct(Id id) {
    const ir::Construct construct = module_.construct(id);
    const bool is_loop = module_[id].op == Op::Loop;
    nest_.Use(module_.operand(id, 0));
    Grow(1);
    const uint32_t size_before = current_->size;
    const auto first_write = static_cast<uint32_t>(facts_.writes.size());
    for (uint32_t i = 0; i < construct.region_count; ++i) {
      if (module_.IsEntered(id, i)) ScanExit({module_[construct.region(i)].entry, 0});
    }
    if (is_loop) {
      nest_.Open(id);
      facts_.loops.emplace_back();
    }
    Grow(kConstructSize);
    current_->nesting = std::max(current_->nesting, ++nesting_);
    VisitRegionsOf(id);
    --nesting_;
    current_->single_exit &= module_[construct.merge].edges != 0;
    if (!is_loop) return;
    LoopFacts& inner = loop();
    inner.writes = {first_write, static_cast<uint32_t>(facts_.writes.size()) - first_write};
    inner.size = current_->size - size_before;
    inner.runs_once = module_[module_[construct.region(0)].entry].edges < 2;
    nest_.Close();
    loop().writes_shared |= inner.writes_shared;
    loop().feeds_invariant |= inner.feeds_invariant;
  }

 private:
  LoopFacts& loop() { return facts_.loops[nest_.current()]; }

  RootId AddRoot(Id id) {
    facts_.roots.push_back({.node = id});
    return facts_.root_of[id] = static_cast<RootId>(facts_.roots.size() - 1);
  }

  void AddVariable(Id id) {
    if (!module_[id].has(Node::kLocalMemory | Node::kOwnOutput)) return;
    RootFacts& root = facts_.roots[AddRoot(id)];
    root.whole_value = module_.operand(id, 0);
    root.writes = root.whole_value ? 1 : 0;
  }

  void ScanFunction(uint32_t index) {
    const ir::Function& function = module_.functions[index];
    current_ = &facts_.functions[index];
    const size_t first_write = facts_.writes.size();
    const ir::Limits limits = LimitsOf(module_, function.node);
    const bool unknown = !function.body || (limits & ir::Limit::kReplaceable) != 0;
    current_->keeps_calls = (limits & ir::Limit::kKeepsCall) != 0;
    for (const Id parameter : function.parameters) {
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
    VisitRegion(function.body);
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

  RootId RootOf(Id pointer) const { return facts_.root_of.Get(pointer); }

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
    loop().writes_shared = true;
  }

  // Pointers among these operands escape, and functions among them may be called.
  void ScanOperands(Id id, uint32_t first) {
    for (const uint32_t operand : module_.operand_words(id).subspan(first)) {
      facts_.roots[RootOf({operand})].escapes = true;
      if (const std::optional<uint32_t> callee = module_.FunctionIndex({operand})) Call(*callee);
    }
  }

  void Grow(uint32_t size) { current_->size = std::min(current_->size + size, kMaxSize); }

  [[gnu::noinline]] void ScanStrict(Id id) {
    const ir::Attributes attributes = module_[id].attributes;
    if (attributes.has(ir::Attributes::kFeedsInvariant) &&
        module_.type_of(id).is(eval::Kind::kFloat)) {
      current_->feeds_invariant = loop().feeds_invariant = true;
    }
    if (!attributes.has(ir::Attributes::kSealed)) return;
    ScanOperands(id, 0);
    WriteShared();
  }

  [[gnu::noinline]] void ScanEffect(Id id) {
    const Node& node = module_[id];
    if (node.op == Op::OpFunctionCall) return ScanCall(id);
    emits_ |= node.op == Op::OpEmitVertex || node.op == Op::OpEmitStreamVertex;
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
    // The stores to an output stay.
    if (op != Op::OpLoad && module_[facts_.roots[root].node].has(Node::kOwnOutput)) Grow(1);
    if (ir::IsAccessChain(op) || op == Op::OpCopyObject) {
      facts_.root_of[id] = root;
      // Unrolling would make the access free, so only now does it count.
      if (HasDynamicIndex(id)) Grow(2);
      return true;
    }
    if ((op != Op::OpLoad && op != Op::OpStore) || !IsPlainAccess(module_, id)) return false;
    if (op == Op::OpLoad) return facts_.roots[root].loaded = true;
    if (RootOf(module_.operand(id, 1)) != 0 || module_[id].id_count > 2) ScanOperands(id, 1);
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
    for (const Id phi : module_.ids(module_[exit.label].phis))
      nest_.Use(module_.operand(phi, exit.edge));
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
    if (callee.feeds_invariant) current_->feeds_invariant = loop().feeds_invariant = true;
    Grow(callee.size);
    return true;
  }

  void ScanCall(Id id) {
    const std::optional<uint32_t> callee = module_.FunctionIndex(module_.operand(id, 0));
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

  Facts& facts_;
  LoopNest& nest_;
  std::vector<bool> scanned_;

  FunctionFacts* current_ = nullptr;
  uint32_t nesting_ = 0;
  uint32_t blocks_ = 0;
  uint32_t second_block_ = 0;  // Where its writes begin.
  bool emits_ = false;
  Arena<Id> phis_;
};

}  // namespace

Facts::Facts(const Module& module)
    : calls(module),
      root_of(module.size()),
      roots(1),
      loops(1),
      functions(module.functions.size()) {
  Analysis(module, *this).Run();
}

}  // namespace spvfold::analysis
