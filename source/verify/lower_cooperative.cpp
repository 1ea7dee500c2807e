// Cooperative matrices. How their elements are spread over a subgroup is the device's choice, so
// here every invocation holds the whole matrix, row by row.
#include "verify/formulas.h"
#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

// The bits of OpCooperativeMatrixMulAddKHR's last operand, which the oldest headers lack.
constexpr uint32_t kSignedA = 1, kSignedB = 2, kSignedC = 4, kSaturating = 16;

Numbers Element(const Type& type, const Slots& slots, uint32_t index) {
  Numbers element{{type.scalar.kind, type.scalar.width}};
  for (uint32_t i = index * type.scalar.words(); i < (index + 1) * type.scalar.words(); ++i) {
    element.slots.push_back(i < slots.size() ? slots[i] : kUndefinedSlot);
  }
  return element;
}

}  // namespace

uint32_t Lowerer::Columns(const Instruction& type) {
  const uint64_t columns = KnownInteger(type.operand(3)).value_or(0);
  if (columns != 0 && columns <= 256) return static_cast<uint32_t>(columns);
  out_.Fail("a cooperative matrix of such a size");
  return 1;
}

Slots Lowerer::ElementByElement(const Instruction& in) {
  const Type& type = types_[in.type];
  const eval::Shape scalar = Shape(type.element);
  const Op op =
      in.op == Op::OpMatrixTimesScalar ? (type.scalar.is_float() ? Op::OpFMul : Op::OpIMul) : in.op;
  if (op == Op::OpBitcast) return Get(in.operand(0)).slots;
  Slots result;
  for (uint32_t i = 0; i < type.count && !out_.failed(); ++i) {
    std::vector<Numbers> operands;
    for (Id id : in.operands) {
      const Type& of = types_[Get(id).type];
      operands.push_back(Element(of, Get(id).slots, of.is_scalar() ? 0 : i));
    }
    const Slots element = out_.Apply(op, operands, {&scalar, 1});
    result.insert(result.end(), element.begin(), element.end());
  }
  return result;
}

Slots Lowerer::MultiplyAdd(const Instruction& in) {
  const eval::Shape scalar = Shape(types_[in.type].element);
  const bool is_float = scalar.kind == eval::Kind::kFloat;
  if (in.operand(3) & kSaturating) out_.Fail("a saturating cooperative product");
  const auto widen = [&](size_t operand, uint32_t signed_bit) {
    const Value& matrix = Get(in.operand(operand));
    const Op op = is_float                     ? Op::OpFConvert
                  : in.operand(3) & signed_bit ? Op::OpSConvert
                                               : Op::OpUConvert;
    std::vector<Numbers> elements;
    for (uint32_t i = 0; i < types_[matrix.type].count && out_.Spend(1); ++i) {
      const Numbers element = Element(types_[matrix.type], matrix.slots, i);
      elements.push_back(element.shape == scalar ? element : out_.Convert(op, element, scalar));
    }
    return elements;
  };
  const std::vector<Numbers> a = widen(0, kSignedA);
  const std::vector<Numbers> b = widen(1, kSignedB);
  const std::vector<Numbers> c = widen(2, kSignedC);
  const size_t columns = Columns({.operands = types_[in.type].operands});
  const size_t inner = b.size() / columns;
  if (c.size() % columns != 0 || a.size() != c.size() / columns * inner) return {};

  Slots result;
  for (size_t i = 0; i < c.size() && !out_.failed(); ++i) {
    Numbers sum = c[i];
    for (size_t k = 0; k < inner; ++k) {
      const Numbers product = out_.Map(is_float ? Op::OpFMul : Op::OpIMul,
                                       {a[i / columns * inner + k], b[k * columns + i % columns]});
      sum = out_.Map(is_float ? Op::OpFAdd : Op::OpIAdd, {sum, product});
    }
    result.insert(result.end(), sum.slots.begin(), sum.slots.end());
  }
  return result;
}

// The pointer names an element of an array whose type need not be the matrix's, and the stride
// counts those elements.
void Lowerer::AccessMatrix(const Instruction& in) {
  const bool stores = in.op == Op::OpCooperativeMatrixStoreKHR;
  const Pointer start = Get(in.operand(0)).pointer;
  const Type& type = types_[stores ? Get(in.operand(1)).type : in.type];
  const eval::Shape unit = Shape(start.place.type);
  const eval::Shape scalar = Shape(type.element);
  const uint32_t columns = Columns({.operands = type.operands});
  const std::optional<uint64_t> layout = KnownInteger(in.operand(1 + stores));
  const uint32_t per_unit = unit.lanes() * unit.width / scalar.width;
  if (layout.value_or(2) > 1 || per_unit == 0 || per_unit > eval::kMaxLanes ||
      (stores && unit.width != scalar.width) || start.space < Pointer::Space::kShared) {
    return out_.Fail("a cooperative matrix in such memory");
  }
  const uint32_t unit_bytes =
      start.place.explicit_layout ? unit.lanes() * unit.width / 8 : WordsOf(unit) * 4;
  const eval::Shape parts{scalar.kind, scalar.width, static_cast<uint8_t>(per_unit)};
  const Slot stride = GetWord(in.operand(2 + stores));

  Slots loaded;
  for (uint32_t i = 0; i < type.count && !out_.failed(); ++i) {
    const uint32_t major = layout == 0u ? i / columns : i % columns;
    const uint32_t minor = layout == 0u ? i % columns : i / columns;
    Pointer pointer = start;
    AddOffset(pointer, stride, major * unit_bytes);
    pointer.place.offset += minor / per_unit * unit_bytes;
    if (stores) {
      if (per_unit > 1) pointer.place = types_.Child(pointer.place, minor % per_unit);
      Store(pointer, Element(type, Get(in.operand(1)).slots, i).slots);
    } else {
      const Numbers all{parts, Bitcast(out_, {unit, Load(pointer)}, parts)};
      for (Slot word : all[static_cast<int>(minor % per_unit)].slots) loaded.push_back(word);
    }
  }
  if (!stores) Define(in, loaded);
}

bool Lowerer::LowerCooperative(const Instruction& in) {
  if (in.op == Op::OpCooperativeMatrixLengthKHR) {
    Define(in, {out_.Constant(types_[in.operand(0)].count)});
  } else if (in.op == Op::OpCooperativeMatrixLoadKHR || in.op == Op::OpCooperativeMatrixStoreKHR) {
    AccessMatrix(in);
  } else if (in.op == Op::OpCooperativeMatrixMulAddKHR) {
    Define(in, MultiplyAdd(in));
  } else if (types_[in.type].op != Op::OpTypeCooperativeMatrixKHR) {
    return false;
  } else if (eval::FindOperation(in.op) || in.op == Op::OpBitcast) {
    Define(in, ElementByElement(in));
  } else {
    out_.Fail(grammar::Info(in.op).name);
  }
  return true;
}

}  // namespace spvfold::verify
