// Integer arithmetic.
#include <algorithm>

#include "eval/lanewise.h"

namespace spvfold::eval {
namespace {

// How an opcode reads its operands.
using Reading = Int128 (Int::*)() const;
constexpr Reading kSigned = &Int::s;
constexpr Reading kUnsigned = &Int::u;

Int128 Saturate(const Integer& type, Reading reading, Int128 x) {
  return reading == kSigned ? type.SaturateSigned(x) : type.SaturateUnsigned(x);
}

Folded<Int128> IntegerNegate(const Integer& type, Int a) { return type.Wrap(-a.s(), -a.u()); }
Folded<Int128> IntegerAdd(const Integer& type, Int a, Int b) {
  return type.Wrap(a.s() + b.s(), a.u() + b.u());
}
Folded<Int128> IntegerSubtract(const Integer& type, Int a, Int b) {
  return type.Wrap(a.s() - b.s(), a.u() - b.u());
}
Folded<Int128> IntegerMultiply(const Integer& type, Int a, Int b) {
  return type.Wrap(a.s() * b.s(), UnsignedProduct(a, b));
}

Folded<Int128> UDiv(Int a, Int b) {
  if (b.bits == 0) return Outcome::kUndefined;
  return Int128{a.bits / b.bits};
}

Folded<Int128> UMod(Int a, Int b) {
  if (b.bits == 0) return Outcome::kUndefined;
  return Int128{a.bits % b.bits};
}

bool HasSignedQuotient(const Integer& type, Int a, Int b) {
  return b.bits != 0 && (a.s() != type.signed_min() || b.s() != -1);
}

Folded<Int128> SDiv(const Integer& type, Int a, Int b) {
  if (!HasSignedQuotient(type, a, b)) return Outcome::kUndefined;
  return Int128{static_cast<int64_t>(a.s()) / static_cast<int64_t>(b.s())};
}

// Takes the sign of the dividend.
Folded<Int128> SRem(const Integer& type, Int a, Int b) {
  if (!HasSignedQuotient(type, a, b)) return Outcome::kUndefined;
  return Int128{static_cast<int64_t>(a.s()) % static_cast<int64_t>(b.s())};
}

// Takes the sign of the divisor.
Folded<Int128> SMod(const Integer& type, Int a, Int b) {
  if (!HasSignedQuotient(type, a, b)) return Outcome::kUndefined;
  const Int128 remainder = static_cast<int64_t>(a.s()) % static_cast<int64_t>(b.s());
  return remainder != 0 && (remainder < 0) != (b.s() < 0) ? remainder + b.s() : remainder;
}

Int128 UMulHigh(Int a, Int b) { return static_cast<Int128>(UnsignedProduct(a, b) >> a.width); }
Int128 SMulHigh(Int a, Int b) { return a.s() * b.s() >> a.width; }
Int128 UMadHigh(Int a, Int b, Int c) { return UMulHigh(a, b) + c.u(); }
Int128 SMadHigh(Int a, Int b, Int c) { return SMulHigh(a, b) + c.s(); }

using Pair = std::pair<Int128, Int128>;

Pair AddCarry(Int a, Int b) { return {a.u() + b.u(), (a.u() + b.u()) >> a.width}; }
Pair SubBorrow(Int a, Int b) { return {a.u() - b.u(), a.u() < b.u() ? 1 : 0}; }
Pair UMulExtended(Int a, Int b) { return {a.s() * b.s(), UMulHigh(a, b)}; }
Pair SMulExtended(Int a, Int b) { return {a.s() * b.s(), SMulHigh(a, b)}; }

Int128 Magnitude(Int128 x) { return x < 0 ? -x : x; }
Folded<Int128> SAbs(const Integer& type, Int a) { return type.Wrap(Magnitude(a.s()), a.u()); }
Int128 UAbs(Int a) { return a.u(); }
Int128 IntegerSign(Int a) { return std::clamp<Int128>(a.s(), -1, 1); }

template <Reading kRead>
Int128 AbsDiff(Int a, Int b) {
  return Magnitude((a.*kRead)() - (b.*kRead)());
}

template <Reading kRead>
Int128 Min(Int a, Int b) {
  return std::min((a.*kRead)(), (b.*kRead)());
}

template <Reading kRead>
Int128 Max(Int a, Int b) {
  return std::max((a.*kRead)(), (b.*kRead)());
}

template <Reading kRead>
Folded<Int128> Clamp(Int x, Int low, Int high) {
  if ((low.*kRead)() > (high.*kRead)()) return Outcome::kUndefined;
  return std::clamp((x.*kRead)(), (low.*kRead)(), (high.*kRead)());
}

template <Reading kRead, int kRoundUp>
Int128 Average(Int a, Int b) {
  return ((a.*kRead)() + (b.*kRead)() + kRoundUp) >> 1;
}

template <Reading kRead>
Int128 AddSat(const Integer& type, Int a, Int b) {
  return Saturate(type, kRead, (a.*kRead)() + (b.*kRead)());
}

template <Reading kRead>
Int128 SubSat(const Integer& type, Int a, Int b) {
  return Saturate(type, kRead, (a.*kRead)() - (b.*kRead)());
}

Int128 SMadSat(const Integer& type, Int a, Int b, Int c) {
  return type.SaturateSigned(a.s() * b.s() + c.s());
}

Int128 UMadSat(const Integer& type, Int a, Int b, Int c) {
  return static_cast<Int128>(
      std::min<Uint128>(UnsignedProduct(a, b) + c.bits, type.unsigned_max()));
}

// Devices differ on factors beyond 24 bits.
template <Reading kRead>
Folded<Int128> Mad24(Int a, Int b, Int c) {
  if (a.width != 32) return Outcome::kUnsupported;
  for (const Int factor : {a, b}) {
    const Int low{factor.bits & LowBits(24), 24};
    if ((low.*kRead)() != (factor.*kRead)()) return Outcome::kUndefined;
  }
  return a.s() * b.s() + c.s();
}

template <Reading kRead>
Folded<Int128> Mul24(Int a, Int b) {
  return Mad24<kRead>(a, b, {0, a.width});
}

// A scalar is four packed bytes.
Value DotFactor(const Value& operand) {
  if (operand.shape != Shape{Kind::kInt, 32}) return operand;
  Value bytes{{Kind::kInt, 8, 4}, {}};
  for (int i = 0; i < 4; ++i) bytes.lanes[i] = operand.lanes[0] >> (8 * i);
  return bytes;
}

// The plain forms wrap. In the accumulating forms only the last addition saturates, and overflow
// before it is undefined.
template <Reading kReadA, Reading kReadB, bool kAccumulate>
Outcome IntegerDot(const Context& context, Operands operands, Results results) {
  if (operands.size() != (kAccumulate ? 3 : 2) || results.size() != 1) return Outcome::kUnsupported;
  const Value a = DotFactor(operands[0]);
  const Value b = DotFactor(operands[1]);
  const Shape shape = results[0].shape;
  if (!IsInt(a.shape) || !IsVector(a.shape) || operands[0].shape != operands[1].shape ||
      !IsInt(shape) || shape.lanes() != 1 || shape.width < a.shape.width ||
      (kAccumulate && operands[2].shape != shape)) {
    return Outcome::kUnsupported;
  }

  const Integer type(context, shape);
  const auto fits = [&](Int128 x) { return Saturate(type, kReadA, x) == x; };
  Int128 sum = 0;
  for (int i = 0; i < a.shape.rows; ++i) {
    const Int128 x = (lanewise::Read<Int>(a, i).*kReadA)();
    const Int128 y = (lanewise::Read<Int>(b, i).*kReadB)();
    // Only the product of two large unsigned lanes can wrap.
    const auto term = static_cast<Int128>(static_cast<Uint128>(x) * static_cast<Uint128>(y));
    const bool wrapped = x > 0 && y > 0 && term < 0;
    if (kAccumulate && (wrapped || !fits(term) || !fits(sum + term))) return Outcome::kUndefined;
    sum += kAccumulate ? term : static_cast<uint64_t>(term);
  }
  if constexpr (kAccumulate) {
    sum = Saturate(type, kReadA, sum + (lanewise::Read<Int>(operands[2], 0).*kReadA)());
  }
  results[0].lanes[0] = static_cast<uint64_t>(sum) & LowBits(shape.width);
  return Outcome::kDone;
}

constexpr Operation kIntegerOperations[] = {
    Lanewise<IntegerNegate>("snegate", Op::OpSNegate),
    Lanewise<IntegerAdd>("iadd", Op::OpIAdd),
    Lanewise<IntegerSubtract>("isub", Op::OpISub),
    Lanewise<IntegerMultiply>("imul", Op::OpIMul),
    Lanewise<UDiv>("udiv", Op::OpUDiv),
    Lanewise<SDiv>("sdiv", Op::OpSDiv),
    Lanewise<UMod>("umod", Op::OpUMod),
    Lanewise<SRem>("srem", Op::OpSRem),
    Lanewise<SMod>("smod", Op::OpSMod),
    Lanewise<AddCarry>("iadd-carry", Op::OpIAddCarry),
    Lanewise<SubBorrow>("isub-borrow", Op::OpISubBorrow),
    Lanewise<UMulExtended>("umul-extended", Op::OpUMulExtended),
    Lanewise<SMulExtended>("smul-extended", Op::OpSMulExtended),
    {"sdot", Op::OpSDot, false, IntegerDot<kSigned, kSigned, false>},
    {"udot", Op::OpUDot, false, IntegerDot<kUnsigned, kUnsigned, false>},
    {"sudot", Op::OpSUDot, false, IntegerDot<kSigned, kUnsigned, false>},
    {"sdot-acc-sat", Op::OpSDotAccSat, false, IntegerDot<kSigned, kSigned, true>},
    {"udot-acc-sat", Op::OpUDotAccSat, false, IntegerDot<kUnsigned, kUnsigned, true>},
    {"sudot-acc-sat", Op::OpSUDotAccSat, false, IntegerDot<kSigned, kUnsigned, true>},

    Lanewise<SAbs>("glsl-sabs", Op::GlslSAbs),
    Lanewise<IntegerSign>("glsl-ssign", Op::GlslSSign),
    Lanewise<Min<kSigned>>("glsl-smin", Op::GlslSMin),
    Lanewise<Min<kUnsigned>>("glsl-umin", Op::GlslUMin),
    Lanewise<Max<kSigned>>("glsl-smax", Op::GlslSMax),
    Lanewise<Max<kUnsigned>>("glsl-umax", Op::GlslUMax),
    Lanewise<Clamp<kSigned>>("glsl-sclamp", Op::GlslSClamp),
    Lanewise<Clamp<kUnsigned>>("glsl-uclamp", Op::GlslUClamp),

    Lanewise<SAbs>("cl-s-abs", Op::ClSAbs),
    Lanewise<UAbs>("cl-u-abs", Op::ClUAbs),
    Lanewise<AbsDiff<kSigned>>("cl-s-abs-diff", Op::ClSAbsDiff),
    Lanewise<AbsDiff<kUnsigned>>("cl-u-abs-diff", Op::ClUAbsDiff),
    Lanewise<AddSat<kSigned>>("cl-s-add-sat", Op::ClSAddSat),
    Lanewise<AddSat<kUnsigned>>("cl-u-add-sat", Op::ClUAddSat),
    Lanewise<SubSat<kSigned>>("cl-s-sub-sat", Op::ClSSubSat),
    Lanewise<SubSat<kUnsigned>>("cl-u-sub-sat", Op::ClUSubSat),
    Lanewise<Average<kSigned, 0>>("cl-s-hadd", Op::ClSHadd),
    Lanewise<Average<kUnsigned, 0>>("cl-u-hadd", Op::ClUHadd),
    Lanewise<Average<kSigned, 1>>("cl-s-rhadd", Op::ClSRhadd),
    Lanewise<Average<kUnsigned, 1>>("cl-u-rhadd", Op::ClURhadd),
    Lanewise<Min<kSigned>>("cl-s-min", Op::ClSMin),
    Lanewise<Min<kUnsigned>>("cl-u-min", Op::ClUMin),
    Lanewise<Max<kSigned>>("cl-s-max", Op::ClSMax),
    Lanewise<Max<kUnsigned>>("cl-u-max", Op::ClUMax),
    Lanewise<Clamp<kSigned>>("cl-s-clamp", Op::ClSClamp),
    Lanewise<Clamp<kUnsigned>>("cl-u-clamp", Op::ClUClamp),
    Lanewise<SMulHigh>("cl-s-mul-hi", Op::ClSMulHi),
    Lanewise<UMulHigh>("cl-u-mul-hi", Op::ClUMulHi),
    Lanewise<SMadHigh>("cl-s-mad-hi", Op::ClSMadHi),
    Lanewise<UMadHigh>("cl-u-mad-hi", Op::ClUMadHi),
    Lanewise<SMadSat>("cl-s-mad-sat", Op::ClSMadSat),
    Lanewise<UMadSat>("cl-u-mad-sat", Op::ClUMadSat),
    Lanewise<Mul24<kSigned>>("cl-s-mul24", Op::ClSMul24),
    Lanewise<Mul24<kUnsigned>>("cl-u-mul24", Op::ClUMul24),
    Lanewise<Mad24<kSigned>>("cl-s-mad24", Op::ClSMad24),
    Lanewise<Mad24<kUnsigned>>("cl-u-mad24", Op::ClUMad24),
};

}  // namespace

std::span<const Operation> IntegerOperations() { return kIntegerOperations; }

}  // namespace spvfold::eval
