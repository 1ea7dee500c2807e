#include <algorithm>
#include <bit>

#include "ir/traits.h"
#include "rules/file_rule.h"
#include "rules/rule.h"

namespace spvfold::rules {
namespace {

using enum Op;

constexpr std::array kTopics = {VectorMatrixRules, CompositeRules, IntegerRules, FloatRules,
                                MaskRules,         LogicRules,     RangeRules};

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
     kRegrouping},
    {"algebra-linear-form",
     "A chain of constant linear steps becomes one product, a scale, a swizzle or a few terms.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar, OpMatrixTimesVector, OpVectorTimesMatrix,
      OpDot, GlslCross, GlslFMix, GlslReflect},
     kEveryIdentity},
    {"algebra-bilinear-form",
     "A sum of products, as of quaternions or sparse matrices, becomes a few vector instructions.",
     {OpFAdd, OpFSub, OpFMul, OpMatrixTimesScalar, OpMatrixTimesVector, OpVectorTimesMatrix,
      OpMatrixTimesMatrix, OpOuterProduct, OpDot, GlslCross},
     kEveryIdentity},
    {"algebra-merge-constants",
     "(x * a) * b is x * (a * b), and (x + a) + b is x + (a + b) for small a and b.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpVectorTimesScalar},
     ir::kAllowReassoc},
    {"algebra-unused-lanes", "A lane that nobody reads is not computed or inserted."},
    {"algebra-gather-calls", "vec2(sin(a), sin(b)) is sin(vec2(a, b)).", {OpCompositeConstruct}},
    {"algebra-regroup",
     "Scalars are multiplied before vectors, common factors come out, and sums become chains that "
     "fuse.",
     {OpFAdd, OpFSub, OpFMul, OpFDiv, OpFNegate, OpVectorTimesScalar, OpDot},
     kEveryIdentity},
    {"algebra-factor-integers",
     "a * b + a * c is a * (b + c), and -(a * 5) is a * -5.",
     {OpIAdd, OpISub, OpSNegate}},
    {"preshader-parts",
     "For a preshader, x / u is x * (1 / u), and so for mix, smoothstep, pow and exp.",
     {OpFDiv, GlslFMix, GlslSmoothStep, GlslPow, GlslExp},
     kEveryIdentity},
    {"preshader-form",
     "For a preshader, a chain with uniform factors and terms becomes one sum of products.",
     {OpFAdd, OpFSub, OpFMul, OpVectorTimesScalar, OpMatrixTimesVector, OpDot, GlslCross},
     kEveryIdentity},
    {"known-memory",
     "A load of what was just loaded or stored is that value, and a store of it goes.",
     {OpLoad, OpStore}},
    {"read-in-place", "A local copy of an array is read where it was copied from.", {OpLoad}},
    {"narrow-load", "A struct or array of which little is used is loaded part by part.", {OpLoad}},
    {"overwritten-store", "A store that is overwritten before anything reads it goes.", {OpStore}},
    {"common-to-arms",
     "What every arm of a branch begins with, or a store that each ends with, is done once.",
     {OpBranchConditional, OpSwitch}},
    {"constant-offset", "An image's Offset operand that is constant becomes ConstOffset."},
    {"unused-capability",
     "A capability that nothing needs goes, with its extension.",
     {OpCapability}},
    {"link-unread", "An output that the next stage does not read goes.", {OpStore}},
    {"link-constant", "A constant output folds into the next stage.", {OpLoad}},
    {"link-equal", "Outputs that always hold the same value become one.", {OpLoad}},
    {"link-uniform", "An input that is uniform is read from the preshader's block.", {OpLoad}},
};

}  // namespace

void Table::Add(const Statement& statement) {
  if (!statement.name.empty()) {
    rules_.push_back({statement.name, statement.summary, {}, statement.needs, {&statement, 1}});
  }
  Rule& rule = rules_.back();
  rule.statements = {rule.statements.data(), &statement + 1};
  const size_t first = forms_.size();
  AddForms(statement, static_cast<RuleId>(rules_.size() - 1), rule.needs, forms_);
  for (const Form& form : std::span(forms_).subspan(first)) {
    const auto place =
        std::ranges::find_if(rule.ops, [&](Op op) { return op == form.root() || op == OpNop; });
    if (place != rule.ops.end()) *place = form.root();
  }
}

void Table::NoteWaiting(const Form& form) {
  const Pattern& pattern = form.statement->pattern;
  approximates_ |= form.statement->file->within.has_value();
  // A rule that needs no more than this can fire at once.
  for (int i = (form.needs & ~ir::kNoFlush) != 0 ? 0 : 1; i < pattern.size; ++i) {
    const Op op = form.op(pattern.terms[i]);
    // Promotion cannot do without the rules that move parts.
    if (!ir::HasTrait(op, ir::kMove) || op == OpTranspose || op == OpBitcast)
      by_slot_[grammar::Slot(op)].waits = true;
  }
}

bool Table::Waits(ir::Value instruction) const {
  return by_slot_[grammar::Slot(instruction.op())].waits ||
         (approximates_ && instruction[0].type().is(eval::Kind::kFloat) &&
          !ir::HasTrait(instruction.op(), ir::kMove));
}

Table::Table(std::span<const Statement* const> from_files)
    : rules_(std::begin(kPassRules), std::end(kPassRules)) {
  constexpr size_t kUsualForms = 512;
  forms_.reserve(kUsualForms);
  for (const auto topic : kTopics) {
    for (const Statement& statement : topic()) Add(statement);
  }
  for (const eval::Operation* operation : eval::Operations()) {
    if (!grammar::Info(operation->op).known()) continue;
    by_slot_[grammar::Slot(operation->op)].evaluation = static_cast<RuleId>(rules_.size());
    rules_.push_back({.name = operation->name,
                      .summary = "Evaluated on constants.",
                      .ops = {operation->op},
                      .operation = operation});
  }
  for (const Statement* statement : from_files) Add(*statement);

  // Each key is the root, whether the form is ours, and its place.
  std::vector<uint64_t> order;
  for (const Form& form : forms_) {
    const bool ours = form.statement->file == nullptr;
    if (!ours) NoteWaiting(form);
    // The builder has put a constant on the right, where the commuted form looks for it.
    const bool constant_on_left = (form.hints & (ConstantAt(0) | ConstantAt(1))) == ConstantAt(0);
    if (grammar::Info(form.root()).known() &&
        !(constant_on_left && ir::HasTrait(form.root(), ir::kCommutative)))
      order.push_back((2 * static_cast<uint64_t>(form.root()) + (ours ? 1 : 0)) << 32 |
                      (&form - forms_.data()));
  }
  std::ranges::sort(order);
  const std::vector<Form> all = std::exchange(forms_, {});
  forms_.reserve(order.size());
  for (const uint64_t key : order) {
    const Form& form = all[static_cast<uint32_t>(key)];
    Entry& entry = by_slot_[grammar::Slot(form.root())];
    if (entry.count++ == 0) entry.first = static_cast<uint16_t>(forms_.size());
    entry.triggers |= std::bit_floor(form.hints);
    entry.asked |= form.hints;
    forms_.push_back(form);
  }
}

std::string PermissionNames(ir::Permissions permissions) {
  std::string names;
  for (size_t bit = 0; bit < std::size(kPermissionNames); ++bit) {
    if ((permissions >> bit & 1) != 0)
      names.append(names.empty() ? "" : " ").append(kPermissionNames[bit]);
  }
  return names;
}

const Table& Table::Get() {
  static const Table table({});
  return table;
}

}  // namespace spvfold::rules
