#include "grammar/families.h"
#include "verify/formulas.h"
#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

// Whether the last bits of a float operand can decide the whole result.
bool Magnifies(Op op) {
  switch (op) {
    case Op::GlslFloor:
    case Op::GlslCeil:
    case Op::GlslTrunc:
    case Op::GlslRound:
    case Op::GlslRoundEven:
    case Op::GlslFract:
    case Op::GlslModf:
    case Op::GlslModfStruct:
    case Op::OpFMod:
    case Op::OpFRem:
    case Op::OpConvertFToS:
    case Op::OpConvertFToU:
    case Op::OpBitcast:
    case Op::OpFOrdEqual:
    case Op::OpFUnordEqual:
    case Op::OpFOrdNotEqual:
    case Op::OpFUnordNotEqual:
      return true;
    default:
      return false;
  }
}

}  // namespace

Lowerer::Lowerer(const Module& module, const EntryPoint& entry, const LowerOptions& options,
                 Program& program)
    : module_(module),
      entry_(entry),
      options_(options),
      program_(program),
      types_(program.types),
      out_(program) {}

const Value& Lowerer::Get(Id id) {
  const auto it = values_.find(id);
  if (it != values_.end()) return it->second;
  out_.Fail("a use of %" + std::to_string(id) + " before its definition");
  return missing_;
}

eval::Shape Lowerer::Shape(Id type) {
  const std::optional<eval::Shape> shape = types_.ShapeOf(type);
  if (!shape) out_.Fail("arithmetic on a type that is no scalar, short vector or matrix");
  return shape.value_or(kWordShape);
}

Slots Lowerer::Words(Id id) {
  const Value& value = Get(id);
  const bool deferred = value.slots.empty() && types_[value.type].op == Op::OpTypePointer;
  return deferred ? PointerWords(value.pointer) : value.slots;
}

Numbers Lowerer::GetNumbers(Id id) {
  Numbers numbers{Shape(Get(id).type), Words(id)};
  if (numbers.slots.size() != WordsOf(numbers.shape)) out_.Fail("an operand of the wrong type");
  return out_.failed() ? Numbers{kWordShape, {kUndefinedSlot}} : numbers;
}

Slot Lowerer::GetWord(Id id) { return GetNumbers(id).slots[0]; }

std::optional<uint64_t> Lowerer::KnownInteger(Id id) {
  const Slots slots = GetNumbers(id).slots;
  const std::optional<uint32_t> low = out_.Known(slots[0]);
  const std::optional<uint32_t> high = slots.size() > 1 ? out_.Known(slots[1]) : 0;
  return low && high ? std::optional(uint64_t{*high} << 32 | *low) : std::nullopt;
}

void Lowerer::Define(const Instruction& in, Slots slots) {
  out_.Spend(slots.size());
  if (slots.size() != types_[in.type].words) {
    out_.Fail(std::string(grammar::Info(in.op).name) + " with such types");
  }
  const Pointer pointer =
      types_[in.type].op == Op::OpTypePointer ? PointerFromWords(in.type, slots) : Pointer();
  values_[in.result] = {in.type, std::move(slots), pointer};
}

void Lowerer::ReadDecorations(Id id) {
  Decorations& decorations = out_.decorations();
  decorations = {};
  if (const auto mode = module_.Find(id, Decoration::FPRoundingMode)) {
    decorations.rounding = static_cast<eval::Rounding>(*mode % 4);
  }
  decorations.no_signed_wrap = module_.Find(id, Decoration::NoSignedWrap).has_value();
  decorations.no_unsigned_wrap = module_.Find(id, Decoration::NoUnsignedWrap).has_value();
  decorations.precise = module_.Find(id, Decoration::NoContraction).has_value();
}

