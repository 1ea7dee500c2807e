#include "rulefile/instances.h"

#include <algorithm>
#include <cmath>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"

namespace spvfold::rulefile {
namespace {

using enum Op;
using eval::Kind;
using eval::Shape;
using ir::Id;
using rules::Signature;
using rules::Term;

constexpr uint32_t kHeader[] = {0x07230203, 0x10400, 0, 1, 0};

size_t LaneCount(const ir::Module& module, Id type) {
  const ir::Type& whole = module.type(type);
  if (whole.numeric || whole.count == 0) return whole.shape.lanes();
  size_t count = 0;
  for (uint32_t i = 0; i < whole.count; ++i) count += LaneCount(module, PartType(module, type, i));
  return count;
}

}  // namespace

Instances::Instances(rules::Settings given) : settings(std::move(given)) {
  module.words = kHeader;
  module.glsl_import = module.Add(OpExtInstImport, {}, {});
  module.capabilities = {Capability::Int8, Capability::Int16, Capability::Float16};
  module.has_fast_math = module.has_bit_fields = module.knows_feeds = true;
  controls.modes.emplace_back();
  builder.BeginFunction(controls);
}

Id Instances::Declare(Op op, std::vector<Id> ids, std::vector<uint32_t> literals) {
  const Id id =
      op == OpTypeStruct ? module.Add(op, {}, ids, literals) : module.Intern(op, {}, ids, literals);
  if (module.type(id).kind == ir::Type::Kind::kOther) DeclareType(module, id);
  return id;
}

Id Instances::Type(Shape shape) { return rules::TypeOfShape(module, shape, shape.width == 64); }

Id Instances::Input(Id type) { return module.Add(OpFunctionParameter, type, {}); }

Id Instances::Index(uint32_t index) { return IndexConstant(module, index); }

Id Instances::Make(Op op, Id type, std::vector<Id> ids, std::vector<uint32_t> literals) {
  builder.Replacing({});
  return builder.Reuse(builder.Draft(op, type, ids, literals));
}

uint64_t Instances::EdgeLane(Shape shape) {
  const uint64_t all = eval::LowBits(shape.width);
  const uint64_t sign = all - all / 2;
  const uint64_t choice = Below(8);
  if (choice < 2) return random_();
  if (choice == 2) return recent_[Below(recent_.size())] + (Below(2) == 0 ? 0 : Below(3) - 1);
  if (choice == 3 && !numbers.empty()) {
    const double number = numbers[Below(numbers.size())];
    if (shape.kind == Kind::kFloat) return eval::FromDouble(number, shape.width) + Below(3) - 1;
    if (rules::FitsInteger(number, 64)) return static_cast<int64_t>(number) + Below(3) - 1;
  }
  if (shape.kind == Kind::kInt) {
    const uint64_t special[] = {0, 1, 3, 7, 15, shape.width - 1U, shape.width, all, sign, sign - 1};
    return special[Below(std::size(special))];
  }
  const auto bits = [&](double value) { return eval::FromDouble(value, shape.width); };
  const uint64_t infinity = bits(INFINITY);
  const uint64_t least_normal = infinity & -infinity;
  // clang-format off
  const uint64_t special[] = {0, 0, 1, least_normal - 1, least_normal, bits(0.5), bits(1), bits(4),
                              infinity - least_normal, infinity - 1, infinity, bits(NAN)};
  // clang-format on
  const uint64_t magnitude = special[Below(std::size(special))];
  return magnitude ^ sign * Below(2);
}

uint64_t Instances::RandomLane(Shape shape, bool edges) {
  if (shape.kind == Kind::kBool) return Below(2);
  uint64_t lane = 0;
  if (edges) {
    lane = EdgeLane(shape) & eval::LowBits(shape.width);
  } else if (shape.kind == Kind::kInt) {
    lane = Below(9);
  } else {
    const double steps = static_cast<double>(Below(2001)) - 1000;
    lane = eval::FromDouble(steps / (Below(2) == 0 ? 111 : 1001), shape.width);
  }
  return recent_[Below(recent_.size())] = lane;
}

// Most are spread evenly, and the others lie at an end or near one, or near 0.
uint64_t Instances::LaneWithin(rules::FileRule::Range range, int width) {
  double share = static_cast<double>(random_() >> 11) / 0x1p53;
  const uint64_t choice = Below(16);
  if (choice < 5) share = choice < 2 ? 0 : std::ldexp(share, -static_cast<int>(Below(24)));
  const double step = share * range.high - share * range.low;
  const double value = choice == 4       ? (Below(2) == 0 ? step : -step)
                       : choice % 2 == 0 ? range.low + step
                                         : range.high - step;
  return eval::FromDouble(std::clamp(value, range.low, range.high), width);
}

Id Instances::Constant(Id type) {
  eval::Value value{module.type(type).shape, {}};
  for (uint64_t& lane : value.lanes) lane = RandomLane(value.shape, Below(2) == 0);
  if (Below(4) != 0) value.lanes.fill(uint64_t{value.lanes[0]});
  return MakeConstant(module, type, value);
}

std::span<const Signature> Instances::Signatures(Op op, int arity) {
  if (!rules::SignaturesOf(op).empty()) return rules::SignaturesOf(op);
  const auto [entry, added] = evaluated_.try_emplace({op, arity});
  const eval::Operation* const operation = eval::FindOperation(op);
  if (!added || operation == nullptr || arity == 0) return entry->second;
  // Those that our rules name have operands of one shape.
  for (const Shape result : rules::PlainShapes()) {
    for (const Shape operand : rules::PlainShapes()) {
      eval::Value value{result};
      if (operation->evaluate({}, std::vector(arity, eval::Value{operand}), {&value, 1}) ==
          eval::Outcome::kUnsupported)
        continue;
      entry->second.push_back({std::vector(arity + 1, operand)});
      entry->second.back().shapes[0] = result;
    }
  }
  return entry->second;
}

std::vector<const Signature*> Instances::RootsOf(const rules::Form& form) {
  const rules::Statement& statement = *form.statement;
  rules::Typer typer(statement.pattern, form.chosen,
                     statement.file != nullptr ? statement.file->scalars : UINT32_MAX);
  std::vector<const Signature*> roots;
  for (const Signature& root : Signatures(form.root(), statement.pattern.terms[0].arity)) {
    if (!rules::IsPair(root.shapes[0]) && typer.CanBe(0, root.shapes[0]) && typer.CanHave(0, root))
      roots.push_back(&root);
  }
  return roots;
}

// The clamp changes no input, but lets the rule know the range.
Id Instances::Ranged(const Term& term, Id type, rules::FileRule::Range range) {
  const Shape shape = module.type(type).shape;
  if (shape.kind != Kind::kFloat) return {};
  if (term.kind == Term::Kind::kConstant)
    return builder.Splat(type, LaneWithin(range, shape.width));
  const Id input = Input(type);
  ranges_[input] = range;
  return Make(GlslFClamp, type,
              {input, builder.Float(type, range.low), builder.Float(type, range.high)});
}

Id Instances::Leaf(const Term& term, Shape shape, const rules::FileRule* file) {
  const Id type = Type(shape);
  if (file != nullptr && file->ranges[term.variable])
    return Ranged(term, type, *file->ranges[term.variable]);
  if (term.kind == Term::Kind::kConstant) return Constant(type);
  if (term.kind == Term::Kind::kAny) {
    if (file != nullptr) return Input(type);
    // Some numbers have a range that is known.
    if (shape.kind == Kind::kBool || shape.columns > 1 || Below(2) == 0) return Input(type);
    if (shape.kind == Kind::kFloat && Below(2) == 0)
      return Make(GlslStep, type, {Input(type), Input(type)});
    const Op ops[] = {OpBitwiseAnd, OpBitwiseOr, OpUMod, GlslFMin, GlslFMax};
    return Make(shape.kind == Kind::kInt ? ops[Below(3)] : ops[3 + Below(2)], type,
                {Input(type), Constant(type)});
  }
  if (shape.kind != Kind::kFloat)
    return builder.Splat(type, static_cast<int64_t>(term.number) & eval::LowBits(shape.width));
  const bool either_sign = term.kind == Term::Kind::kNumber && term.number == 0;
  eval::Value value{shape, {}};
  for (uint64_t& lane : value.lanes) {
    lane = eval::FromDouble(either_sign && Below(2) == 0 ? -0.0 : term.number, shape.width);
  }
  return MakeConstant(module, type, value);
}

Id Instances::Subtree(const rules::Form& form, rules::Typer& typer, int index, Shape shape,
                      const Signature* signature) {
  const Term& term = form.statement->pattern.terms[index];
  if (!typer.CanBe(index, shape)) return {};
  Id& variable = variables_[term.variable];
  if (term.variable != 0 && variable) return variable;
  if (term.variable != 0) typer.Bind(term.variable, shape);
  if (term.kind == Term::Kind::kSplat || term.kind == Term::Kind::kEach) {
    const bool is_vector = shape.rows > 1 && shape.columns == 1;
    if (term.kind == Term::Kind::kEach && (!is_vector || Below(2) == 0))
      return variable = Subtree(form, typer, index + 1, shape);
    const Id scalar = Subtree(form, typer, index + 1, shape.scalar());
    return variable = scalar
                          ? Make(OpCompositeConstruct, Type(shape), std::vector(shape.rows, scalar))
                          : Id{};
  }
  if (form.op(term) == OpUndef) return Undef(module, Type(shape));
  if (term.arity == 0) return variable = Leaf(term, shape, form.statement->file);

  if (signature == nullptr) {
    int fitting = 0;
    for (const Signature& other : Signatures(form.op(term), term.arity)) {
      if (other.shapes[0] == shape && typer.CanHave(index, other) && Below(++fitting) == 0)
        signature = &other;
    }
    if (signature == nullptr) return {};
  }
  std::vector<Id> operands;
  for (const int operand : typer.OperandsOf(index)) {
    operands.push_back(Subtree(form, typer, operand, signature->shapes[operands.size() + 1]));
    if (!operands.back()) return {};
  }
  if ((form.swapped & rules::SwapBit(index)) != 0) std::swap(operands[0], operands[1]);
  return variable = Make(form.op(term), Type(shape), operands, term.Indices());
}

Id Instances::Generate(const rules::Form& form, const Signature& root) {
  const rules::Statement& statement = *form.statement;
  variables_ = {};
  rules::Typer typer(statement.pattern, form.chosen,
                     statement.file != nullptr ? statement.file->scalars : UINT32_MAX);
  return Subtree(form, typer, 0, root.shapes[0], &root);
}

void Instances::Draw(Id type, bool edges, Lanes& lanes) {
  const ir::Type whole = module.type(type);
  if (whole.count == 0) lanes.push_back(whole.numeric ? RandomLane(whole.shape, edges) : random_());
  for (uint32_t i = 0; i < whole.count; ++i) Draw(PartType(module, type, i), edges, lanes);
}

// The number of scalars before a part.
size_t Instances::Offset(Id type, std::span<const uint32_t> path) const {
  size_t before = 0;
  for (const uint32_t index : path) {
    for (uint32_t i = 0; i < index; ++i) before += LaneCount(module, PartType(module, type, i));
    type = PartType(module, type, index);
  }
  return before;
}

std::optional<Lanes> Instances::Operate(ir::Value value, const std::vector<Lanes>& operands,
                                        Sample& sample) {
  std::array<eval::Value, 4> from;
  for (uint32_t i = 0; i < operands.size(); ++i) {
    from[i].shape = value[i].shape();
    std::ranges::copy(operands[i], from[i].lanes.begin());
  }
  eval::Context context;
  context.modes.fill(sample.mode);
  std::array<eval::Value, 2> pair;
  const std::span<eval::Value> results = std::span(pair).first(value.type().numeric ? 1 : 2);
  for (uint32_t i = 0; i < results.size(); ++i)
    results[i].shape = results.size() == 1
                           ? value.shape()
                           : module.type(PartType(module, value.type_id(), i)).shape;
  const eval::Outcome outcome =
      eval::FindOperation(value.op())
          ->evaluate(context, std::span(from).first(operands.size()), results);
  sample.uncertain |= outcome == eval::Outcome::kUncertain;
  if (outcome != eval::Outcome::kDone) return std::nullopt;
  Lanes lanes;
  for (const eval::Value& result : results)
    lanes.insert(lanes.end(), result.lanes.begin(), result.lanes.begin() + result.shape.lanes());
  return lanes;
}

std::optional<Lanes> Instances::Compute(ir::Value value, const std::vector<Lanes>& operands,
                                        Sample& sample) {
  if (value.is(OpFunctionParameter)) {
    Lanes& lanes = sample.inputs[value];
    if (!lanes.empty()) return lanes;
    const auto range = ranges_.find(value);
    if (range == ranges_.end()) Draw(value.type_id(), sample.edges, lanes);
    while (std::ssize(lanes) < value.shape().lanes())
      lanes.push_back(LaneWithin(range->second, value.shape().width));
    return lanes;
  }
  if (value.constant() && value.size() == 0) return Lanes{ScalarBits(module, value)};
  if (eval::FindOperation(value.op()) != nullptr) return Operate(value, operands, sample);
  Lanes all;
  for (const Lanes& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
  Lanes result(LaneCount(module, value.type_id()));
  const std::span<const uint32_t> literals = module.literals(value);
  switch (value.op()) {
    case OpConstantComposite:
    case OpCompositeConstruct:
    case OpCopyObject:
    case OpCopyLogical:
    case OpAccessChain:
    case OpInBoundsAccessChain:
      return all;
    case OpCompositeExtract:
      std::copy_n(&all[Offset(value[0].type_id(), literals)], result.size(), result.begin());
      return result;
    case OpCompositeInsert:
      result = operands[1];
      std::ranges::copy(operands[0], &result[Offset(value.type_id(), literals)]);
      return result;
    case OpVectorShuffle:
      if (std::ranges::max(literals) >= all.size()) return std::nullopt;
      for (size_t i = 0; i < result.size(); ++i) result[i] = all[literals[i]];
      return result;
    case OpVectorExtractDynamic:
      if (operands[1][0] >= operands[0].size()) return std::nullopt;
      return Lanes{operands[0][operands[1][0]]};
    case OpVectorInsertDynamic:
      if (operands[2][0] >= result.size()) return std::nullopt;
      result = operands[0];
      result[operands[2][0]] = operands[1][0];
      return result;
    default:
      return std::nullopt;
  }
}

std::optional<Lanes> Instances::Evaluate(Id id, Sample& sample) {
  const ir::Value value = builder(id);
  std::vector<Lanes> operands;
  for (uint32_t i = 0; i < value.size(); ++i) {
    std::optional<Lanes> operand = Evaluate(value[i], sample);
    if (!operand) return std::nullopt;
    // The choice that is not taken may be undefined.
    if (i == 0 && value.is(OpSelect) && operand->size() == 1) {
      return Evaluate(value[(*operand)[0] != 0 ? 1 : 2], sample);
    }
    operands.push_back(std::move(*operand));
  }
  std::optional<Lanes> result = Compute(value, operands, sample);
  if (!result || !value.type().is(Kind::kFloat)) return result;
  for (const uint64_t lane : *result) {
    const double number = eval::ToDouble(lane, value.shape().width);
    sample.has_nan |= std::isnan(number);
    sample.has_infinity |= std::isinf(number);
    if (!std::isfinite(number) || number == 0) continue;
    sample.largest = std::max(sample.largest, std::abs(number));
    const int width = value.shape().width;
    sample.extreme |= std::abs(std::ilogb(number)) > (width == 16 ? 5 : width == 32 ? 40 : 340);
  }
  return result;
}

}  // namespace spvfold::rulefile
