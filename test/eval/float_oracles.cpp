// Oracles for lane-wise operations on floats.
#include <algorithm>
#include <cmath>

#include "eval/oracle.h"

namespace spvfold::eval {
namespace {

using enum Op;
constexpr Signature kOne{"f > f"};
constexpr Signature kTwo{"f f > f"};
constexpr Signature kThree{"f f f > f"};
constexpr double kNan = NAN;

// Narrow results are correctly rounded, and may be declined only next to a rounding boundary.
// Doubles are within `ulps` of the nearest, or exact if that is.
Expected Elementary(const Inputs& c, const MpfrCall& call, double ulps = 1, double absolute = 0) {
  const Rounder fp = c.fp();
  // No half is that near to a tie.
  if (fp.shape.width == 16 && fp.mode.rounding == Rounding::kNearestEven) return Is(fp(call));
  Mp wide(0);
  const bool exact = call(wide, MPFR_RNDN) == 0;
  const double x = mpfr_get_d(wide, MPFR_RNDN);
  if (fp.shape.width == 64) {
    const bool representable = exact && mpfr_cmp_d(wide, x) == 0;
    return Is(Expected::Lane(x, representable ? 0 : ulps * fp.Ulp(x) + absolute));
  }
  const double error = std::fabs(x) * 0x1p-48 + absolute;
  Expected expected = Is(fp(call));
  expected.may_decline = !exact && std::isnormal(x) && fp(x - error) != fp(x + error);
  return expected;
}

Expected Apply(const Inputs& c, Mpfr1 function, double ulps = 1, double absolute = 0) {
  const auto call = [&](mpfr_ptr r, mpfr_rnd_t m) { return function(r, Mp(c.f(0)), m); };
  return Elementary(c, call, ulps, absolute);
}

Expected Apply(const Inputs& c, Mpfr2 function, double x, double y, double ulps = 1) {
  const auto call = [&](mpfr_ptr r, mpfr_rnd_t m) { return function(r, Mp(x), Mp(y), m); };
  return Elementary(c, call, ulps);
}

Oracle Unary(std::vector<Op> ops, Mpfr1 function, double ulps = 1) {
  return {std::move(ops), kOne, [=](const Inputs& c) { return Apply(c, function, ulps); }};
}

Oracle HalfTrigonometric(Op op, Mpfr1 function) {
  return {{op}, kOne, [=](const Inputs& c) {
            return std::fabs(c.f(0)) > 65536 ? kUndefined : Apply(c, function);
          }};
}

Oracle Rounded(std::vector<Op> ops, Mpfr1 function) {
  return {std::move(ops), kOne, [=](const Inputs& c) { return Is(c.fp()(function, c.f(0))); }};
}

Oracle Rounded(std::vector<Op> ops, Mpfr2 function) {
  return {std::move(ops), kTwo,
          [=](const Inputs& c) { return Is(c.fp()(function, c.f(0), c.f(1))); }};
}

template <bool kToRadians>
int ConvertAngle(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  Mp degree(0, 256);
  mpfr_const_pi(degree, MPFR_RNDN);
  mpfr_div_d(degree, degree, 180, MPFR_RNDN);
  return (kToRadians ? mpfr_mul : mpfr_div)(result, x, degree, rounding);
}

// MPFR alone gives +Inf for -0; IEEE 754 gives -Inf.
int InverseSqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) ? mpfr_d_div(result, 1, x, rounding) : mpfr_rec_sqrt(result, x, rounding);
}

int LogGamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

Expected Both(Expected first, const Expected& second) {
  first.lanes.push_back(second.lanes[0]);
  first.may_decline |= second.may_decline;
  return first;
}

Expected Lgamma(const Inputs& c) { return Apply(c, LogGamma, 2, c.f(0) < 0 ? 2e-15 : 0); }

Expected LgammaR(const Inputs& c) {
  const double x = c.f(0);
  int sign = 0;
  if (x > 0 || x > std::floor(x)) mpfr_lgamma(Mp(0, 2), &sign, Mp(x), MPFR_RNDN);
  return Both(Lgamma(c), Is(Big(sign)));
}

