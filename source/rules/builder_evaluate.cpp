// The part of the builder that hands instructions with constant operands to the evaluator.

#include <algorithm>
#include <array>

#include "grammar/families.h"
#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"
#include "rules/builder.h"

namespace spvfold::rules {

using ir::Attributes;
using ir::Id;

namespace {

constexpr size_t kMaxOperands = 4;
constexpr size_t kMaxResults = 2;

eval::Context MakeContext(const ir::Module& module, Id id, ir::Permissions declared) {
  const Attributes attributes = module[id].attributes;
  eval::Context context;
  context.opencl = module.is_kernel;
  context.assume_not_nan = (declared & ir::kNotNaN) != 0;
  context.assume_not_inf = (declared & ir::kNotInf) != 0;
  if (attributes.has(Attributes::kHasRounding)) {
    context.rounding = static_cast<eval::Rounding>(attributes.rounding);
  }
  context.saturated = attributes.has(Attributes::kSaturated | Attributes::kSaturatedFloat8);
  context.no_signed_wrap = attributes.has(Attributes::kNoSignedWrap);
  context.no_unsigned_wrap = attributes.has(Attributes::kNoUnsignedWrap);
  return context;
}

bool SameLanes(const eval::Value& a, const eval::Value& b) {
  return std::equal(a.lanes.begin(), a.lanes.begin() + a.shape.lanes(), b.lanes.begin());
}

// Whether no step rounds or meets a denormal. A sum that cancels is -0 only when rounding down.
bool IsExact(const eval::Operation& operation, eval::Context context,
             std::span<const eval::Value> operands, const eval::Value& result) {
  for (const eval::Rounding rounding :
       {eval::Rounding::kTowardPositive, eval::Rounding::kTowardNegative}) {
    eval::Value other{result.shape};
    context.modes.fill({rounding, /*flush_denormals=*/true});
    if (operation.evaluate(context, operands, std::span(&other, 1)) != eval::Outcome::kDone)
      return false;
    const bool is_float = result.shape.kind == eval::Kind::kFloat;
    const uint64_t magnitude = eval::LowBits(result.shape.width - (is_float ? 1 : 0));
    for (int i = 0; i < result.shape.lanes(); ++i) {
      const bool zeros = ((result.lanes[i] | other.lanes[i]) & magnitude) == 0;
      if (result.lanes[i] != other.lanes[i] && !zeros) return false;
    }
  }
  return true;
}

// Vulkan demands the exact result of these, or that result rounded once.
bool IsSingleStep(Op op) {
  using enum Op;
  return grammar::kNumericConversions.Has(op) || grammar::kSumsAndProducts.Has(op) ||
         op == OpVectorTimesScalar || op == OpMatrixTimesScalar || op == OpOuterProduct ||
         grammar::kLogicAndTests.Has(op) || grammar::kExactRoundingsAndSigns.Has(op) ||
         grammar::kLimits.Has(op) || op == GlslStep || op == OpFmaKHR ||
         ir::HasTrait(op, ir::kMove);
}

// Whether the result must match the device's own, and might not. Another shader, or another place
// in this one, may compute the same from values that are known only at run time.
bool MayDifferOnDevice(const ir::Module& module, Id id, const eval::Context& context,
                       std::span<const eval::Value> operands, const eval::Value& result) {
  const Op op = module[id].op;
  const Attributes attributes = module[id].attributes;
  const auto is_float = [](const eval::Value& value) {
    return value.shape.kind >= eval::Kind::kFloat;
  };
  if (attributes.has(Attributes::kFeedsInvariant)) {
    if (!is_float(result) && std::ranges::none_of(operands, is_float)) return false;
    return !IsSingleStep(op) || !IsExact(*eval::FindOperation(op), context, operands, result);
  }
  if ((op != Op::GlslFma && op != Op::ClMad) ||
      !attributes.has(Attributes::kNoContraction | Attributes::kFeedsPrecise)) {
    return false;
  }
  // The device chooses whether it fuses these.
  std::array<eval::Value, 2> terms = {eval::Value{result.shape}, operands[2]};
  eval::Value sum{result.shape};
  const auto step = [&](Op of, std::span<const eval::Value> from, eval::Value& into) {
    return eval::FindOperation(of)->evaluate(context, from, std::span(&into, 1)) ==
           eval::Outcome::kDone;
  };
  return !step(Op::OpFMul, operands.first(2), terms[0]) || !step(Op::OpFAdd, terms, sum) ||
         !SameLanes(sum, result);
}

}  // namespace

bool Builder::Evaluate(Id id, std::span<const eval::Value> operands,
                       std::span<eval::Value> results) {
  const RuleId rule = table_.Evaluation(module_[id].op);
  if (rule == 0 || !Enabled(rule) || module_[id].attributes.has(Attributes::kSealed)) return false;
  eval::Context context = MakeContext(module_, id, DeclaredPermissions(module_, *controls_, id));

  for (size_t i = 0; i < controls_->modes.size(); ++i) {
    std::array<eval::Value, kMaxResults> others;
    const std::span<eval::Value> into = i == 0 ? results : std::span(others).first(results.size());
    for (size_t r = 0; r < results.size(); ++r) into[r].shape = results[r].shape;
    context.modes = controls_->modes[i];
    const eval::Outcome outcome = table_[rule].operation->evaluate(context, operands, into);
    if (outcome == eval::Outcome::kUnsupported) return false;
    if (outcome != eval::Outcome::kDone ||
        (i != 0 && !std::equal(results.begin(), results.end(), others.begin(), SameLanes))) {
      const bool undefined = outcome == eval::Outcome::kUndefined;
      Note(undefined ? Event::Kind::kUndefined : Event::Kind::kUncertain, rule, id);
      return false;
    }
    if (MayDifferOnDevice(module_, id, context, operands, results[0])) {
      Note(Event::Kind::kForbidden, rule, id);
      return false;
    }
  }
  return !controls_->modes.empty();
}

Id Builder::FoldConstants(Id id) {
  const ir::Node node = module_[id];
  if (node.id_count == 0 || node.id_count > kMaxOperands) return {};
  for (const uint32_t operand : module_.operand_words(id)) {
    if (!module_[Id{operand}].has(ir::Node::kConstant)) return {};
  }
  const RuleId rule = table_.Evaluation(node.op);
  if (rule == 0 || module_.type(node.type).storage_only) return {};
  std::array<eval::Value, kMaxOperands> operands;
  for (uint32_t i = 0; i < node.id_count; ++i) {
    if (!ReadConstant(module_, module_.operand(id, i), operands[i])) return {};
  }

  const bool pair = !module_.type(node.type).numeric;
  const size_t count = pair ? kMaxResults : 1;
  std::array<Id, kMaxResults> parts;  // Their types, and then their values.
  std::array<eval::Value, kMaxResults> results;
  for (size_t i = 0; i < count; ++i) {
    parts[i] = pair ? PartType(module_, node.type, i) : node.type;
    if (!module_.type(parts[i]).numeric) return {};
    results[i].shape = module_.type(parts[i]).shape;
  }
  if (!Evaluate(id, std::span(operands).first(node.id_count), std::span(results).first(count))) {
    return {};
  }
  for (size_t i = 0; i < count; ++i) parts[i] = MakeConstant(module_, parts[i], results[i]);
  const Id constant = pair ? CompositeConstant(module_, node.type, parts) : parts[0];
  if (constant) Note(Event::Kind::kFired, rule, id);
  return constant;
}

}  // namespace spvfold::rules
