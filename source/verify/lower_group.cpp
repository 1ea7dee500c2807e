// Instructions that read other invocations: derivatives and subgroup operations.
#include <cmath>

#include "grammar/families.h"
#include "verify/lowerer.h"

namespace spvfold::verify {
namespace {

std::optional<Op> ReducingOperation(Op op) {
  constexpr Op kInOpcodeOrder[] = {
      Op::OpIAdd,       Op::OpFAdd,       Op::OpIMul,       Op::OpFMul,
      Op::GlslSMin,     Op::GlslUMin,     Op::GlslNMin,     Op::GlslSMax,
      Op::GlslUMax,     Op::GlslNMax,     Op::OpBitwiseAnd, Op::OpBitwiseOr,
      Op::OpBitwiseXor, Op::OpLogicalAnd, Op::OpLogicalOr,  Op::OpLogicalNotEqual};
  const size_t index = static_cast<size_t>(op) - static_cast<size_t>(Op::OpGroupNonUniformIAdd);
  return index < std::size(kInOpcodeOrder) ? std::optional(kInOpcodeOrder[index]) : std::nullopt;
}

uint64_t Identity(Op op, int width) {
  switch (op) {
    case Op::OpIMul:
    case Op::OpLogicalAnd:
      return 1;
    case Op::OpFMul:
      return eval::FromDouble(1, width);
    case Op::GlslNMin:
      return eval::FromDouble(INFINITY, width);
    case Op::GlslNMax:
      return eval::FromDouble(-INFINITY, width);
    case Op::GlslSMin:
      return eval::LowBits(width - 1);
    case Op::GlslSMax:
      return uint64_t{1} << (width - 1);
    case Op::GlslUMin:
    case Op::OpBitwiseAnd:
      return eval::LowBits(width);
    default:
      return 0;
  }
}

}  // namespace

Slot Lowerer::SubgroupLane() {
  return HiddenInput(static_cast<uint32_t>(BuiltIn::SubgroupLocalInvocationId), {});
}

Slot Lowerer::Ballot(Slot predicate) {
  return out_.EmitValue({.code = Code::kBallot, .a = predicate});
}

Slot Lowerer::FirstActiveLane() {
  return out_.Map(Op::GlslFindILsb, {{kWordShape, {Ballot(out_.Constant(1))}}}).slots[0];
}

Slots Lowerer::FromLane(const Slots& value, Slot lane) {
  Slots result;
  for (Slot word : value)
    result.push_back(out_.EmitValue({.code = Code::kShuffle, .a = word, .b = lane}));
  return result;
}

// Lane bit 0 is x in the quad and bit 1 is y. A coarse derivative uses the first row or column.
Slots Lowerer::Derivative(Id operand, uint32_t axis, bool fine) {
  const Numbers value = GetNumbers(operand);
  const uint32_t bit = 1u << axis;
  const Slot low = out_.Word(Op::OpBitwiseAnd, SubgroupLane(), out_.Constant(fine ? ~bit : ~3u));
  const Slot high = out_.Word(Op::OpBitwiseOr, low, out_.Constant(bit));
  return out_
      .Map(Op::OpFSub,
           {{value.shape, FromLane(value.slots, high)}, {value.shape, FromLane(value.slots, low)}})
      .slots;
}

Slots Lowerer::Fwidth(const Instruction& in, bool fine) {
  const auto along = [&](uint32_t axis) {
    return out_.Map(Op::GlslFAbs, {{Shape(in.type), Derivative(in.operand(0), axis, fine)}});
  };
  return out_.Map(Op::OpFAdd, {along(0), along(1)}).slots;
}

// The mask of the lanes that a reduction or scan combines for this lane.
Slot Lowerer::LanesInScope(const Instruction& in) {
  const auto lane_mask = [&](BuiltIn mask) { return HiddenInput(static_cast<uint32_t>(mask), {}); };
  switch (GroupOperation{in.operand(1)}) {
    case GroupOperation::Reduce:
      return out_.Constant(~0u);
    case GroupOperation::InclusiveScan:
      return lane_mask(BuiltIn::SubgroupLeMask);
    case GroupOperation::ExclusiveScan:
      return lane_mask(BuiltIn::SubgroupLtMask);
    case GroupOperation::ClusteredReduce: {
      const uint64_t size = KnownInteger(in.operand(3)).value_or(0);
      if (size == 0 || size > kSubgroupSize) return kUndefinedSlot;
      const Slot first = out_.Word(Op::OpBitwiseAnd, SubgroupLane(),
                                   out_.Constant(~static_cast<uint32_t>(size - 1)));
      const auto cluster = static_cast<uint32_t>(eval::LowBits(static_cast<int>(size)));
      return out_.Word(Op::OpShiftLeftLogical, out_.Constant(cluster), first);
    }
    default:
      out_.Fail("a partitioned subgroup operation");
      return kUndefinedSlot;
  }
}

Slots Lowerer::Reduce(const Instruction& in, Op op) {
  const Numbers value = GetNumbers(in.operand(2));
  const eval::Shape scalar = value.shape.scalar();
  const bool on_floats = op == Op::OpFMul || op == Op::GlslNMin || op == Op::GlslNMax;
  if (scalar.width == 64 || (on_floats && scalar.kind != eval::Kind::kFloat)) {
    out_.Fail("a 64-bit subgroup reduction");
    return {};
  }
  Step step{.code = Code::kReduce,
            .b = LanesInScope(in),
            .c = out_.Constant(scalar, Identity(op, scalar.width)).slots[0],
            .index = out_.FindRoutine(op, std::array{scalar, scalar}, {&scalar, 1})};
  Slots result;
  for (Slot word : value.slots) {
    step.a = word;
    result.push_back(out_.EmitValue(step));
  }
  return result;
}

Slots Lowerer::AllEqual(const Instruction& in) {
  const Numbers value = GetNumbers(in.operand(1));
  const Numbers first{value.shape, FromLane(value.slots, FirstActiveLane())};
  const Op differs = value.shape.kind == eval::Kind::kFloat ? Op::OpFUnordNotEqual
                     : value.shape.kind == eval::Kind::kInt ? Op::OpINotEqual
                                                            : Op::OpLogicalNotEqual;
  Slot lanes = out_.Constant(0);
  for (Slot word : out_.Test(differs, value, first).slots) {
    lanes = out_.Word(Op::OpBitwiseOr, lanes, Ballot(word));
  }
  return {out_.TestWords(Op::OpIEqual, lanes, out_.Constant(0))};
}

std::optional<Slots> Lowerer::Vote(const Instruction& in) {
  const auto unary = [&](Op op, Slot word) { return out_.Map(op, {{kWordShape, {word}}}).slots; };
  const auto has_bit = [&](Slot index) {
    const Slot moved = out_.Word(Op::OpShiftRightLogical, GetWord(in.operand(1)), index);
    return Slots{out_.Word(Op::OpBitwiseAnd, moved, out_.Constant(1))};
  };
  switch (in.op) {
    case Op::OpGroupNonUniformElect:
      return Slots{out_.TestWords(Op::OpIEqual, SubgroupLane(), FirstActiveLane())};
    case Op::OpGroupNonUniformAll: {
      const Slot active = Ballot(out_.Constant(1));
      return Slots{out_.TestWords(Op::OpIEqual, Ballot(GetWord(in.operand(1))), active)};
    }
    case Op::OpGroupNonUniformAny: {
      const Slot none = out_.Constant(0);
      return Slots{out_.TestWords(Op::OpINotEqual, Ballot(GetWord(in.operand(1))), none)};
    }
    case Op::OpGroupNonUniformAllEqual:
      return AllEqual(in);
    case Op::OpGroupNonUniformBallot: {
      Slots ballot(4, out_.Constant(0));
      ballot[0] = Ballot(GetWord(in.operand(1)));
      return ballot;
    }
    case Op::OpGroupNonUniformInverseBallot:
      return has_bit(SubgroupLane());
    case Op::OpGroupNonUniformBallotBitExtract:
      return has_bit(GetWord(in.operand(2)));
    case Op::OpGroupNonUniformBallotBitCount: {
      const Slot lanes = LanesInScope(in);
      return unary(Op::OpBitCount, out_.Word(Op::OpBitwiseAnd, GetWord(in.operand(2)), lanes));
    }
    case Op::OpGroupNonUniformBallotFindLSB:
      return unary(Op::GlslFindILsb, GetWord(in.operand(1)));
    case Op::OpGroupNonUniformBallotFindMSB:
      return unary(Op::GlslFindUMsb, GetWord(in.operand(1)));
    default:
      return std::nullopt;
  }
}

// For the instructions that copy a value from one lane.
std::optional<Slot> Lowerer::SourceLane(const Instruction& in) {
  const auto relative = [&](Op op) {
    const Slot lane = SubgroupLane();
    return out_.Word(op, lane, GetWord(in.operand(2)));
  };
  switch (in.op) {
    case Op::OpGroupNonUniformBroadcast:
    case Op::OpGroupNonUniformShuffle:
      return GetWord(in.operand(2));
    case Op::OpGroupNonUniformBroadcastFirst:
      return FirstActiveLane();
    case Op::OpGroupNonUniformShuffleXor:
      return relative(Op::OpBitwiseXor);
    case Op::OpGroupNonUniformShuffleUp:
      return relative(Op::OpISub);
    case Op::OpGroupNonUniformShuffleDown:
      return relative(Op::OpIAdd);
    case Op::OpGroupNonUniformQuadBroadcast: {
      const Slot quad = out_.Word(Op::OpBitwiseAnd, SubgroupLane(), out_.Constant(~3u));
      return out_.Word(Op::OpIAdd, quad, CheckedIndex(in.operand(2), 4));
    }
    case Op::OpGroupNonUniformQuadSwap: {
      const Slot flip = out_.Word(Op::OpIAdd, GetWord(in.operand(2)), out_.Constant(1));
      return out_.Word(Op::OpBitwiseXor, SubgroupLane(), flip);
    }
    default:
      return std::nullopt;
  }
}

bool Lowerer::LowerGroup(const Instruction& in) {
  if (grammar::kDerivatives.Has(in.op)) {
    // The opcodes come in threes (x, y, width): plain, then fine, then coarse.
    const uint32_t index = static_cast<uint32_t>(in.op) - static_cast<uint32_t>(Op::OpDPdx);
    const bool fine = in.op < Op::OpDPdxCoarse;
    Define(in, index % 3 == 2 ? Fwidth(in, fine) : Derivative(in.operand(0), index % 3, fine));
  } else if (const std::optional<Op> op = ReducingOperation(in.op)) {
    Define(in, Reduce(in, *op));
  } else if (const std::optional<Slot> lane = SourceLane(in)) {
    Define(in, FromLane(Get(in.operand(1)).slots, *lane));
  } else if (std::optional<Slots> vote = Vote(in)) {
    Define(in, std::move(*vote));
  } else {
    return false;
  }
  return true;
}

}  // namespace spvfold::verify