Expected Rootn(const Inputs& c) {
  const auto call = [&](mpfr_ptr r, mpfr_rnd_t m) {
    // mpfr_rootn_si misrounds roots of powers of two for large negative n.
    Mp root(0, 256);
    mpfr_rootn_ui(root, Mp(c.f(0)), Big(abs(c.s(1))).get_ui(), MPFR_RNDN);
    return c.s(1) < 0 ? mpfr_ui_div(r, 1, root, m) : mpfr_set(r, root, m);
  };
  return Elementary(c, call, 3);
}

// MPFR departs from IEEE 754 and OpenCL in taking powr(1, NaN) for 1.
Expected Powr(const Inputs& c) {
  return std::isnan(c.f(1)) ? Is(kNan) : Apply(c, mpfr_powr, c.f(0), c.f(1));
}

Expected Pow(const Inputs& c) {
  if (c.f(0) < 0 || (c.f(0) == 0 && c.f(1) <= 0)) return kUndefined;
  return Apply(c, mpfr_pow, std::fabs(c.f(0)), c.f(1));
}

double Fma(const Inputs& c) {
  return c.fp()(
      [&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_fma(r, Mp(c.f(0)), Mp(c.f(1)), Mp(c.f(2)), m); });
}

double Exact(Mpfr2 function, double x, double y) {
  return Rounder{{Kind::kFloat, 64}, {}}(function, x, y);
}

Expected WithSign(const Inputs& c, bool negative) {
  const bool flushed = c.fp()(c.f(0)) == 0;
  const Big sign = Big(1) << (c.width() - 1);
  return Is((flushed ? Big(0) : Big(c.u(0) % sign)) + (negative ? sign : 0));
}

// A shader's remainder is the exact one, unless the device's formula is far from that.
template <bool kFloor>
Expected Remainder(const Inputs& c) {
  const double x = c.f(0), y = c.f(1);
  if (y == 0) return kUndefined;
  const Rounder fp = c.fp();
  double exact = Exact(mpfr_fmod, x, y);
  if (kFloor)
    exact = exact != 0 && (exact < 0) != (y < 0) ? fp.Add(exact, y) : std::copysign(exact, y);
  if (c.context.opencl || std::isnan(exact)) return Is(exact);
  const double quotient = fp.Div(x, y);
  const double formula = fp.Sub(x, fp.Mul(y, kFloor ? std::floor(quotient) : std::trunc(quotient)));
  if (formula == exact) return Is(formula);
  return 8 * std::fabs(formula - exact) <= std::fabs(y) ? Is(exact) : Outcome::kUncertain;
}

Expected Remquo(const Inputs& c) {
  long quotient = 0;
  const double rest = c.fp()([&](mpfr_ptr r, mpfr_rnd_t m) {
    return mpfr_remquo(r, &quotient, Mp(c.f(0)), Mp(c.f(1)), m);
  });
  return Is(rest, Big(std::isnan(rest) ? 0 : quotient % 128));
}

Expected Modf(const Inputs& c) {
  double whole = 0;
  const double fraction = std::modf(c.f(0), &whole);
  return Is(fraction, whole);
}

Expected FractBelowOne(const Inputs& c) {
  const double x = c.f(0);
  if (x == 0 || !std::isfinite(x)) return Modf(c);
  const double fraction = x == std::floor(x) ? 0 : c.fp().Sub(x, std::floor(x));
  return Is(fraction == 1 ? 1 - c.fp().Ulp(0.5) : fraction, std::floor(x));
}

Expected Frexp(const Inputs& c) {
  if (!std::isfinite(c.f(0))) return Is(c.f(0), Big(0));
  long exponent = 0;
  const double significand = mpfr_get_d_2exp(&exponent, Mp(c.f(0)), MPFR_RNDN);
  return Is(significand, Big(exponent));
}

double Ldexp(const Inputs& c, const Rounder& fp) {
  const long exponent = std::clamp<Big>(c.s(1), -100000, 100000).get_si();
  return fp([&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_mul_2si(r, Mp(c.f(0)), exponent, m); });
}

