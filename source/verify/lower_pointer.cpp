// Pointers. Most name a variable that is known before the shader runs, and cost nothing. One that
// is chosen, stored, returned or converted becomes two words: a byte offset, and then the
// variable's number or the upper half of an address.
#include "verify/lowerer.h"
#include "verify/random.h"

namespace spvfold::verify {
namespace {

// The same in every module, so that it can also stand for an image or a sampler.
uint32_t ResourceNumber(const Resource& resource) {
  return static_cast<uint32_t>(Mix(resource.key.bits(), 0)) | 1u << 31;
}

}  // namespace

Slots Lowerer::PointerWords(const Pointer& pointer) {
  const Type& type = types_[pointer.place.type];
  if (pointer.place.matrix_stride != 0 && !type.is_scalar() &&
      (type.op != Op::OpTypeVector || pointer.place.row_major)) {
    out_.Fail("a variable pointer to a matrix");
  }
  Slot offset = out_.Constant(pointer.place.offset);
  if (pointer.offset) offset = out_.Word(Op::OpIAdd, *pointer.offset, offset);
  if (pointer.space >= Pointer::Space::kChosen) return {offset, pointer.variable};
  if (pointer.space == Pointer::Space::kNone) out_.Fail("such a pointer or storage class");

  Variable variable{Memory::kRegisters, pointer.variable, pointer.variable_words};
  uint32_t number = 2 * pointer.variable + 2;
  if (pointer.space == Pointer::Space::kShared) {
    variable.memory = Memory::kShared;
    ++number;
  } else if (pointer.space == Pointer::Space::kBuffer) {
    variable.memory = Memory::kBuffer;
    number = ResourceNumber(program_.resources[pointer.variable]);
  }
  program_.variables.emplace(number, variable);
  return {offset, out_.Constant(number)};
}

Pointer Lowerer::PointerFromWords(const Place& place, bool address, const Slots& words) {
  if (words.size() < 2) {
    out_.Fail("an operand of the wrong type");
    return {};
  }
  if (address) {
    FindResource({.key = {InterfaceKey::Kind::kAddress}, .name = "memory at buffer addresses"});
  }
  return {address ? Pointer::Space::kAddress : Pointer::Space::kChosen, words[1], place, words[0]};
}

Pointer Lowerer::PointerFromWords(Id type, const Slots& words) {
  const StorageClass storage = types_[type].storage;
  return PointerFromWords(WholePlace(types_[type].element, storage),
                          storage == StorageClass::PhysicalStorageBuffer, words);
}

// A count of zero is that of a runtime array: buffers have no end here.
Slot Lowerer::CheckedIndex(Id id, uint32_t count) {
  const Slot index = GetWord(id);
  if (count == 0) return index;
  return out_.EmitValue({.code = Code::kCheckIndex, .a = index, .index = count});
}

void Lowerer::AddOffset(Pointer& pointer, Slot index, uint32_t stride) {
  const Slot bytes = out_.Word(Op::OpIMul, index, out_.Constant(stride));
  pointer.offset = pointer.offset ? out_.Word(Op::OpIAdd, *pointer.offset, bytes) : bytes;
}

Pointer Lowerer::AccessChain(Pointer pointer, std::span<const Id> indices) {
  for (Id index : indices) {
    const Type& type = types_[pointer.place.type];
    const std::optional<uint64_t> known = KnownInteger(index);
    const bool endless =
        type.op == Op::OpTypeRuntimeArray && pointer.space >= Pointer::Space::kBuffer;
    if (known && (*known < type.count || endless)) {
      pointer.place = types_.Child(pointer.place, static_cast<uint32_t>(*known));
    } else if (type.op != Op::OpTypeStruct && (type.count != 0 || endless)) {
      AddOffset(pointer, CheckedIndex(index, type.count), types_.Stride(pointer.place));
      pointer.place = types_.Child(pointer.place, 0);
    } else {
      out_.Fail("such a pointer or storage class");
      break;
    }
  }
  return pointer;
}

// Bytes from what a pointer names to the next element of the array that holds it.
uint32_t Lowerer::ElementStride(const Value& pointer) {
  const Place& place = pointer.pointer.place;
  if (!place.explicit_layout) return types_[place.type].words * 4;
  return module_.Find(pointer.type, Decoration::ArrayStride).value_or(kApart);
}

// Only a pointer in words has its bounds checked against the variable as the shader runs.
Pointer Lowerer::StepPointer(Id base, Id element) {
  const Value& value = Get(base);
  Pointer pointer = value.pointer;
  if (KnownInteger(element) == 0u) return pointer;
  if (pointer.space < Pointer::Space::kBuffer) pointer = PointerFromWords(value.type, Words(base));
  Numbers index = GetNumbers(element);
  if (index.shape.width < 32) index = out_.Convert(Op::OpSConvert, index, kWordShape);
  AddOffset(pointer, index.slots[0], ElementStride(value));
  return pointer;
}

Slots Lowerer::ResizeInteger(Op op, const Numbers& value, Id type) {
  const eval::Shape shape = Shape(type);
  return shape.width == value.shape.width ? value.slots : out_.Convert(op, value, shape).slots;
}

Slots Lowerer::PointerDifference(const Instruction& in) {
  const Slot first = GetWord(in.operand(0));
  const Slot bytes = out_.Word(Op::OpISub, first, GetWord(in.operand(1)));
  const Slot stride = out_.Constant(ElementStride(Get(in.operand(0))));
  return ResizeInteger(Op::OpSConvert, {kWordShape, {out_.Word(Op::OpSDiv, bytes, stride)}},
                       in.type);
}

bool Lowerer::LowerPointer(const Instruction& in) {
  switch (in.op) {
    case Op::OpVariable:
      values_[in.result] = {in.type, {}, LocalVariable(in)};
      return true;
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
      values_[in.result] = {
          in.type, {}, AccessChain(Get(in.operand(0)).pointer, in.operands_from(1))};
      return true;
    case Op::OpPtrAccessChain:
    case Op::OpInBoundsPtrAccessChain:
      values_[in.result] = {
          in.type, {}, AccessChain(StepPointer(in.operand(0), in.operand(1)), in.operands_from(2))};
      return true;
    case Op::OpConvertPtrToU:
    case Op::OpConvertUToPtr:
      Define(in, ResizeInteger(Op::OpUConvert, GetNumbers(in.operand(0)), in.type));
      return true;
    case Op::OpPtrEqual:
    case Op::OpPtrNotEqual: {
      const Op test = in.op == Op::OpPtrEqual ? Op::OpIEqual : Op::OpINotEqual;
      const Numbers first = GetNumbers(in.operand(0));
      Define(in, out_.Test(test, first, GetNumbers(in.operand(1))).slots);
      return true;
    }
    case Op::OpPtrDiff:
      Define(in, PointerDifference(in));
      return true;
    case Op::OpArrayLength:
      Define(in, ResizeInteger(Op::OpUConvert, out_.Constant(kWordShape, kArrayLength), in.type));
      return true;
    default:
      return false;
  }
}

}  // namespace spvfold::verify