void Lowerer::LowerInstruction(const Instruction& in) {
  switch (in.op) {
    case Op::OpSelectionMerge:
    case Op::OpLoopMerge:
    case Op::OpMemoryBarrier:
    case Op::OpAssumeTrueKHR:
    case Op::OpBeginInvocationInterlockEXT:
    case Op::OpEndInvocationInterlockEXT:
      return;
    case Op::OpUndef:
      return Define(in, Filled(in.type, kUndefinedSlot));
    case Op::OpCopyObject:
    case Op::OpCopyLogical:
    case Op::OpExpectKHR:
      return LowerCopy(in);
    case Op::OpCompositeConstruct:
      return Define(in, Construct(in));
    case Op::OpCompositeConstructReplicateEXT:
      return Define(in, Replicate(in));
    case Op::OpCompositeExtract:
      return Define(in, Extract(in));
    case Op::OpCompositeInsert:
      return Define(in, Insert(in));
    case Op::OpVectorShuffle:
      return Define(in, Shuffle(in));
    case Op::OpVectorExtractDynamic:
      return Define(in, ExtractDynamic(in));
    case Op::OpVectorInsertDynamic:
      return Define(in, InsertDynamic(in));
    case Op::OpSelect:
      return Define(in, Select(in));
    case Op::OpLoad:
      return Define(in, Load(Get(in.operand(0)).pointer));
    case Op::OpStore:
      return Store(Get(in.operand(0)).pointer, Words(in.operand(1)));
    case Op::OpCopyMemory:
      return Store(Get(in.operand(0)).pointer, Load(Get(in.operand(1)).pointer));
    case Op::OpFunctionCall:
      return LowerCall(in);
    case Op::OpControlBarrier:
      return LowerBarrier(in);
    case Op::OpDemoteToHelperInvocation:
      program_.stores_results = true;
      // Unless it is volatile, the built-in is undefined from here on.
      ChangeBuiltIn(BuiltIn::HelperInvocation,
                    volatile_helper_ ? out_.Constant(1) : kUndefinedSlot);
      return out_.Emit({Code::kDemote});
    case Op::OpIsHelperInvocationEXT:
      return Define(in, {out_.EmitValue({Code::kIsHelper})});
    default:
      break;
  }
  if (LowerPointer(in)) return;
  // By name, since older headers lack these opcodes.
  const std::string_view name = grammar::Info(in.op).name;
  if (name == "OpFreezeKHR" || name == "OpArithmeticFenceEXT") return LowerCopy(in);
  if (name == "OpFDot2MixAcc32VALVE") return Define(in, MixedDot(in));
  if (name.starts_with("OpAtomic")) return LowerAtomic(in);
  if (LowerImage(in) || LowerGroup(in) || LowerCooperative(in) || LowerStage(in) || LowerRays(in))
    return;
  ReadDecorations(in.result);
  Define(in, Arithmetic(in));
  out_.decorations() = {};
}

void Lowerer::LowerCopy(const Instruction& in) {
  Value copy = Get(in.operand(0));
  out_.Spend(copy.slots.size());
  copy.type = in.type;
  values_[in.result] = std::move(copy);
}

Slots Lowerer::Arithmetic(const Instruction& in) {
  if (!eval::FindOperation(in.op) && in.op != Op::OpBitcast && in.op != Op::OpTranspose) {
    out_.Fail(grammar::Info(in.op).name);
    return {};
  }
  // What follows the vectors of an integer dot product may be a literal.
  const bool is_dot = grammar::kIntegerDots.Has(in.op);
  const bool writes_pointer = in.op == Op::GlslModf || in.op == Op::GlslFrexp;
  size_t count = in.operands.size();
  if (is_dot) count = in.op >= Op::OpSDotAccSat ? 3 : 2;
  if (writes_pointer) count = 1;
  const bool relaxed = module_.Find(in.result, Decoration::RelaxedPrecision) &&
                       in.op != Op::OpBitcast && in.op != Op::OpTranspose;
  std::vector<Numbers> operands;
  for (size_t i = 0; i < count; ++i) {
    Numbers& operand = operands.emplace_back(GetNumbers(in.operand(i)));
    if (relaxed) operand = out_.Through(Code::kRelax, operand);
    if (options_.pins && Magnifies(in.op)) operand = out_.Through(Code::kPin, operand);
  }

  std::vector<eval::Shape> results;
  for (Id member : types_[in.type].members) results.push_back(Shape(member));
  if (results.empty()) results.push_back(Shape(in.type));
  if (writes_pointer) {
    const Pointer target = Get(in.operand(1)).pointer;
    results.push_back(Shape(target.place.type));
    const Slots both = out_.Apply(in.op, operands, results);
    const auto middle = both.begin() + WordsOf(results[0]);
    Store(target, {middle, both.end()});
    return {both.begin(), middle};
  }
  std::optional<Slots> expanded =
      Expand(out_, in.op, operands, results[0], options_.exact || options_.whole);
  Slots slots = expanded ? std::move(*expanded) : out_.Apply(in.op, operands, results);
  if (!relaxed || results.size() != 1) return slots;
  return out_.Through(Code::kRelax, {results[0], std::move(slots)}, 1).slots;
}

