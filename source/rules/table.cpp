#include <algorithm>
#include <utility>

#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using enum Op;

// In the order of PassRule.
constexpr Rule kPassRules[] = {
    {"inline", "A call becomes the callee's body.", {OpFunctionCall}},
    {"promote", "A load of Function or Private memory becomes the value stored.", {OpLoad}},
    {"constant-table", "A local that only holds a constant is initialised with it.", {OpVariable}},
    {"known-branch", "A known condition leaves only its arm.", {OpBranchConditional, OpSwitch}},
    {"unroll", "A loop of known length is run, if marked Unroll or no larger.", {OpLoopMerge}},
    {"steady-phi", "A value that a loop never changes is its first value.", {OpPhi}},
    {"if-to-select", "A branch around a little arithmetic becomes a select.", {OpPhi}},
    {"reuse", "An instruction that repeats an earlier one takes its result."},
    {"hoist", "Cheap arithmetic that nearby branches or loops repeat is done once, before them."},
    {"spec-constant-op",
     "A specialization expression of plain constants is a plain constant.",
     {OpSpecConstantOp, OpSpecConstantComposite}},
    {"algebra-product-order",
     "(A * B) * v is A * (B * v), if nothing else uses A * B.",
     {OpMatrixTimesVector, OpVectorTimesMatrix, OpMatrixTimesMatrix},
     nullptr,
     kRegrouping},
    {"algebra-linear-form",
     "A chain of constant linear steps becomes one product, a scale, a swizzle or a few terms.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar, OpMatrixTimesVector, OpVectorTimesMatrix,
      OpDot, GlslCross, GlslFMix, GlslReflect},
     nullptr,
     kEveryIdentity},
    {"algebra-bilinear-form",
     "A sum of products, as of quaternions or sparse matrices, becomes a few vector instructions.",
     {OpFAdd, OpFSub, OpFMul, OpMatrixTimesScalar, OpMatrixTimesVector, OpVectorTimesMatrix,
      OpMatrixTimesMatrix, OpOuterProduct, OpDot, GlslCross},
     nullptr,
     kEveryIdentity},
    {"algebra-merge-constants",
     "(x * a) * b is x * (a * b), and (x + a) + b is x + (a + b) for small a and b.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar},
     nullptr,
     ir::kAllowReassoc},
    {"algebra-unused-lanes", "A lane that nobody reads is not computed or inserted."},
    {"algebra-gather-calls", "vec2(sin(a), sin(b)) is sin(vec2(a, b)).", {OpCompositeConstruct}},
};

}  // namespace

Table::Table() {
  for (const std::span<const Rule> topic :
       {std::span<const Rule>(kPassRules), CompositeRules(), IntegerRules(), FloatRules(),
        LogicRules(), MatrixRules()}) {
    rules_.insert(rules_.end(), topic.begin(), topic.end());
  }
  std::vector<std::pair<uint32_t, RuleId>> keyed;
  for (size_t id = 0; id < rules_.size(); ++id) {
    for (const Op op : rules_[id].ops) {
      if (rules_[id].apply != nullptr && op != OpNop && grammar::Info(op).known()) {
        keyed.emplace_back(grammar::Slot(op), static_cast<RuleId>(id));
      }
    }
  }
  std::sort(keyed.begin(), keyed.end());
  for (const auto& [slot, id] : keyed) {
    if (by_slot_[slot].count++ == 0) by_slot_[slot].first = static_cast<uint16_t>(rewrites_.size());
    const Rule& rule = rules_[id];
    by_slot_[slot].when |= rule.when;
    rewrites_.push_back({rule.apply, id, rule.needs, rule.when});
  }
  for (const eval::Operation* operation : eval::Operations()) {
    if (!grammar::Info(operation->op).known()) continue;
    by_slot_[grammar::Slot(operation->op)].evaluation = static_cast<RuleId>(rules_.size());
    rules_.push_back({.name = operation->name,
                      .summary = "Evaluated on constants.",
                      .ops = {operation->op},
                      .operation = operation});
  }
}

const Table& Table::Get() {
  static const Table table;
  return table;
}

}  // namespace spvfold::rules