Expected LdexpWithinRange(const Inputs& c) {
  const bool overflows = std::isfinite(c.f(0)) && std::isinf(Ldexp(c, {c.results[0], {}}));
  if (overflows || c.s(1) > LayoutOf(c.results[0]).max_exponent + 1) return kUndefined;
  return Is(Ldexp(c, c.fp()));
}

// The next value is where a nudge in that direction rounds to.
Expected NextAfter(const Inputs& c) {
  const double x = c.f(0), y = c.f(1);
  if (std::isunordered(x, y)) return Is(kNan);
  if (x == y) return Is(y);
  const Rounder away{c.results[0], {x < y ? Rounding::kTowardPositive : Rounding::kTowardNegative}};
  const double next = std::isinf(x) ? std::copysign(LayoutOf(c.results[0]).largest, x)
                                    : away.Add(x, x < y ? 0x1p-1074 : -0x1p-1074);
  if (c.fp()(x) != x || c.fp()(next) != next) return kUndefined;
  return Is(next == 0 ? std::copysign(0, x) : next);
}

Expected ByMagnitude(const Inputs& c, Mpfr2 pick) {
  const double x = std::fabs(c.f(0)), y = std::fabs(c.f(1));
  if (!std::islessgreater(x, y)) return Is(Exact(pick, c.f(0), c.f(1)));
  return Is(c.f(Exact(pick, x, y) == x ? 0 : 1));
}

Expected OfFinite(const Inputs& c, Mpfr2 pick) {
  const bool finite = std::isfinite(c.f(0)) && std::isfinite(c.f(1));
  return finite ? Is(Exact(pick, c.f(0), c.f(1))) : kUndefined;
}

template <bool kSigned>
Expected ToInteger(const Inputs& c) {
  const int width = c.results[0].width;
  const Big low = kSigned ? Big(-(Big(1) << (width - 1))) : 0;
  const Big high = low + (Big(1) << width) - 1;
  if (std::isnan(c.f(0))) return c.context.saturated ? Is(Big(0)) : kUndefined;
  constexpr mpfr_rnd_t kModes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
  Big whole;
  mpfr_get_z(whole.get_mpz_t(), Mp(std::clamp(c.f(0), -1e30, 1e30)),
             kModes[static_cast<int>(c.context.rounding.value_or(Rounding::kTowardZero))]);
  const Big clamped = std::clamp(whole, low, high);
  return clamped == whole || c.context.saturated ? Is(clamped) : kUndefined;
}

Expected Defined(Expected expected) {
  expected.always_defined = true;
  return expected;
}

Expected ToFloat(const Inputs& c, const MpfrCall& source) {
  const Kind kind = c.results[0].kind;
  Rounder fp = c.fp();
  if (c.width() == 8 && HoldsFloats(c.operands[0].shape)) fp.mode.flush_denormals = false;
  double x =
      kind == Kind::kBFloat16 ? fp(Rounder{{Kind::kFloat, 32}, fp.mode}(source)) : fp(source);
  if (std::isinf(x) && c.results[0].width == 8 && c.context.saturated) {
    x = std::copysign(LayoutOf(c.results[0]).largest, x);
  }
  return Defined(Is(std::isinf(x) && kind == Kind::kFloat8E4M3 ? kNan : x));
}

Expected FromInteger(const Inputs& c, const Big& x) {
  return ToFloat(c, [&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_set_z(r, x.get_mpz_t(), m); });
}

Expected Quantize(const Inputs& c) {
  const double x = c.f(0);
  return Defined(Is(std::fabs(x) < 0x1p-14 ? x * 0 : Rounder{{Kind::kFloat, 16}, {}}(x)));
}

