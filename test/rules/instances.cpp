#include "rules/instances.h"

#include <algorithm>
#include <cmath>

#include "ir/constants.h"
#include "ir/traits.h"
#include "ir/types.h"

namespace spvfold::test {
namespace {

using enum Op;
using eval::Kind;
using eval::Shape;
using ir::Id;
using rules::Term;

constexpr uint32_t kHeader[] = {0x07230203, 0x10400, 0, 1, 0};

// Every width as a scalar and a vector, and matrices.
std::vector<Shape> AllShapes() {
  std::vector<Shape> shapes = {{Kind::kBool, 1, 1}, {Kind::kBool, 1, 3}};
  for (const uint8_t width : {8, 16, 32, 64}) {
    shapes.insert(shapes.end(), {{Kind::kInt, width, 1}, {Kind::kInt, width, 3}});
    if (width == 8) continue;
    for (const uint8_t rows : {1, 2, 3}) shapes.push_back({Kind::kFloat, width, rows});
    shapes.insert(
        shapes.end(),
        {{Kind::kFloat, width, 2, 2}, {Kind::kFloat, width, 2, 3}, {Kind::kFloat, width, 3, 2}});
  }
  return shapes;
}

}  // namespace

Instances::Instances() {
  module.words = kHeader;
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

Id Instances::Type(Shape shape) {
  const Id scalar = shape.kind == Kind::kBool ? BoolType(module)
                    : shape.kind == Kind::kInt
                        ? Declare(OpTypeInt, {}, {shape.width, shape.width == 64})
                        : Declare(OpTypeFloat, {}, {shape.width});
  return MatrixType(module, VectorType(module, scalar, shape.rows), shape.columns);
}

Id Instances::Input(Id type) { return module.Add(OpFunctionParameter, type, {}); }

Id Instances::Index(uint32_t index) { return IndexConstant(module, index); }

Id Instances::Make(Op op, Id type, std::vector<Id> ids, std::vector<uint32_t> literals) {
  builder.Replacing({});
  return builder.Reuse(builder.Draft(op, type, ids, literals));
}

uint64_t Instances::RandomLane(Shape shape, bool edges) {
  const uint64_t all = eval::LowBits(shape.width);
  const uint64_t sign = all - all / 2;
  if (shape.kind == Kind::kBool || (edges && Below(4) == 0)) return random_() & all;
  if (shape.kind == Kind::kInt) {
    const uint64_t special[] = {0, 1, 3, 7, 15, shape.width - 1U, shape.width, all, sign, sign - 1};
    return edges ? special[Below(std::size(special))] : Below(9);
  }
  const auto bits = [&](double value) { return eval::FromDouble(value, shape.width); };
  if (!edges) return bits((static_cast<double>(Below(2001)) - 1000) / 111);
  const uint64_t infinity = bits(INFINITY);
  const uint64_t least_normal = infinity & -infinity;
  // clang-format off
  const uint64_t special[] = {0, 0, 1, least_normal - 1, least_normal, bits(0.5), bits(1), bits(4),
                              infinity - least_normal, infinity - 1, infinity, bits(NAN)};
  // clang-format on
  return special[Below(std::size(special))] ^ sign * Below(2);
}

Id Instances::Constant(Id type) {
  eval::Value value{module.type(type).shape, {}};
  for (uint64_t& lane : value.lanes) lane = RandomLane(value.shape, Below(2) == 0);
  if (Below(4) != 0) value.lanes.fill(uint64_t{value.lanes[0]});
  return MakeConstant(module, type, value);
}

const std::vector<Instances::Signature>& Instances::Signatures(Op op, int arity) {
  static std::map<std::pair<Op, int>, std::vector<Signature>> known;
  const auto [entry, added] = known.try_emplace({op, arity});
  const eval::Operation* const operation = eval::FindOperation(op);
  if (!added || operation == nullptr || arity == 0) return entry->second;
  const std::vector<Shape> shapes = AllShapes();
  std::vector<eval::Value> values(arity + 1);
  const auto extend = [&](const auto& self, int i) -> void {
    if (i <= arity) {
      for (const Shape shape : shapes) {
        // Nothing with three operands mixes widths, and trying all would be slow.
        if (arity > 2 && i > 1 && shape.width != values[0].shape.width) continue;
        // The evaluator takes either for both.
        if (i == 0 && op == (shape.columns > 1 ? OpVectorTimesScalar : OpMatrixTimesScalar))
          continue;
        values[i].shape = shape;
        self(self, i + 1);
      }
    } else if (operation->evaluate({}, std::span(values).subspan(1), std::span(values).first(1)) !=
               eval::Outcome::kUnsupported) {
      Signature& signature = known[{op, arity}].emplace_back();
      for (const eval::Value& value : values) signature.push_back(value.shape);
    }
  };
  extend(extend, 0);
  return entry->second;
}

Id Instances::Leaf(const Term& term, Shape shape) {
  const Id type = Type(shape);
  if (term.kind == Term::Kind::kConstant) return Constant(type);
  if (term.kind == Term::Kind::kAny) {
    // Some numbers have a range that is known.
    if (shape.kind == Kind::kBool || shape.columns > 1 || Below(2) == 0) return Input(type);
    if (shape.kind == Kind::kFloat && Below(2) == 0)
      return Make(GlslStep, type, {Input(type), Input(type)});
    const Op ops[] = {OpBitwiseAnd, OpBitwiseOr, OpUMod, GlslFMin, GlslFMax};
    return Make(shape.kind == Kind::kInt ? ops[Below(3)] : ops[3 + Below(2)], type,
                {Input(type), Constant(type)});
  }
  if ((term.kind == Term::Kind::kTruth) != (shape.kind == Kind::kBool)) return {};
  if (shape.kind != Kind::kFloat) return builder.Splat(type, static_cast<int64_t>(term.number));
  const bool either_sign = term.kind == Term::Kind::kNumber && term.number == 0;
  eval::Value value{shape, {}};
  for (uint64_t& lane : value.lanes) {
    lane = eval::FromDouble(either_sign && Below(2) == 0 ? -0.0 : term.number, shape.width);
  }
  return MakeConstant(module, type, value);
}

Id Instances::Subtree(const rules::Form& form, int& next, Shape shape, const Signature* signature) {
  const int index = next++;
  const Term& term = form.statement->pattern.terms[index];
  Id& variable = variables_[term.variable];
  if (term.variable != 0 && variable) return builder(variable).shape() == shape ? variable : Id{};
  if (term.kind == Term::Kind::kSplat || term.kind == Term::Kind::kEach) {
    const bool is_vector = shape.rows > 1 && shape.columns == 1;
    if (term.kind == Term::Kind::kEach && (!is_vector || Below(2) == 0)) {
      return Subtree(form, next, shape, nullptr);
    }
    const Id scalar = is_vector ? Subtree(form, next, shape.scalar(), nullptr) : Id{};
    return scalar ? Make(OpCompositeConstruct, Type(shape), std::vector(shape.rows, scalar)) : Id{};
  }
  if (form.op(term) == OpUndef) return Undef(module, Type(shape));
  if (term.arity == 0) return variable = Leaf(term, shape);

  if (signature == nullptr) {
    int fitting = 0;
    for (const Signature& other : Signatures(form.op(term), term.arity)) {
      if (other[0] == shape && Below(++fitting) == 0) signature = &other;
    }
    if (signature == nullptr) return {};
  }
  std::vector<Id> operands;
  for (int i = 1; i <= term.arity; ++i) {
    operands.push_back(Subtree(form, next, (*signature)[i], nullptr));
    if (!operands.back()) return {};
  }
  if ((form.swapped >> (rules::kMaxTerms - index) & 1) != 0) std::swap(operands[0], operands[1]);
  return variable = Make(form.op(term), Type(shape), operands);
}

Id Instances::Generate(const rules::Form& form, const Signature& root) {
  variables_ = {};
  int next = 0;
  return Subtree(form, next, root[0], &root);
}

void Instances::Draw(Id type, bool edges, Lanes& lanes) {
  const ir::Type whole = module.type(type);
  if (whole.count == 0) lanes.push_back(whole.numeric ? RandomLane(whole.shape, edges) : random_());
  for (uint32_t i = 0; i < whole.count; ++i) Draw(PartType(module, type, i), edges, lanes);
}

// The number of scalars before a part.
size_t Instances::Offset(Id type, std::span<const uint32_t> path) {
  Lanes before;
  for (const uint32_t index : path) {
    for (uint32_t i = 0; i < index; ++i) Draw(PartType(module, type, i), false, before);
    type = PartType(module, type, index);
  }
  return before.size();
}

std::optional<Lanes> Instances::Compute(ir::Value value, const std::vector<Lanes>& operands,
                                        Sample& sample) {
  if (const eval::Operation* const operation = eval::FindOperation(value.op())) {
    std::vector<eval::Value> from(operands.size());
    for (uint32_t i = 0; i < operands.size(); ++i) {
      from[i].shape = value[i].shape();
      std::ranges::copy(operands[i], from[i].lanes.begin());
    }
    eval::Context context;
    context.modes.fill(sample.mode);
    eval::Value result{value.shape(), {}};
    const eval::Outcome outcome = operation->evaluate(context, from, std::span(&result, 1));
    sample.uncertain |= outcome == eval::Outcome::kUncertain;
    if (outcome != eval::Outcome::kDone) return std::nullopt;
    return Lanes(result.lanes.begin(), result.lanes.begin() + result.shape.lanes());
  }
  Lanes all;
  for (const Lanes& operand : operands) all.insert(all.end(), operand.begin(), operand.end());
  Lanes result;
  Draw(value.type_id(), sample.edges, result);
  const std::span<const uint32_t> literals = module.literals(value);
  switch (value.op()) {
    case OpFunctionParameter:
      return sample.inputs.try_emplace(value, result).first->second;
    case OpConstant:
    case OpConstantTrue:
    case OpConstantFalse:
      return Lanes{ScalarBits(module, value)};
    case OpConstantComposite:
    case OpCompositeConstruct:
    case OpCopyObject:
    case OpCopyLogical:
    case OpAccessChain:
    case OpInBoundsAccessChain:
      return all;
    case OpCompositeExtract:
      std::copy_n(&all.at(Offset(value[0].type_id(), literals)), result.size(), result.begin());
      return result;
    case OpCompositeInsert:
      result = operands[1];
      std::ranges::copy(operands[0], &result.at(Offset(value.type_id(), literals)));
      return result;
    case OpVectorShuffle:
      for (size_t i = 0; i < result.size(); ++i) result[i] = all.at(literals[i]);
      return result;
    case OpVectorExtractDynamic:
      return Lanes{operands[0].at(operands[1][0])};
    case OpVectorInsertDynamic:
      result = operands[0];
      result.at(operands[2][0]) = operands[1][0];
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
    if (std::isfinite(number)) sample.largest = std::max(sample.largest, std::abs(number));
  }
  return result;
}

std::string Instances::Text(Id id) const {
  const ir::Value value = builder(id);
  if (value.is(OpFunctionParameter)) return "%" + std::to_string(id.index);
  if (value.is(OpConstant)) return std::to_string(ScalarBits(module, id));
  std::string text = std::string("[") + grammar::Info(value.op()).name + ":";
  text += std::to_string(value.shape().width);
  for (uint32_t i = 0; i < value.size(); ++i) text.append(" ").append(Text(value[i]));
  return text + "]";
}

}  // namespace spvfold::test
