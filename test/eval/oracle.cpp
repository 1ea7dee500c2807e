#include "eval/oracle.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace spvfold::eval {
namespace {

Shape ShapeOfLane(const Call& call, size_t lane) {
  return call.results[lane < static_cast<size_t>(call.results[0].lanes()) ? 0 : 1];
}

template <typename Predicate>
bool AnyFloatOperand(const Call& call, Predicate predicate) {
  for (const Value& operand : call.operands) {
    for (int i = 0; HoldsFloats(operand.shape) && i < operand.shape.lanes(); ++i) {
      if (predicate(ValueOf(operand.lanes[i], operand.shape))) return true;
    }
  }
  return false;
}

bool IsAssumedAway(const Call& call, double result) {
  if (std::isnan(result)) {
    return call.context.assume_not_nan &&
           !AnyFloatOperand(call, [](double x) { return std::isnan(x); });
  }
  return std::isinf(result) && call.context.assume_not_inf &&
         !AnyFloatOperand(call, [](double x) { return !std::isfinite(x); });
}

uint64_t CanonicalNan(Shape shape) {
  if (shape.kind == Kind::kFloat8E4M3) return 0x7f;
  return LowBits(shape.width - 1) & ~LowBits(LayoutOf(shape).digits - 2);
}

bool Matches(const Expected::Lane& expected, uint64_t bits, Shape shape) {
  if (expected.raw) return bits == (expected.bits & LowBits(shape.width));
  if (std::isnan(expected.value)) return bits == CanonicalNan(shape);
  const double x = ValueOf(bits, shape);
  if (bits > LowBits(shape.width)) return false;
  if (expected.tolerance > 0 && std::fabs(x - expected.value) <= expected.tolerance) return true;
  return x == expected.value && std::signbit(x) == std::signbit(expected.value);
}

}  // namespace

Expected::Lane::Lane(const Big& x) : raw(true) {
  const Big low = x & ((Big(1) << 64) - 1);
  mpz_export(&bits, nullptr, 1, sizeof bits, 0, 0, low.get_mpz_t());
}

double Rounder::operator()(const MpfrCall& call) const {
  constexpr mpfr_rnd_t kModes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
  const mpfr_rnd_t rounding = kModes[static_cast<int>(mode.rounding)];
  const Layout layout = LayoutOf(shape);
  Mp result(0, layout.digits);
  const int direction = call(result, rounding);

  // MPFR's significands are in [0.5, 1), so its exponents are one above IEEE's.
  const mpfr_exp_t old_min = mpfr_get_emin();
  const mpfr_exp_t old_max = mpfr_get_emax();
  mpfr_set_emin(3 - layout.max_exponent - layout.digits);
  mpfr_set_emax(std::ilogb(layout.largest) + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, direction, rounding), rounding);
  mpfr_set_emin(old_min);
  mpfr_set_emax(old_max);

  const double x = mpfr_get_d(result, MPFR_RNDN);
  if (std::isfinite(x) && std::fabs(x) > layout.largest) {  // E4M3 lacks its last number.
    const bool away = rounding == MPFR_RNDN || rounding == (x < 0 ? MPFR_RNDD : MPFR_RNDU);
    return std::copysign(away ? INFINITY : layout.largest, x);
  }
  const bool denormal = std::fabs(x) < std::ldexp(1, 1 - layout.max_exponent);
  return denormal && mode.flush_denormals ? std::copysign(0, x) : x;
}

double Rounder::operator()(double x) const {
  return (*this)([&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_set_d(r, x, m); });
}

double Rounder::operator()(Mpfr1 function, double x) const {
  return (*this)([&](mpfr_ptr r, mpfr_rnd_t m) { return function(r, Mp(x), m); });
}

double Rounder::operator()(Mpfr2 function, double x, double y) const {
  return (*this)([&](mpfr_ptr r, mpfr_rnd_t m) { return function(r, Mp(x), Mp(y), m); });
}

double Rounder::Ulp(double x) const {
  const Layout layout = LayoutOf(shape);
  const int exponent = std::clamp(std::ilogb(x), 1 - layout.max_exponent, layout.max_exponent);
  return std::ldexp(1, exponent + 1 - layout.digits);
}

Big Inputs::u(int operand, int lane) const {
  Big x;
  mpz_import(x.get_mpz_t(), 1, 1, sizeof(uint64_t), 0, 0, &operands[operand].lanes[lane]);
  return x;
}

Big Inputs::s(int operand, int lane) const {
  const Big x = u(operand, lane);
  return x - (x >> (width(operand) - 1) << width(operand));
}

Rounder Inputs::fp() const {
  const Shape shape = results[0];
  FloatMode mode =
      shape.kind == Kind::kFloat ? context.modes[WidthIndex(shape.width)] : FloatMode{};
  mode.rounding = context.rounding.value_or(mode.rounding);
  return {shape, mode};
}

const std::vector<Oracle>& AllOracles() {
  static const std::vector<Oracle> all = [] {
    std::vector<Oracle> oracles;
    for (const auto& topic : {FloatOracles(), IntegerOracles(), LinearOracles()}) {
      oracles.insert(oracles.end(), topic.begin(), topic.end());
    }
    return oracles;
  }();
  return all;
}

Expected Expect(const Oracle& oracle, const Call& call) {
  const Inputs inputs{call};
  Expected expected = oracle.expect(inputs);
  for (Expected::Lane& lane : expected.lanes) {
    if (lane.raw || expected.always_defined) continue;
    if (inputs.fp().mode.flush_denormals) lane.value = inputs.fp()(lane.value);
    if (IsAssumedAway(call, lane.value)) expected.outcome = Outcome::kUndefined;
  }
  return expected;
}

std::string Mismatch(const Call& call, const Expected& expected, const Answer& answer) {
  const bool declined =
      answer.outcome == Outcome::kUncertain || answer.outcome == Outcome::kUndefined;
  if (declined && expected.may_decline) return "";
  if (answer.outcome != expected.outcome) {
    return "outcome " + std::to_string(static_cast<int>(answer.outcome)) + ", not " +
           std::to_string(static_cast<int>(expected.outcome));
  }
  if (answer.outcome != Outcome::kDone) return "";
  if (answer.lanes.size() != expected.lanes.size()) return "the oracle has other lanes";
  for (size_t i = 0; i < answer.lanes.size(); ++i) {
    const Shape shape = ShapeOfLane(call, i);
    const Expected::Lane& lane = expected.lanes[i];
    if (Matches(lane, answer.lanes[i], shape)) continue;
    std::ostringstream out;
    out << "lane " << i << " is " << std::hex << std::hexfloat;
    if (lane.raw) {
      out << answer.lanes[i] << ", not " << (lane.bits & LowBits(shape.width));
    } else {
      out << ValueOf(answer.lanes[i], shape) << ", not " << lane.value;
    }
    return out.str();
  }
  return "";
}

}  // namespace spvfold::eval
