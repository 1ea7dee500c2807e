// Loads, stores and atomics.
#include <algorithm>

#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

std::optional<Op> AtomicOperation(Op op) {
  switch (op) {
    case Op::OpAtomicIIncrement:
    case Op::OpAtomicIAdd:
      return Op::OpIAdd;
    case Op::OpAtomicIDecrement:
    case Op::OpAtomicISub:
      return Op::OpISub;
    case Op::OpAtomicSMin:
      return Op::GlslSMin;
    case Op::OpAtomicUMin:
      return Op::GlslUMin;
    case Op::OpAtomicSMax:
      return Op::GlslSMax;
    case Op::OpAtomicUMax:
      return Op::GlslUMax;
    case Op::OpAtomicAnd:
      return Op::OpBitwiseAnd;
    case Op::OpAtomicOr:
      return Op::OpBitwiseOr;
    case Op::OpAtomicXor:
      return Op::OpBitwiseXor;
    case Op::OpAtomicFAddEXT:
      return Op::OpFAdd;
    case Op::OpAtomicFMinEXT:
      return Op::GlslNMin;
    case Op::OpAtomicFMaxEXT:
      return Op::GlslNMax;
    default:
      return std::nullopt;
  }
}

bool InRegisters(const Pointer& pointer) { return pointer.space <= Pointer::Space::kOutput; }

Memory MemoryOf(const Pointer& pointer) {
  if (InRegisters(pointer)) return Memory::kRegisters;
  if (pointer.space == Pointer::Space::kShared) return Memory::kShared;
  if (pointer.space == Pointer::Space::kBuffer) return Memory::kBuffer;
  return pointer.space == Pointer::Space::kChosen ? Memory::kChosen : Memory::kAddressed;
}

}  // namespace

Pointer Lowerer::LocalVariable(const Instruction& in) {
  const Id type = types_[in.type].element;
  const uint32_t words = types_[type].words;
  const Pointer pointer{Pointer::Space::kLocal, out_.Allocate(words), {type}, {}, words};
  if (in.operands.size() > 1) {
    Store(pointer, Words(in.operand(1)));
  } else {
    out_.Emit({.code = Code::kClear, .dst = pointer.variable, .index = words});
  }
  return pointer;
}

Step Lowerer::Access(const Pointer& pointer, const Place& scalar, bool store) {
  return {.code = store ? Code::kStore : Code::kLoad,
          .memory = MemoryOf(pointer),
          .scalar = types_[scalar.type].scalar,
          .a = pointer.offset ? *pointer.offset : out_.Constant(0),
          .b = pointer.variable,
          .index = scalar.offset};
}

Slots Lowerer::Load(const Pointer& pointer) {
  if (pointer.space == Pointer::Space::kNone) out_.Fail("such a pointer or storage class");
  Slots result = out_.AllocateSlots(types_[pointer.place.type].words);
  if (out_.failed() || result.empty()) return result;
  if (InRegisters(pointer) && !pointer.offset) {
    Slots source = result;
    for (uint32_t i = 0; i < source.size(); ++i) {
      source[i] = pointer.variable + pointer.place.offset / 4 + i;
    }
    if (pointer.space == Pointer::Space::kInput) return source;
    out_.Copy(result, source);
    return result;
  }
  auto next = result.begin();
  types_.ForEachScalar(pointer.place, [&](const Place& scalar) {
    if (scalar.descriptors && types_[scalar.type].handles) {
      Pointer handle = pointer;
      handle.place = scalar;
      next = std::ranges::copy(PointerWords(handle), next).out;
      return;
    }
    Step step = Access(pointer, scalar, /*store=*/false);
    step.dst = *next;
    next += step.scalar.words();
    out_.Emit(step);
  });
  return result;
}

void Lowerer::Store(const Pointer& pointer, const Slots& value) {
  if (pointer.space <= Pointer::Space::kInput) return out_.Fail("such a pointer or storage class");
  if (value.size() != types_[pointer.place.type].words) out_.Fail("an operand of the wrong type");
  if (out_.failed()) return;
  program_.stores_results |= pointer.space == Pointer::Space::kOutput ||
                             pointer.space == Pointer::Space::kBuffer ||
                             pointer.place.explicit_layout || pointer.place.descriptors;
  if (InRegisters(pointer) && !pointer.offset) {
    const Slot first = pointer.variable + pointer.place.offset / 4;
    for (uint32_t i = 0; i < value.size(); ++i) {
      out_.Emit({.code = Code::kCopy, .dst = first + i, .a = value[i]});
    }
    return;
  }
  size_t next = 0;
  types_.ForEachScalar(pointer.place, [&](const Place& scalar) {
    Step step = Access(pointer, scalar, /*store=*/true);
    step.c = value[next];
    if (step.scalar.words() == 2) {  // The machine wants the halves side by side.
      const Slots pair = out_.AllocateSlots(2);
      out_.Copy(pair, {value[next], value[next + 1]});
      step.c = pair[0];
    }
    next += step.scalar.words();
    out_.Emit(step);
  });
}

Numbers Lowerer::AtomicUpdate(const Instruction& in, const Numbers& old) {
  if (in.op == Op::OpAtomicExchange || in.op == Op::OpAtomicStore) return GetNumbers(in.operand(3));
  if (in.op == Op::OpAtomicCompareExchange) {
    const Numbers equal = out_.Test(Op::OpIEqual, old, GetNumbers(in.operand(5)));
    return out_.Select(equal, GetNumbers(in.operand(4)), old);
  }
  const std::optional<Op> op = AtomicOperation(in.op);
  if (!op) {
    out_.Fail(grammar::Info(in.op).name);
    return old;
  }
  const bool by_one = in.op == Op::OpAtomicIIncrement || in.op == Op::OpAtomicIDecrement;
  return out_.Map(*op, {old, by_one ? out_.Constant(old.shape, 1) : GetNumbers(in.operand(3))});
}

void Lowerer::LowerAtomic(const Instruction& in) {
  const Pointer pointer = Get(in.operand(0)).pointer;
  const size_t start = program_.steps.size();
  out_.Emit({Code::kOneByOne});
  const Numbers old{Shape(pointer.place.type), Load(pointer)};
  if (in.op != Op::OpAtomicLoad) Store(pointer, AtomicUpdate(in, old).slots);
  if (out_.failed()) return;
  program_.steps[start].index = static_cast<uint32_t>(program_.steps.size() - start - 1);
  if (in.result != 0) Define(in, old.slots);
}

}  // namespace spvfold::verify