std::vector<Oracle> ElementaryOracles() {
  return {
      Unary({GlslRadians, ClRadians}, ConvertAngle<true>),
      Unary({GlslDegrees, ClDegrees}, ConvertAngle<false>),
      Unary({GlslSin, ClSin, ClNativeSin}, mpfr_sin),
      Unary({GlslCos, ClCos, ClNativeCos}, mpfr_cos),
      Unary({GlslTan, ClTan, ClNativeTan}, mpfr_tan),
      HalfTrigonometric(ClHalfSin, mpfr_sin),
      HalfTrigonometric(ClHalfCos, mpfr_cos),
      HalfTrigonometric(ClHalfTan, mpfr_tan),
      Unary({GlslAsin, ClAsin}, mpfr_asin),
      Unary({GlslAcos, ClAcos}, mpfr_acos),
      Unary({GlslAtan, ClAtan}, mpfr_atan),
      Unary({ClSinpi}, mpfr_sinpi),
      Unary({ClCospi}, mpfr_cospi),
      Unary({ClTanpi}, mpfr_tanpi, 3),
      Unary({ClAsinpi}, mpfr_asinpi, 3),
      Unary({ClAcospi}, mpfr_acospi, 3),
      Unary({ClAtanpi}, mpfr_atanpi, 3),
      Unary({GlslSinh, ClSinh}, mpfr_sinh, 3),
      Unary({GlslCosh, ClCosh}, mpfr_cosh, 3),
      Unary({GlslTanh, ClTanh}, mpfr_tanh),
      Unary({GlslAsinh, ClAsinh}, mpfr_asinh),
      Unary({GlslAcosh, ClAcosh}, mpfr_acosh),
      Unary({GlslAtanh, ClAtanh}, mpfr_atanh),
      Unary({GlslExp, ClExp, ClHalfExp, ClNativeExp}, mpfr_exp),
      Unary({GlslExp2, ClExp2, ClHalfExp2, ClNativeExp2}, mpfr_exp2),
      Unary({ClExp10, ClHalfExp10, ClNativeExp10}, mpfr_exp10),
      Unary({ClExpm1}, mpfr_expm1),
      Unary({GlslLog, ClLog, ClHalfLog, ClNativeLog}, mpfr_log),
      Unary({GlslLog2, ClLog2, ClHalfLog2, ClNativeLog2}, mpfr_log2),
      Unary({ClLog10, ClHalfLog10, ClNativeLog10}, mpfr_log10),
      Unary({ClLog1p}, mpfr_log1p),
      Unary({GlslInverseSqrt, ClRsqrt, ClHalfRsqrt, ClNativeRsqrt}, InverseSqrt),
      Unary({ClCbrt}, mpfr_cbrt),
      Unary({ClErf}, mpfr_erf),
      Unary({ClErfc}, mpfr_erfc, 3),
      Unary({ClTgamma}, mpfr_gamma, 15),
      {{ClLgamma}, kOne, Lgamma},
      {{ClLgammaR}, {"f > f w"}, LgammaR},
      {{ClSincos}, {"f > f f"}, ORACLE(Both(Apply(c, mpfr_sin), Apply(c, mpfr_cos)))},
      {{GlslAtan2},
       kTwo,
       ORACLE(c.f(0) == 0 && c.f(1) == 0 ? kUndefined : Apply(c, mpfr_atan2, c.f(0), c.f(1)))},
      {{ClAtan2}, kTwo, ORACLE(Apply(c, mpfr_atan2, c.f(0), c.f(1)))},
      {{ClAtan2pi}, kTwo, ORACLE(Apply(c, mpfr_atan2pi, c.f(0), c.f(1), 3))},
      {{GlslPow}, kTwo, Pow},
      {{ClPow}, kTwo, ORACLE(Apply(c, mpfr_pow, c.f(0), c.f(1)))},
      {{ClPowr, ClHalfPowr, ClNativePowr}, kTwo, Powr},
      {{ClPown}, {"f w > f"}, ORACLE(Apply(c, mpfr_pow, c.f(0), c.s(1).get_d()))},
      {{ClRootn}, {"f w > f"}, Rootn},
  };
}

