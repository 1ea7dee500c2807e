// The kernels of batch_kernels.h for one Highway target. batch_kernels.cpp includes it for each.

HWY_BEFORE_NAMESPACE();
namespace spvfold::verify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kF;
constexpr hn::ScalableTag<int32_t> kS;
constexpr hn::ScalableTag<uint32_t> kU;
constexpr hn::ScalableTag<double> kD;
using F = hn::Vec<decltype(kF)>;
using S = hn::Vec<decltype(kS)>;
using U = hn::Vec<decltype(kU)>;
using D = hn::Vec<decltype(kD)>;
constexpr int kStep = hn::MaxLanes(kU);

// The same bits, as each kind of vector.
struct In {
  U u;
  HWY_INLINE F f() const { return BitCast(kF, u); }
  HWY_INLINE S s() const { return BitCast(kS, u); }
};

HWY_INLINE In At(const Register* in, int i) { return {Load(kU, in->lanes + i)}; }

HWY_INLINE U AsWords(U v) { return v; }
HWY_INLINE U AsWords(S v) { return BitCast(kU, v); }
HWY_INLINE U AsWords(F v) { return BitCast(kU, v); }
HWY_INLINE U AsWords(hn::Mask<decltype(kU)> m) { return IfThenElseZero(m, Set(kU, 1)); }
HWY_INLINE U AsWords(hn::Mask<decltype(kS)> m) { return AsWords(RebindMask(kU, m)); }
HWY_INLINE U AsWords(hn::Mask<decltype(kF)> m) { return AsWords(RebindMask(kU, m)); }

template <class Tag>
HWY_INLINE LaneMask Bits(Tag tag, hn::Mask<Tag> mask) {
  uint8_t bytes[8];
  StoreMaskBits(tag, mask, bytes);
  return bytes[0];
}

HWY_INLINE LaneMask NotFinite(F v) { return Bits(kF, Not(Lt(Abs(v), Inf(kF)))); }
HWY_INLINE LaneMask IsZero(F v) { return Bits(kF, Eq(v, Zero(kF))); }
HWY_INLINE LaneMask NotPositive(F v) { return Bits(kF, Le(v, Zero(kF))); }

// `result` and `left` are expressions of the operands a and b, and `left` also of the result r.
#define SPVFOLD_KERNEL(name, result, left)                                    \
  LaneMask name(const Arguments& arguments, Register& out) {                  \
    const Register* const first = arguments.in[0];                            \
    const Register* const second = arguments.in[1] ? arguments.in[1] : first; \
    [[maybe_unused]] const int width = arguments.width;                       \
    LaneMask mask = 0;                                                        \
    for (int i = 0; i < kWaveLanes; i += kStep) {                             \
      const In a = At(first, i);                                              \
      [[maybe_unused]] const In b = At(second, i);                            \
      const In r = {AsWords(result)};                                         \
      mask |= LaneMask(left) << i;                                            \
      Store(r.u, kU, out.lanes + i);                                          \
    }                                                                         \
    return mask;                                                              \
  }

#define SPVFOLD_FLOAT_KERNEL(name, result, left) \
  SPVFOLD_KERNEL(name, result, NotFinite(a.f()) | NotFinite(b.f()) | NotFinite(r.f()) | (left))

// Working in double and narrowing gives the correctly rounded float for all but about one argument
// in 2^28.
template <D (*kFunction)(D, D)>
HWY_INLINE F InDouble(In a, In b) {
  constexpr hn::Half<decltype(kF)> kHalf;
  const D low = kFunction(PromoteTo(kD, LowerHalf(a.f())), PromoteTo(kD, LowerHalf(b.f())));
  const D high =
      kFunction(PromoteTo(kD, UpperHalf(kHalf, a.f())), PromoteTo(kD, UpperHalf(kHalf, b.f())));
  return Combine(kF, DemoteTo(kHalf, high), DemoteTo(kHalf, low));
}

