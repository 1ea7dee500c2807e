// Shifts, masks, bit fields and bit counts.
#include <bit>

#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

Int128 Or(Int a, Int b) { return a.bits | b.bits; }
Int128 Xor(Int a, Int b) { return a.bits ^ b.bits; }
Int128 And(Int a, Int b) { return a.bits & b.bits; }
Int128 Not(Int a) { return ~a.bits; }

Folded<Int128> ShiftRightLogical(Int base, AnyInt count) {
  if (count.u() >= base.width) return Outcome::kUndefined;
  return base.u() >> count.bits;
}

Folded<Int128> ShiftRightArithmetic(Int base, AnyInt count) {
  if (count.u() >= base.width) return Outcome::kUndefined;
  return base.s() >> count.bits;
}

Folded<Int128> ShiftLeft(const Integer& type, Int base, AnyInt count) {
  if (count.u() >= base.width) return Outcome::kUndefined;
  return type.Wrap(base.s() << count.bits, base.u() << count.bits);
}

Int128 Rotate(Int a, Int count) {
  const auto left = static_cast<int>(count.bits % a.width);
  return a.u() << left | a.u() >> (a.width - left);
}

Folded<Int128> FieldInsert(Int base, Int insert, ScalarInt offset, ScalarInt count) {
  if (offset.u() + count.u() > base.width) return Outcome::kUndefined;
  const Uint128 mask = Uint128{LowBits(static_cast<int>(count.bits))} << offset.bits;
  return static_cast<Int128>((base.bits & ~mask) | (Uint128{insert.bits} << offset.bits & mask));
}

Folded<Int128> FieldUExtract(Int base, ScalarInt offset, ScalarInt count) {
  if (offset.u() + count.u() > base.width) return Outcome::kUndefined;
  return base.u() >> offset.bits & LowBits(static_cast<int>(count.bits));
}

Folded<Int128> FieldSExtract(Int base, ScalarInt offset, ScalarInt count) {
  const Folded<Int128> field = FieldUExtract(base, offset, count);
  if (field.value == 0) return field;
  return Int{static_cast<uint64_t>(field.value), static_cast<int>(count.bits)}.s();
}

Int128 Reverse(Int a) {
  uint64_t reversed = 0;
  for (int i = 0; i < a.width; ++i) reversed = reversed << 1 | (a.bits >> i & 1);
  return reversed;
}

Int128 BitCount(AnyInt a) { return std::popcount(a.bits); }
Int128 PopCount(Int a) { return std::popcount(a.bits); }
Int128 LeadingZeros(Int a) { return std::countl_zero(a.bits) - (64 - a.width); }
Int128 TrailingZeros(Int a) { return std::min(std::countr_zero(a.bits), a.width); }

// These three give -1 where there is no such bit.
Int128 FindLsb(Int a) { return a.bits == 0 ? -1 : TrailingZeros(a); }
Int128 FindUMsb(Int a) { return a.width - 1 - LeadingZeros(a); }
Int128 FindSMsb(Int a) {
  return FindUMsb(a.s() < 0 ? Int{~a.bits & LowBits(a.width), a.width} : a);
}

Folded<Int128> Upsample(const Integer& type, AnyInt high, AnyInt low) {
  if (high.width != low.width || type.width() != 2 * low.width) return Outcome::kUnsupported;
  return high.u() << low.width | low.u();
}

constexpr Operation kBitOperations[] = {
    Lanewise<ShiftRightLogical>("shift-right-logical", Op::OpShiftRightLogical),
    Lanewise<ShiftRightArithmetic>("shift-right-arithmetic", Op::OpShiftRightArithmetic),
    Lanewise<ShiftLeft>("shift-left-logical", Op::OpShiftLeftLogical),
    Lanewise<Or>("bitwise-or", Op::OpBitwiseOr),
    Lanewise<Xor>("bitwise-xor", Op::OpBitwiseXor),
    Lanewise<And>("bitwise-and", Op::OpBitwiseAnd),
    Lanewise<Not>("not", Op::OpNot),
    Lanewise<FieldInsert>("bit-field-insert", Op::OpBitFieldInsert),
    Lanewise<FieldSExtract>("bit-field-sextract", Op::OpBitFieldSExtract),
    Lanewise<FieldUExtract>("bit-field-uextract", Op::OpBitFieldUExtract),
    Lanewise<Reverse>("bit-reverse", Op::OpBitReverse),
    Lanewise<BitCount>("bit-count", Op::OpBitCount),

    Lanewise<FindLsb>("glsl-find-ilsb", Op::GlslFindILsb),
    Lanewise<FindSMsb>("glsl-find-smsb", Op::GlslFindSMsb),
    Lanewise<FindUMsb>("glsl-find-umsb", Op::GlslFindUMsb),

    Lanewise<LeadingZeros>("cl-clz", Op::ClClz),
    Lanewise<TrailingZeros>("cl-ctz", Op::ClCtz),
    Lanewise<PopCount>("cl-popcount", Op::ClPopcount),
    Lanewise<Rotate>("cl-rotate", Op::ClRotate),
    Lanewise<Upsample>("cl-s-upsample", Op::ClSUpsample),
    Lanewise<Upsample>("cl-u-upsample", Op::ClUUpsample),
};

}  // namespace

std::span<const Operation> BitOperations() { return kBitOperations; }

}  // namespace spvfold::eval