std::vector<Oracle> BasicOracles() {
  return {
      Rounded({OpFAdd}, mpfr_add),
      Rounded({OpFSub}, mpfr_sub),
      Rounded({OpFMul}, mpfr_mul),
      Rounded({OpFDiv, ClHalfDivide, ClNativeDivide}, mpfr_div),
      Rounded({GlslSqrt, ClSqrt, ClHalfSqrt, ClNativeSqrt}, mpfr_sqrt),
      Rounded({ClHypot}, mpfr_hypot),
      Rounded({ClFdim}, mpfr_dim),
      Rounded({ClFmod}, mpfr_fmod),
      Rounded({ClRemainder}, mpfr_remainder),
      Rounded({GlslFMin, GlslNMin, ClFmin}, mpfr_min),
      Rounded({GlslFMax, GlslNMax, ClFmax}, mpfr_max),
      Rounded({GlslFloor, ClFloor}, mpfr_rint_floor),
      Rounded({GlslCeil, ClCeil}, mpfr_rint_ceil),
      Rounded({GlslTrunc, ClTrunc}, mpfr_rint_trunc),
      Rounded({GlslRound, GlslRoundEven, ClRint}, mpfr_rint_roundeven),
      Rounded({ClRound}, mpfr_rint_round),
      {{ClHalfRecip, ClNativeRecip}, kOne, ORACLE(Is(c.fp().Div(1, c.f(0))))},
      {{OpFmaKHR, GlslFma, ClFma, ClMad}, kThree, ORACLE(Is(Fma(c)))},
      {{OpFNegate}, kOne, ORACLE(WithSign(c, c.s(0) >= 0))},
      {{GlslFAbs, ClFabs}, kOne, ORACLE(WithSign(c, false))},
      {{ClCopysign}, kTwo, ORACLE(WithSign(c, c.s(1) < 0))},
      {{GlslFSign, ClSign},
       kOne,
       ORACLE(Is(c.f(0) > 0    ? 1
                 : c.f(0) < 0  ? -1
                 : c.f(0) == 0 ? c.f(0)
                               : 0))},
      {{OpFRem}, kTwo, Remainder<false>},
      {{OpFMod}, kTwo, Remainder<true>},
      {{ClRemquo}, {"f f > f w"}, Remquo},
      {{GlslFract}, kOne, ORACLE(Is(c.fp().Sub(c.f(0), std::floor(c.f(0)))))},
      {{ClFract}, {"f > f f"}, FractBelowOne},
      {{GlslModf, GlslModfStruct, ClModf}, {"f > f f"}, Modf},
      {{ClFrexp}, {"f > f w"}, Frexp},
      {{GlslFrexp, GlslFrexpStruct},
       {"f > f w"},
       ORACLE(std::isfinite(c.f(0)) ? Frexp(c) : kUndefined)},
      {{ClLdexp}, {"f w > f"}, ORACLE(Is(Ldexp(c, c.fp())))},
      {{GlslLdexp}, {"f i > f"}, LdexpWithinRange},
      {{ClLogb}, kOne, ORACLE(Is(std::logb(c.f(0))))},
      {{ClIlogb},
       {"f > w"},
       ORACLE(std::fabs(c.f(0)) > 0 ? Is(Big(std::ilogb(c.f(0)))) : kUndefined)},
      {{ClNan},
       {"k > f"},
       ORACLE(Is((c.u(0) | Big(-1) << (LayoutOf(c.results[0]).digits - 2)) &
                 ((Big(1) << (c.width() - 1)) - 1)))},
      {{ClNextafter}, kTwo, NextAfter},
      {{ClMinmag}, kTwo, ORACLE(ByMagnitude(c, mpfr_min))},
      {{ClMaxmag}, kTwo, ORACLE(ByMagnitude(c, mpfr_max))},
      {{ClFminCommon}, kTwo, ORACLE(OfFinite(c, mpfr_min))},
      {{ClFmaxCommon}, kTwo, ORACLE(OfFinite(c, mpfr_max))},
      {{GlslFClamp, GlslNClamp, ClFclamp},
       kThree,
       ORACLE(c.f(1) > c.f(2) ? kUndefined
                              : Is(Exact(mpfr_min, Exact(mpfr_max, c.f(0), c.f(1)), c.f(2))))},
      {{GlslStep, ClStep}, kTwo, ORACLE(Is(c.f(1) < c.f(0) ? 0.0 : 1.0))},
      {{GlslFMix},
       kThree,
       ORACLE(
           Is(c.fp().Add(c.fp().Mul(c.f(0), c.fp().Sub(1, c.f(2))), c.fp().Mul(c.f(1), c.f(2)))))},
      {{ClMix},
       kThree,
       ORACLE(Is(c.fp().Add(c.f(0), c.fp().Mul(c.fp().Sub(c.f(1), c.f(0)), c.f(2)))))},
      {{OpConvertFToU}, {"x > i"}, ToInteger<false>},
      {{OpConvertFToS}, {"x > i"}, ToInteger<true>},
      {{OpConvertUToF}, {"i > x"}, ORACLE(FromInteger(c, c.u(0)))},
      {{OpConvertSToF}, {"i > x"}, ORACLE(FromInteger(c, c.s(0)))},
      {{OpFConvert},
       {"x > y"},
       ORACLE(ToFloat(c, [&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_set_d(r, c.f(0), m); }))},
      {{OpQuantizeToF16}, {"s > s"}, Quantize},
  };
}