#define SPVFOLD_DOUBLE_KERNEL(name, result, left)                            \
  HWY_INLINE D name##Double(D x, [[maybe_unused]] D y) { return D(result); } \
  SPVFOLD_FLOAT_KERNEL(name, InDouble<name##Double>(a, b), left)

HWY_INLINE F WidenHalf(U half) {
  const U magnitude = And(half, Set(kU, 0x7FFF));
  const U normal = Add(hn::ShiftLeft<13>(magnitude), Set(kU, 112u << 23));
  const F denormal = Mul(ConvertTo(kF, BitCast(kS, magnitude)), Set(kF, 0x1p-24f));
  const U bits = IfThenElse(Lt(magnitude, Set(kU, 0x400)), AsWords(denormal), normal);
  return BitCast(kF, Or(bits, hn::ShiftLeft<16>(Xor(half, magnitude))));
}

HWY_INLINE U NarrowToHalf(F value) {
  const U magnitude = AsWords(Abs(value));
  const U to_even = Add(And(hn::ShiftRight<13>(magnitude), Set(kU, 1)), Set(kU, 0xFFF));
  const U normal = hn::ShiftRight<13>(Sub(Add(magnitude, to_even), Set(kU, 112u << 23)));
  // Beside 0.5 a float's last place is that of a denormal half, so the sum does the rounding.
  const F half = Set(kF, 0.5f);
  const U denormal = Sub(AsWords(Add(Abs(value), half)), AsWords(half));
  const U bits = IfThenElse(Lt(magnitude, Set(kU, 113u << 23)), denormal, normal);
  return Or(bits, hn::ShiftRight<16>(Xor(AsWords(value), magnitude)));
}

HWY_INLINE LaneMask NotBelow(U v, uint32_t limit) { return Bits(kU, Not(Lt(v, Set(kU, limit)))); }
HWY_INLINE LaneMask NotBelow(F v, float limit) { return Bits(kF, Not(Lt(v, Set(kF, limit)))); }
HWY_INLINE U Count(In b) { return And(b.u, Set(kU, 31)); }

SPVFOLD_KERNEL(Widen, WidenHalf(a.u), NotBelow(And(a.u, Set(kU, 0x7FFF)), 0x7C00))
SPVFOLD_KERNEL(Narrow, NarrowToHalf(a.f()), NotBelow(Abs(a.f()), 65520.0f))
SPVFOLD_KERNEL(SignExtend, ShiftRightSame(ShiftLeftSame(a.s(), 32 - width), 32 - width), 0)
SPVFOLD_KERNEL(Truncate, And(a.u, Set(kU, (1u << width) - 1)), 0)
SPVFOLD_KERNEL(Copy, a.u, 0)

// A sum or product with an operand that is not finite is not finite either.
SPVFOLD_KERNEL(FAdd, Add(a.f(), b.f()), NotFinite(r.f()))
SPVFOLD_KERNEL(FSub, Sub(a.f(), b.f()), NotFinite(r.f()))
SPVFOLD_KERNEL(FMul, Mul(a.f(), b.f()), NotFinite(r.f()))
SPVFOLD_FLOAT_KERNEL(FDiv, Div(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FNegate, Neg(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FAbs, Abs(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FSqrt, Sqrt(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FFloor, Floor(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FCeil, Ceil(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FTrunc, Trunc(a.f()), 0)
SPVFOLD_FLOAT_KERNEL(FFract, Sub(a.f(), Floor(a.f())), 0)
SPVFOLD_FLOAT_KERNEL(FSign, CopySign(Set(kF, 1), a.f()), IsZero(a.f()))
SPVFOLD_FLOAT_KERNEL(FStep, IfThenZeroElse(Lt(b.f(), a.f()), Set(kF, 1)), 0)
// Of equal operands, -0 is the lesser.
SPVFOLD_FLOAT_KERNEL(FMin, IfThenElse(Eq(a.f(), b.f()), Or(a.f(), b.f()), Min(a.f(), b.f())), 0)
SPVFOLD_FLOAT_KERNEL(FMax, IfThenElse(Eq(a.f(), b.f()), And(a.f(), b.f()), Max(a.f(), b.f())), 0)
// Ordered and unordered comparisons differ only on NaN, which is left to the evaluator.
SPVFOLD_FLOAT_KERNEL(FEqual, Eq(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FNotEqual, Ne(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FLess, Lt(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FGreater, Gt(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FLessEqual, Le(a.f(), b.f()), 0)
SPVFOLD_FLOAT_KERNEL(FGreaterEqual, Ge(a.f(), b.f()), 0)

SPVFOLD_DOUBLE_KERNEL(FInverseSqrt, Div(Set(kD, 1), Sqrt(x)), 0)
SPVFOLD_DOUBLE_KERNEL(FSin, D{SPVFOLD_SLEEF(sin)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FCos, D{SPVFOLD_SLEEF(cos)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FTan, D{SPVFOLD_SLEEF(tan)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FAsin, D{SPVFOLD_SLEEF(asin)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FAcos, D{SPVFOLD_SLEEF(acos)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FAtan, D{SPVFOLD_SLEEF(atan)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FTanh, D{SPVFOLD_SLEEF(tanh)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FExp, D{SPVFOLD_SLEEF(exp)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FExp2, D{SPVFOLD_SLEEF(exp2)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FLog, D{SPVFOLD_SLEEF(log)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FLog2, D{SPVFOLD_SLEEF(log2)(x.raw)}, 0)
SPVFOLD_DOUBLE_KERNEL(FPow, D{SPVFOLD_SLEEF(pow)(x.raw, y.raw)}, NotPositive(a.f()))
SPVFOLD_DOUBLE_KERNEL(FAtan2, D{SPVFOLD_SLEEF(atan2)(x.raw, y.raw)}, IsZero(a.f()) & IsZero(b.f()))

SPVFOLD_KERNEL(SToF, ConvertTo(kF, a.s()), 0)
SPVFOLD_KERNEL(UToF, ConvertTo(kF, a.s()), NotBelow(a.u, 1u << 31))
SPVFOLD_KERNEL(FToS, ConvertTo(kS, a.f()), NotBelow(Abs(a.f()), 0x1p31f))
SPVFOLD_KERNEL(FToU, ConvertTo(kS, a.f()), NotBelow(a.u, std::bit_cast<uint32_t>(0x1p31f)))

SPVFOLD_KERNEL(IAdd, Add(a.u, b.u), 0)
SPVFOLD_KERNEL(ISub, Sub(a.u, b.u), 0)
SPVFOLD_KERNEL(IMul, Mul(a.u, b.u), 0)
SPVFOLD_KERNEL(INegate, Neg(a.s()), 0)
SPVFOLD_KERNEL(INot, Not(a.u), 0)
SPVFOLD_KERNEL(IAnd, And(a.u, b.u), 0)
SPVFOLD_KERNEL(IOr, Or(a.u, b.u), 0)
SPVFOLD_KERNEL(IXor, Xor(a.u, b.u), 0)
SPVFOLD_KERNEL(IShiftLeft, Shl(a.u, Count(b)), NotBelow(b.u, width))
SPVFOLD_KERNEL(UShiftRight, Shr(a.u, Count(b)), NotBelow(b.u, width))
SPVFOLD_KERNEL(SShiftRight, Shr(a.s(), BitCast(kS, Count(b))), NotBelow(b.u, width))
SPVFOLD_KERNEL(UMin, Min(a.u, b.u), 0)
SPVFOLD_KERNEL(UMax, Max(a.u, b.u), 0)
SPVFOLD_KERNEL(SMin, Min(a.s(), b.s()), 0)
SPVFOLD_KERNEL(SMax, Max(a.s(), b.s()), 0)
SPVFOLD_KERNEL(IEqual, Eq(a.u, b.u), 0)
SPVFOLD_KERNEL(INotEqual, Not(Eq(a.u, b.u)), 0)
SPVFOLD_KERNEL(ULess, Lt(a.u, b.u), 0)
SPVFOLD_KERNEL(UGreater, Gt(a.u, b.u), 0)
SPVFOLD_KERNEL(ULessEqual, Not(Gt(a.u, b.u)), 0)
SPVFOLD_KERNEL(UGreaterEqual, Not(Lt(a.u, b.u)), 0)
SPVFOLD_KERNEL(SLess, Lt(a.s(), b.s()), 0)
SPVFOLD_KERNEL(SGreater, Gt(a.s(), b.s()), 0)
SPVFOLD_KERNEL(SLessEqual, Not(Gt(a.s(), b.s())), 0)
SPVFOLD_KERNEL(SGreaterEqual, Not(Lt(a.s(), b.s())), 0)
SPVFOLD_KERNEL(LogicalNot, Eq(a.u, Zero(kU)), 0)

#undef SPVFOLD_DOUBLE_KERNEL
#undef SPVFOLD_FLOAT_KERNEL
#undef SPVFOLD_KERNEL

// No target divides integers. Negative operands of the signed forms are left to the evaluator.
template <bool kSigned, bool kRemainder>
LaneMask Divide(const Arguments& arguments, Register& out) {
  LaneMask left = 0;
  for (int i = 0; i < kWaveLanes; ++i) {
    const uint32_t a = arguments.in[0]->lanes[i];
    const uint32_t b = arguments.in[1]->lanes[i];
    if (b == 0 || (kSigned && (a | b) >> 31)) {
      left |= LaneMask{1} << i;
    } else {
      out.lanes[i] = kRemainder ? a % b : a / b;
    }
  }
  return left;
}

struct Entry {
  Op op;
  Kernel kernel;
};

// clang-format off
constexpr Entry kEntries[] = {
    {Op::OpFAdd, FAdd}, {Op::OpFSub, FSub}, {Op::OpFMul, FMul}, {Op::OpFDiv, FDiv},
    {Op::OpFNegate, FNegate}, {Op::GlslFAbs, FAbs}, {Op::GlslSqrt, FSqrt},
    {Op::GlslFloor, FFloor}, {Op::GlslCeil, FCeil}, {Op::GlslTrunc, FTrunc},
    {Op::GlslFract, FFract}, {Op::GlslFSign, FSign}, {Op::GlslStep, FStep},
    {Op::GlslFMin, FMin}, {Op::GlslNMin, FMin}, {Op::GlslFMax, FMax}, {Op::GlslNMax, FMax},
    {Op::OpFOrdEqual, FEqual}, {Op::OpFUnordEqual, FEqual},
    {Op::OpFOrdNotEqual, FNotEqual}, {Op::OpFUnordNotEqual, FNotEqual},
    {Op::OpFOrdLessThan, FLess}, {Op::OpFUnordLessThan, FLess},
    {Op::OpFOrdGreaterThan, FGreater}, {Op::OpFUnordGreaterThan, FGreater},
    {Op::OpFOrdLessThanEqual, FLessEqual}, {Op::OpFUnordLessThanEqual, FLessEqual},
    {Op::OpFOrdGreaterThanEqual, FGreaterEqual}, {Op::OpFUnordGreaterThanEqual, FGreaterEqual},
    {Op::GlslInverseSqrt, FInverseSqrt}, {Op::GlslSin, FSin}, {Op::GlslCos, FCos},
    {Op::GlslTan, FTan}, {Op::GlslAsin, FAsin}, {Op::GlslAcos, FAcos}, {Op::GlslAtan, FAtan},
    {Op::GlslTanh, FTanh}, {Op::GlslExp, FExp}, {Op::GlslExp2, FExp2}, {Op::GlslLog, FLog},
    {Op::GlslLog2, FLog2}, {Op::GlslPow, FPow}, {Op::GlslAtan2, FAtan2},
    {Op::OpFConvert, Copy}, {Op::OpSConvert, Copy}, {Op::OpUConvert, Copy},
    {Op::OpConvertSToF, SToF}, {Op::OpConvertUToF, UToF},
    {Op::OpConvertFToS, FToS}, {Op::OpConvertFToU, FToU},
    {Op::OpIAdd, IAdd}, {Op::OpISub, ISub}, {Op::OpIMul, IMul}, {Op::OpSNegate, INegate},
    {Op::OpUDiv, Divide<false, false>}, {Op::OpUMod, Divide<false, true>},
    {Op::OpSDiv, Divide<true, false>}, {Op::OpSMod, Divide<true, true>},
    {Op::OpSRem, Divide<true, true>},
    {Op::OpNot, INot}, {Op::OpBitwiseAnd, IAnd}, {Op::OpBitwiseOr, IOr}, {Op::OpBitwiseXor, IXor},
    {Op::OpShiftLeftLogical, IShiftLeft}, {Op::OpShiftRightLogical, UShiftRight},
    {Op::OpShiftRightArithmetic, SShiftRight},
    {Op::GlslUMin, UMin}, {Op::GlslUMax, UMax}, {Op::GlslSMin, SMin}, {Op::GlslSMax, SMax},
    {Op::OpIEqual, IEqual}, {Op::OpINotEqual, INotEqual},
    {Op::OpULessThan, ULess}, {Op::OpUGreaterThan, UGreater},
    {Op::OpULessThanEqual, ULessEqual}, {Op::OpUGreaterThanEqual, UGreaterEqual},
    {Op::OpSLessThan, SLess}, {Op::OpSGreaterThan, SGreater},
    {Op::OpSLessThanEqual, SLessEqual}, {Op::OpSGreaterThanEqual, SGreaterEqual},
    {Op::OpLogicalNot, LogicalNot}, {Op::OpLogicalAnd, IAnd}, {Op::OpLogicalOr, IOr},
    {Op::OpLogicalEqual, IEqual}, {Op::OpLogicalNotEqual, INotEqual},
};
// clang-format on

Kernel Find(Op op) {
  for (const Entry& entry : kEntries) {
    if (entry.op == op) return entry.kernel;
  }
  return nullptr;
}

HWY_INLINE F Product(const Register* file, Term term, int i) {
  return Mul(At(file + term.a, i).f(), At(file + term.b, i).f());
}

LaneMask SumOfProducts(const Register* file, std::span<const Term> terms, Register& out) {
  constexpr int kSums = 8;  // As many as stay in registers.
  F probe = Zero(kF);       // x - x is zero unless x is not finite.
  for (int start = 0; start < kWaveLanes; start += kSums * kStep) {
    F sums[kSums];
    for (int j = 0; j < kSums; ++j) sums[j] = Product(file, terms[0], start + j * kStep);
    for (const Term term : terms.subspan(1)) {
      if (term.subtract) {
        for (int j = 0; j < kSums; ++j) sums[j] -= Product(file, term, start + j * kStep);
      } else {
        for (int j = 0; j < kSums; ++j) sums[j] += Product(file, term, start + j * kStep);
      }
    }
    for (int j = 0; j < kSums; ++j) {
      Store(AsWords(sums[j]), kU, out.lanes + start + j * kStep);
      probe = Or(probe, Sub(sums[j], sums[j]));
    }
  }
  if (NotFinite(probe) == 0) return 0;
  LaneMask left = 0;
  for (int i = 0; i < kWaveLanes; i += kStep) left |= NotFinite(At(&out, i).f()) << i;
  return left;
}

void Blend(LaneMask mask, const Register& from, Register& to) {
  const U bits = Shl(Set(kU, 1), Iota(kU, 0));
  for (int i = 0; i < kWaveLanes; i += kStep) {
    const auto chosen = TestBit(Set(kU, static_cast<uint32_t>(mask >> i)), bits);
    Store(IfThenElse(chosen, At(&from, i).u, At(&to, i).u), kU, to.lanes + i);
  }
}

LaneMask NonZero(const Register& in) {
  LaneMask zero = 0;
  for (int i = 0; i < kWaveLanes; i += kStep) zero |= Bits(kU, Eq(At(&in, i).u, Zero(kU))) << i;
  return ~zero;
}

constexpr BatchKernels kKernels{Find,     Widen,         Narrow, SignExtend,
                                Truncate, SumOfProducts, Blend,  NonZero};

}  // namespace
}  // namespace spvfold::verify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