Slots Lowerer::Concatenate(std::span<const Id> ids) {
  Slots slots;
  for (Id id : ids) {
    const Slots part = Words(id);
    if (out_.Spend(part.size())) slots.insert(slots.end(), part.begin(), part.end());
  }
  return slots;
}

// One constituent fills a cooperative matrix.
Slots Lowerer::Construct(const Instruction& in) {
  return types_[in.type].op == Op::OpTypeCooperativeMatrixKHR ? Replicate(in)
                                                              : Concatenate(in.operands);
}

// Two halves by two halves, added to a float.
Slots Lowerer::MixedDot(const Instruction& in) {
  const Numbers a = AsFloats(GetNumbers(in.operand(0)));
  const Numbers b = AsFloats(GetNumbers(in.operand(1)));
  return out_.Map(Op::OpFAdd, {out_.SumOfProducts(a, b), GetNumbers(in.operand(2))}).slots;
}

Slots Lowerer::Replicate(const Instruction& in) {
  const uint32_t count = types_[in.type].count;
  return out_.Spend(count) ? Concatenate(std::vector<Id>(count, in.operand(0))) : Slots();
}

uint32_t Lowerer::FirstWord(Id type, std::span<const uint32_t> indices) {
  Place place{type};
  for (uint32_t index : indices) {
    if (index >= types_[place.type].count) {
      out_.Fail("a composite index out of range");
      return 0;
    }
    place = types_.Child(place, index);
  }
  return place.offset / 4;
}

Slots Lowerer::Extract(const Instruction& in) {
  const Value& whole = Get(in.operand(0));
  const size_t first = FirstWord(whole.type, in.operands_from(1));
  const size_t end = first + types_[in.type].words;
  if (end > whole.slots.size()) return {};
  return {whole.slots.begin() + first, whole.slots.begin() + end};
}

Slots Lowerer::Insert(const Instruction& in) {
  const Slots part = Words(in.operand(0));
  Slots whole = Get(in.operand(1)).slots;
  const size_t first = FirstWord(in.type, in.operands_from(2));
  if (first + part.size() > whole.size()) return {};
  std::copy(part.begin(), part.end(), whole.begin() + first);
  return whole;
}

Slots Lowerer::Shuffle(const Instruction& in) {
  Numbers both = GetNumbers(in.operand(0));
  both.Append(GetNumbers(in.operand(1)));
  Numbers result;
  for (uint32_t lane : in.operands_from(2)) {
    result.Append(both[static_cast<int>(std::min<uint32_t>(lane, both.lanes()))]);
  }
  return result.slots;
}

Slots Lowerer::ExtractDynamic(const Instruction& in) {
  const Numbers vector = GetNumbers(in.operand(0));
  const Slot index = CheckedIndex(in.operand(1), vector.lanes());
  Numbers result = vector[0];
  for (int i = 1; i < vector.lanes(); ++i) {
    const Slot here = out_.TestWords(Op::OpIEqual, index, out_.Constant(i));
    result = out_.Select({kBoolShape, {here}}, vector[i], result);
  }
  return result.slots;
}

Slots Lowerer::InsertDynamic(const Instruction& in) {
  const Numbers vector = GetNumbers(in.operand(0));
  const Numbers part = GetNumbers(in.operand(1));
  const Slot index = CheckedIndex(in.operand(2), vector.lanes());
  Numbers result;
  for (int i = 0; i < vector.lanes(); ++i) {
    const Slot here = out_.TestWords(Op::OpIEqual, index, out_.Constant(i));
    result.Append(out_.Select({kBoolShape, {here}}, part, vector[i]));
  }
  return result.slots;
}

Slots Lowerer::Select(const Instruction& in) {
  const Numbers condition = GetNumbers(in.operand(0));
  const eval::Shape shape = condition.lanes() > 1 ? Shape(in.type) : kWordShape;
  const Numbers if_true{shape, Words(in.operand(1))};
  return out_.Select(condition, if_true, {shape, Words(in.operand(2))}).slots;
}

Status Lower(const Module& module, const EntryPoint& entry, const LowerOptions& options,
             Program& program) {
  return Lowerer(module, entry, options, program).Run();
}

}  // namespace spvfold::verify
