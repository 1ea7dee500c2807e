// Oracles for operations on integers, booleans and raw bits, in unbounded integers.
#include <algorithm>

#include "eval/oracle.h"

namespace spvfold::eval {
namespace {

using enum Op;
constexpr Outcome kUnsupported = Outcome::kUnsupported;

Big Two(int exponent) { return Big(1) << exponent; }
int Small(const Big& x) { return static_cast<int>(x.get_si()); }
bool Bit(const Big& x, int index) { return mpz_tstbit(x.get_mpz_t(), index) != 0; }

Big ClampSigned(const Big& x, int width) {
  return std::clamp<Big>(x, -Two(width - 1), Two(width - 1) - 1);
}
Big ClampUnsigned(const Big& x, int width) { return std::clamp<Big>(x, 0, Two(width) - 1); }
Expected SatS(const Inputs& c, const Big& x) { return Is(ClampSigned(x, c.results[0].width)); }
Expected SatU(const Inputs& c, const Big& x) { return Is(ClampUnsigned(x, c.results[0].width)); }

Expected Wrap(const Inputs& c, const Big& s, const Big& u) {
  if (c.context.no_signed_wrap && ClampSigned(s, c.width()) != s) return kUndefined;
  if (c.context.no_unsigned_wrap && ClampUnsigned(u, c.width()) != u) return kUndefined;
  return Is(s);
}

Expected Divide(const Inputs& c, void (*divide)(mpz_ptr, mpz_srcptr, mpz_srcptr)) {
  if (c.s(1) == 0 || c.s(0) / c.s(1) == Two(c.width() - 1)) return kUndefined;
  Big result;
  divide(result.get_mpz_t(), c.s(0).get_mpz_t(), c.s(1).get_mpz_t());
  return Is(result);
}

Expected Clamp(const Big& x, const Big& low, const Big& high) {
  return low > high ? Expected(kUndefined) : Is(std::clamp(x, low, high));
}

Expected Mad24(const Big& a, const Big& b, const Big& addend, Big (*clamp)(const Big&, int)) {
  return clamp(a, 24) == a && clamp(b, 24) == b ? Is(a * b + addend) : kUndefined;
}

Expected FromBits(int width, const std::function<bool(int)>& bit) {
  Big x;
  for (int i = 0; i < width; ++i) x += bit(i) ? Two(i) : 0;
  return Is(x);
}

Expected FieldInsert(const Inputs& c) {
  if (c.u(2) + c.u(3) > c.width()) return kUndefined;
  const int offset = Small(c.u(2));
  return FromBits(c.width(), [&](int i) {
    return i >= offset && i < offset + c.u(3) ? Bit(c.u(1), i - offset) : Bit(c.u(0), i);
  });
}

template <bool kSigned>
Expected FieldExtract(const Inputs& c) {
  if (c.u(1) + c.u(2) > c.width()) return kUndefined;
  const int count = Small(c.u(2));
  return FromBits(c.width(), [&](int i) {
    return count > 0 && (i < count || kSigned) &&
           Bit(c.u(0), Small(c.u(1)) + std::min(i, count - 1));
  });
}

Big Ones(const Big& x) { return mpz_popcount(x.get_mpz_t()); }
Big Lowest(const Big& x, int none) { return x == 0 ? Big(none) : mpz_scan1(x.get_mpz_t(), 0); }
Big Highest(const Big& x) { return x == 0 ? Big(-1) : mpz_sizeinbase(x.get_mpz_t(), 2) - 1; }

template <bool kSignedA, bool kSignedB>
Expected Dot(const Inputs& c) {
  const bool packed = c.rows() == 1;
  const int width = c.results[0].width;
  if (width < (packed ? 8 : c.width())) return kUnsupported;
  const auto factor = [&](int operand, int i, bool is_signed) -> Big {
    if (!packed) return is_signed ? c.s(operand, i) : c.u(operand, i);
    const Big byte = (c.u(operand) >> (8 * i)) % 256;
    return is_signed && byte > 127 ? byte - 256 : byte;
  };
  const auto clamp = kSignedA ? ClampSigned : ClampUnsigned;
  Big sum;
  bool overflows = false;
  for (int i = 0; i < (packed ? 4 : c.rows()); ++i) {
    const Big term = factor(0, i, kSignedA) * factor(1, i, kSignedB);
    sum += term;
    overflows |= clamp(term, width) != term || clamp(sum, width) != sum;
  }
  if (c.operands.size() == 2) return Is(sum);
  return overflows ? kUndefined : Is(clamp(sum + (kSignedA ? c.s(2) : c.u(2)), width));
}

Expected EachIntegerLane(const Inputs& c, const std::function<Big(int)>& lane) {
  Expected expected = Outcome::kDone;
  for (int i = 0; i < c.results[0].lanes(); ++i) expected.lanes.emplace_back(lane(i));
  return expected;
}

Big Joined(const Inputs& c) {
  Big all;
  for (int i = 0; i < c.rows(); ++i) all += c.u(0, i) << (i * c.width());
  return all;
}

Expected Bitcast(const Inputs& c) {
  const Shape to = c.results[0];
  if (to.rows * to.width != c.rows() * c.width()) return kUnsupported;
  return EachIntegerLane(c, [&](int i) -> Big { return Joined(c) >> (i * to.width); });
}

Expected Shuffle(const Inputs& c) {
  const int sources = static_cast<int>(c.operands.size()) - 1;
  return EachIntegerLane(c, [&](int i) {
    const int index = Small(c.u(sources, i) & (sources * c.rows() - 1));
    return index < c.rows() ? c.u(0, index) : c.u(1, index - c.rows());
  });
}

Expected Upsample(const Inputs& c) {
  return c.results[0].width == 2 * c.width() ? Is(c.s(0) * Two(c.width()) + c.u(1)) : kUnsupported;
}

std::vector<Oracle> Arithmetic() {
  const Signature one{"i > i"}, two{"i i > i"}, three{"i i i > i"}, pair{"i i > i i"};
  return {
      {{OpSNegate}, one, ORACLE(Wrap(c, -c.s(0), -c.u(0)))},
      {{OpIAdd}, two, ORACLE(Wrap(c, c.s(0) + c.s(1), c.u(0) + c.u(1)))},
      {{OpISub}, two, ORACLE(Wrap(c, c.s(0) - c.s(1), c.u(0) - c.u(1)))},
      {{OpIMul}, two, ORACLE(Wrap(c, c.s(0) * c.s(1), c.u(0) * c.u(1)))},
      {{OpUDiv}, two, ORACLE(c.u(1) == 0 ? kUndefined : Is(c.u(0) / c.u(1)))},
      {{OpUMod}, two, ORACLE(c.u(1) == 0 ? kUndefined : Is(c.u(0) % c.u(1)))},
      {{OpSDiv}, two, ORACLE(Divide(c, mpz_tdiv_q))},
      {{OpSRem}, two, ORACLE(Divide(c, mpz_tdiv_r))},
      {{OpSMod}, two, ORACLE(Divide(c, mpz_fdiv_r))},
      {{OpIAddCarry}, pair, ORACLE(Is(c.u(0) + c.u(1), c.u(0) + c.u(1) >= Two(c.width())))},
      {{OpISubBorrow}, pair, ORACLE(Is(c.u(0) - c.u(1), c.u(0) < c.u(1)))},
      {{OpUMulExtended}, pair, ORACLE(Is(c.u(0) * c.u(1), c.u(0) * c.u(1) >> c.width()))},
      {{OpSMulExtended}, pair, ORACLE(Is(c.s(0) * c.s(1), c.s(0) * c.s(1) >> c.width()))},
      {{GlslSAbs, ClSAbs}, one, ORACLE(Wrap(c, abs(c.s(0)), 0))},
      {{ClUAbs}, one, ORACLE(Is(c.u(0)))},
      {{GlslSSign}, one, ORACLE(Is(Big(sgn(c.s(0)))))},
      {{GlslSMin, ClSMin}, two, ORACLE(Is(std::min(c.s(0), c.s(1))))},
      {{GlslUMin, ClUMin}, two, ORACLE(Is(std::min(c.u(0), c.u(1))))},
      {{GlslSMax, ClSMax}, two, ORACLE(Is(std::max(c.s(0), c.s(1))))},
      {{GlslUMax, ClUMax}, two, ORACLE(Is(std::max(c.u(0), c.u(1))))},
      {{GlslSClamp, ClSClamp}, three, ORACLE(Clamp(c.s(0), c.s(1), c.s(2)))},
      {{GlslUClamp, ClUClamp}, three, ORACLE(Clamp(c.u(0), c.u(1), c.u(2)))},
      {{ClSAbsDiff}, two, ORACLE(Is(abs(c.s(0) - c.s(1))))},
      {{ClUAbsDiff}, two, ORACLE(Is(abs(c.u(0) - c.u(1))))},
      {{ClSAddSat}, two, ORACLE(SatS(c, c.s(0) + c.s(1)))},
      {{ClUAddSat}, two, ORACLE(SatU(c, c.u(0) + c.u(1)))},
      {{ClSSubSat}, two, ORACLE(SatS(c, c.s(0) - c.s(1)))},
      {{ClUSubSat}, two, ORACLE(SatU(c, c.u(0) - c.u(1)))},
      {{ClSHadd}, two, ORACLE(Is((c.s(0) + c.s(1)) >> 1))},
      {{ClUHadd}, two, ORACLE(Is((c.u(0) + c.u(1)) >> 1))},
      {{ClSRhadd}, two, ORACLE(Is((c.s(0) + c.s(1) + 1) >> 1))},
      {{ClURhadd}, two, ORACLE(Is((c.u(0) + c.u(1) + 1) >> 1))},
      {{ClSMulHi}, two, ORACLE(Is(c.s(0) * c.s(1) >> c.width()))},
      {{ClUMulHi}, two, ORACLE(Is(c.u(0) * c.u(1) >> c.width()))},
      {{ClSMadHi}, three, ORACLE(Is((c.s(0) * c.s(1) >> c.width()) + c.s(2)))},
      {{ClUMadHi}, three, ORACLE(Is((c.u(0) * c.u(1) >> c.width()) + c.u(2)))},
      {{ClSMadSat}, three, ORACLE(SatS(c, c.s(0) * c.s(1) + c.s(2)))},
      {{ClUMadSat}, three, ORACLE(SatU(c, c.u(0) * c.u(1) + c.u(2)))},
      {{ClSMul24}, {"w w > w"}, ORACLE(Mad24(c.s(0), c.s(1), 0, ClampSigned))},
      {{ClUMul24}, {"w w > w"}, ORACLE(Mad24(c.u(0), c.u(1), 0, ClampUnsigned))},
      {{ClSMad24}, {"w w w > w"}, ORACLE(Mad24(c.s(0), c.s(1), c.s(2), ClampSigned))},
      {{ClUMad24}, {"w w w > w"}, ORACLE(Mad24(c.u(0), c.u(1), c.u(2), ClampUnsigned))},
      {{OpUConvert}, {"i > j"}, ORACLE(c.context.saturated ? SatU(c, c.u(0)) : Is(c.u(0)))},
      {{OpSConvert}, {"i > j"}, ORACLE(c.context.saturated ? SatS(c, c.s(0)) : Is(c.s(0)))},
      {{OpSatConvertSToU}, {"i > j"}, ORACLE(SatU(c, c.s(0)))},
      {{OpSatConvertUToS}, {"i > j"}, ORACLE(SatS(c, c.u(0)))},
  };
}

std::vector<Oracle> Dots() {
  std::vector<Oracle> oracles;
  for (const bool packed : {false, true}) {
    const Signature plain{packed ? "w w > j" : "in in > j"};
    const Signature accumulating{packed ? "w w j > j" : "in in j > j"};
    oracles.insert(oracles.end(), {{{OpSDot}, plain, Dot<true, true>},
                                   {{OpUDot}, plain, Dot<false, false>},
                                   {{OpSUDot}, plain, Dot<true, false>},
                                   {{OpSDotAccSat}, accumulating, Dot<true, true>},
                                   {{OpUDotAccSat}, accumulating, Dot<false, false>},
                                   {{OpSUDotAccSat}, accumulating, Dot<true, false>}});
  }
  return oracles;
}

std::vector<Oracle> Bits() {
  const Signature one{"i > i"}, two{"i i > i"}, shift{"i j > i"};
  return {
      {{OpBitwiseOr}, two, ORACLE(Is(c.u(0) | c.u(1)))},
      {{OpBitwiseXor}, two, ORACLE(Is(c.u(0) ^ c.u(1)))},
      {{OpBitwiseAnd}, two, ORACLE(Is(c.u(0) & c.u(1)))},
      {{OpNot}, one, ORACLE(Is(-1 - c.s(0)))},
      {{OpShiftRightLogical},
       shift,
       ORACLE(c.u(1) >= c.width() ? kUndefined : Is(c.u(0) >> Small(c.u(1))))},
      {{OpShiftRightArithmetic},
       shift,
       ORACLE(c.u(1) >= c.width() ? kUndefined : Is(c.s(0) >> Small(c.u(1))))},
      {{OpShiftLeftLogical},
       shift,
       ORACLE(c.u(1) >= c.width() ? kUndefined
                                  : Wrap(c, c.s(0) << Small(c.u(1)), c.u(0) << Small(c.u(1))))},
      {{ClRotate},
       two,
       ORACLE(FromBits(c.width(),
                       [&](int i) { return Bit(c.u(0), Small((i - c.u(1)) & (c.width() - 1))); }))},
      {{OpBitFieldInsert}, {"i i j1 w1 > i"}, FieldInsert},
      {{OpBitFieldSExtract}, {"i j1 w1 > i"}, FieldExtract<true>},
      {{OpBitFieldUExtract}, {"i w1 j1 > i"}, FieldExtract<false>},
      {{OpBitReverse},
       one,
       ORACLE(FromBits(c.width(), [&](int i) { return Bit(c.u(0), c.width() - 1 - i); }))},
      {{OpBitCount}, {"i > j"}, ORACLE(Is(Ones(c.u(0))))},
      {{ClPopcount}, one, ORACLE(Is(Ones(c.u(0))))},
      {{GlslFindILsb}, one, ORACLE(Is(Lowest(c.u(0), -1)))},
      {{GlslFindUMsb}, one, ORACLE(Is(Highest(c.u(0))))},
      {{GlslFindSMsb}, one, ORACLE(Is(Highest(std::max<Big>(c.s(0), -1 - c.s(0)))))},
      {{ClCtz}, one, ORACLE(Is(Lowest(c.u(0), c.width())))},
      {{ClClz}, one, ORACLE(Is(c.width() - 1 - Highest(c.u(0))))},
      {{ClSUpsample, ClUUpsample}, {"i i > j"}, Upsample},
      {{OpBitcast}, {"ip > x4"}, Bitcast},
      {{OpBitcast}, {"x1 > ir"}, Bitcast},
      {{GlslUnpackDouble2x32}, {"d > w2"}, Bitcast},
      {{GlslPackDouble2x32},
       {"w2 > d"},
       ORACLE((c.u(0, 1) >> 20) % 2048 == 2047 ? kUndefined : Bitcast(c))},
  };
}

std::vector<Oracle> Logic() {
  const Signature compare{"i i > b"}, logical{"b b > b"};
  return {
      {{OpIEqual}, compare, ORACLE(Is(c.u(0) == c.u(1)))},
      {{OpINotEqual}, compare, ORACLE(Is(c.u(0) != c.u(1)))},
      {{OpUGreaterThan}, compare, ORACLE(Is(c.u(0) > c.u(1)))},
      {{OpSGreaterThan}, compare, ORACLE(Is(c.s(0) > c.s(1)))},
      {{OpUGreaterThanEqual}, compare, ORACLE(Is(c.u(0) >= c.u(1)))},
      {{OpSGreaterThanEqual}, compare, ORACLE(Is(c.s(0) >= c.s(1)))},
      {{OpULessThan}, compare, ORACLE(Is(c.u(0) < c.u(1)))},
      {{OpSLessThan}, compare, ORACLE(Is(c.s(0) < c.s(1)))},
      {{OpULessThanEqual}, compare, ORACLE(Is(c.u(0) <= c.u(1)))},
      {{OpSLessThanEqual}, compare, ORACLE(Is(c.s(0) <= c.s(1)))},
      {{OpLogicalEqual}, logical, ORACLE(Is(c.u(0) == c.u(1)))},
      {{OpLogicalNotEqual}, logical, ORACLE(Is(c.u(0) != c.u(1)))},
      {{OpLogicalOr}, logical, ORACLE(Is(c.u(0) | c.u(1)))},
      {{OpLogicalAnd}, logical, ORACLE(Is(c.u(0) & c.u(1)))},
      {{OpLogicalNot}, {"b > b"}, ORACLE(Is(c.u(0) == 0))},
      {{OpAny}, {"br > b"}, ORACLE(Is(Joined(c) != 0))},
      {{OpAll}, {"br > b"}, ORACLE(Is(Ones(Joined(c)) == c.rows()))},
      {{OpSelect}, {"b x x > x"}, ORACLE(Is(c.u(c.u(0) == 1 ? 1 : 2)))},
      {{OpSelect},
       {"b1 frc frc > frc"},
       ORACLE(EachIntegerLane(c, [&](int i) { return c.u(c.u(0) == 1 ? 1 : 2, i); }))},
      {{ClBitselect},
       {"f f f > f"},
       ORACLE(FromBits(c.width(), [&](int i) { return Bit(c.u(Bit(c.u(2), i) ? 1 : 0), i); }))},
      {{ClSelect}, {"f f k > f"}, ORACLE(Is(c.u(c.u(2) != 0 ? 1 : 0)))},
      {{ClSelect},
       {"in in in > in"},
       ORACLE(EachIntegerLane(c, [&](int i) { return c.u(c.s(2, i) < 0 ? 1 : 0, i); }))},
      {{ClShuffle}, {"fp kn > fn"}, Shuffle},
      {{ClShuffle2}, {"ip ip in > in"}, Shuffle},
      {{OpTranspose},
       {"frc > fcr"},
       ORACLE(EachIntegerLane(c,
                              [&](int i) {
                                return c.u(
                                    0, i % c.results[0].rows * c.rows() + i / c.results[0].rows);
                              }))},
  };
}

}  // namespace

std::vector<Oracle> IntegerOracles() {
  std::vector<Oracle> oracles;
  for (const auto& topic : {Arithmetic(), Dots(), Bits(), Logic()}) {
    oracles.insert(oracles.end(), topic.begin(), topic.end());
  }
  return oracles;
}

}  // namespace spvfold::eval