std::vector<Oracle> RelationOracles() {
  const Signature test{"f > b"}, compare{"f f > b"};
  return {
      {{OpIsNan}, test, ORACLE(Is(std::isnan(c.f(0))))},
      {{OpIsInf}, test, ORACLE(Is(std::isinf(c.f(0))))},
      {{OpIsFinite}, test, ORACLE(Is(std::isfinite(c.f(0))))},
      {{OpIsNormal},
       test,
       ORACLE(Is(std::isnormal(Rounder{c.operands[0].shape, {{}, true}}(c.f(0)))))},
      {{OpSignBitSet}, test, ORACLE(Is(c.s(0) < 0))},
      {{OpOrdered}, compare, ORACLE(Is(!std::isnan(c.f(0)) && !std::isnan(c.f(1))))},
      {{OpUnordered}, compare, ORACLE(Is(std::isnan(c.f(0)) || std::isnan(c.f(1))))},
      {{OpFOrdEqual}, compare, ORACLE(Is(c.f(0) == c.f(1)))},
      {{OpFUnordEqual}, compare, ORACLE(Is(!std::islessgreater(c.f(0), c.f(1))))},
      {{OpFOrdNotEqual, OpLessOrGreater}, compare, ORACLE(Is(std::islessgreater(c.f(0), c.f(1))))},
      {{OpFUnordNotEqual}, compare, ORACLE(Is(c.f(0) != c.f(1)))},
      {{OpFOrdLessThan}, compare, ORACLE(Is(c.f(0) < c.f(1)))},
      {{OpFUnordLessThan}, compare, ORACLE(Is(!(c.f(0) >= c.f(1))))},
      {{OpFOrdGreaterThan}, compare, ORACLE(Is(c.f(0) > c.f(1)))},
      {{OpFUnordGreaterThan}, compare, ORACLE(Is(!(c.f(0) <= c.f(1))))},
      {{OpFOrdLessThanEqual}, compare, ORACLE(Is(c.f(0) <= c.f(1)))},
      {{OpFUnordLessThanEqual}, compare, ORACLE(Is(!(c.f(0) > c.f(1))))},
      {{OpFOrdGreaterThanEqual}, compare, ORACLE(Is(c.f(0) >= c.f(1)))},
      {{OpFUnordGreaterThanEqual}, compare, ORACLE(Is(!(c.f(0) < c.f(1))))},
  };
}

}  // namespace

std::vector<Oracle> FloatOracles() {
  std::vector<Oracle> oracles;
  for (const auto& topic : {ElementaryOracles(), BasicOracles(), RelationOracles()}) {
    oracles.insert(oracles.end(), topic.begin(), topic.end());
  }
  return oracles;
}

}  // namespace spvfold::eval
