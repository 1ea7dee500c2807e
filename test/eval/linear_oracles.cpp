// Oracles for operations on whole float vectors and matrices, and for formulas that round once.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "eval/oracle.h"

namespace spvfold::eval {
namespace {

using enum Op;
using Lane = Expected::Lane;
using Rational = mpq_class;
constexpr Shape kHalfShape{Kind::kFloat, 16};
constexpr Rounder kToSingle{{Kind::kFloat, 32}, {}};

Expected EachLane(const Inputs& c, const std::function<Lane(int)>& lane) {
  Expected expected = Outcome::kDone;
  for (int i = 0; i < c.results[0].lanes(); ++i) expected.lanes.push_back(lane(i));
  return expected;
}

// Every step is rounded.
double SumOfProducts(const Inputs& c, int count, const std::function<double(int)>& term) {
  double sum = term(0);
  for (int k = 1; k < count; ++k) sum = c.fp().Add(sum, term(k));
  return sum;
}

double Dot(const Inputs& c, int a, int b) {
  return SumOfProducts(c, c.rows(), [&](int k) { return c.fp().Mul(c.f(a, k), c.f(b, k)); });
}

Expected Product(const Inputs& c, int rows, int inner) {
  return EachLane(c, [&](int i) {
    return SumOfProducts(c, inner, [&](int k) {
      return c.fp().Mul(c.f(0, k * rows + i % rows), c.f(1, i / rows * inner + k));
    });
  });
}

Expected Cross(const Inputs& c) {
  const auto lane = [&](int j, int k) {
    return c.fp().Sub(c.fp().Mul(c.f(0, j), c.f(1, k)), c.fp().Mul(c.f(1, j), c.f(0, k)));
  };
  const double lanes[] = {lane(1, 2), lane(2, 0), lane(0, 1), 0};
  return EachLane(c, [&](int i) { return lanes[i]; });
}

Expected Reflect(const Inputs& c) {
  const double twice = c.fp().Mul(2, Dot(c, 1, 0));
  return EachLane(c, [&](int i) { return c.fp().Sub(c.f(0, i), c.fp().Mul(twice, c.f(1, i))); });
}

// The nearest value, but for the error of double arithmetic on terms of size `scale`.
Lane Near(const Inputs& c, const Rational& x, double scale) {
  const Rounder nearest{c.results[0], {Rounding::kNearestEven, c.fp().mode.flush_denormals}};
  const double error = std::fabs(scale) * 0x1p-49;
  const auto round = [&](double offset) {
    const Rational moved = x + offset;
    return nearest([&](mpfr_ptr r, mpfr_rnd_t m) { return mpfr_set_q(r, moved.get_mpq_t(), m); });
  };
  return {round(0), std::max(round(error) - round(-error), 0x1p-1074)};
}

Rational Root(const Rational& x) { return Rational(mpf_class(sqrt(mpf_class(x, 256)), 256)); }

Rational ExactDot(const Inputs& c, int a, int b) {
  Rational sum;
  for (int i = 0; i < c.rows(); ++i) sum += Rational(c.f(a, i)) * c.f(b, i);
  return sum;
}

Expected Length(const Inputs& c, const Rational& square) {
  return Is(Near(c, Root(square), Root(square).get_d()));
}

Expected Normalize(const Inputs& c) {
  const Rational length = Root(ExactDot(c, 0, 0));
  if (length == 0) return kUndefined;
  return EachLane(c,
                  [&](int i) { return Near(c, c.f(0, i) / length, c.f(0, i) / length.get_d()); });
}

Expected Refract(const Inputs& c) {
  const Rational d = ExactDot(c, 1, 0);
  const Rational eta = c.f(2);
  const Rational k = 1 - eta * eta * (1 - d * d);
  if (k < 0) return EachLane(c, [](int) { return 0.0; });
  // The root magnifies the error of a small k.
  const double terms =
      Rational(1 + eta * eta * (1 + ExactDot(c, 0, 0) * ExactDot(c, 1, 1))).get_d();
  const double scale = terms / std::max(Root(k).get_d(), 0x1p-26);
  return EachLane(c, [&](int i) {
    return Near(c, eta * c.f(0, i) - (eta * d + Root(k)) * c.f(1, i),
                std::fabs(c.f(2) * c.f(0, i)) + scale * std::fabs(c.f(1, i)));
  });
}

Expected SmoothStep(const Inputs& c) {
  if (c.f(0) >= c.f(1)) return kUndefined;
  const Rational low = c.f(0);
  const Rational t = std::clamp<Rational>((c.f(2) - low) / (c.f(1) - low), 0, 1);
  const Rational result = t * t * (3 - 2 * t);
  return Is(Near(c, result, result.get_d()));
}

struct Leibniz {
  Rational value;
  double magnitude = 0;
};

// The determinant as a sum over permutations; or, given a row and a column, that cofactor.
Leibniz Determinant(const Inputs& c, int row = -1, int column = -1) {
  std::vector<int> rows(c.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Leibniz sum;
  do {
    if (column >= 0 && rows[column] != row) continue;
    Rational term = 1;
    for (int i = 0; i < c.rows(); ++i) {
      if (i != column) term *= c.f(0, i * c.rows() + rows[i]);
      for (int j = 0; j < i; ++j) term *= rows[j] > rows[i] ? -1 : 1;
    }
    sum.value += term;
    sum.magnitude += std::fabs(term.get_d());
  } while (std::next_permutation(rows.begin(), rows.end()));
  return sum;
}

Expected Inverse(const Inputs& c) {
  const Leibniz determinant = Determinant(c);
  if (determinant.value == 0) return kUndefined;
  const double size = std::fabs(determinant.value.get_d());
  const double condition = determinant.magnitude / size;
  Expected expected = EachLane(c, [&](int i) {
    const Leibniz cofactor = Determinant(c, i / c.rows(), i % c.rows());
    return Near(c, cofactor.value / determinant.value, cofactor.magnitude / size * condition);
  });
  expected.may_decline = condition * c.fp().Ulp(1) > 0.5;
  return expected;
}

Expected Pack(const Inputs& c, const std::function<Big(double)>& field) {
  const int width = 32 / c.rows();
  Big word;
  for (int i = 0; i < c.rows(); ++i) {
    word += (field(c.f(0, i)) & ((Big(1) << width) - 1)) << (i * width);
  }
  return Is(word);
}

Expected PackNorm(const Inputs& c, double low, double scale) {
  return Pack(c, [&](double x) {
    return std::isnan(x) ? 0 : Big(std::rint(kToSingle.Mul(std::clamp(x, low, 1.0), scale)));
  });
}

// Halves are ordered as their encodings are.
Big HalfBits(double x) {
  if (std::isnan(x)) return 0x7e00;
  const double magnitude = std::fabs(Rounder{kHalfShape, {}}(x));
  int bits = 0;
  for (int bit = 0x4000; bit != 0; bit /= 2) {
    if (ValueOf(bits + bit, kHalfShape) <= magnitude) bits += bit;
  }
  return bits + (std::signbit(x) ? 0x8000 : 0);
}

template <typename Field>
Expected UnpackNorm(const Inputs& c, double scale) {
  return EachLane(c, [&](int i) {
    const auto field = static_cast<Field>(c.operands[0].lanes[0] >> (i * 8 * sizeof(Field)));
    return std::max(kToSingle.Div(field, scale), -1.0);
  });
}

Expected UnpackHalf(const Inputs& c) {
  Expected expected = EachLane(c, [&](int i) {
    return Rounder{kHalfShape, c.context.modes[0]}(
        ValueOf(c.operands[0].lanes[0] >> (16 * i) & 0xffff, kHalfShape));
  });
  for (const Lane& lane : expected.lanes) {
    const bool denormal = lane.value != 0 && std::fabs(lane.value) < 0x1p-14;
    if (denormal && c.context.modes[1].flush_denormals) return kUndefined;
  }
  expected.always_defined = true;
  return expected;
}

// NotNaN and NotInf look at each lane alone here, which the test of lane-wise operations covers.
Expected TimesScalar(const Inputs& c) {
  return EachLane(c, [&](int i) { return c.fp().Mul(c.f(0, i), c.f(1)); });
}

}  // namespace

std::vector<Oracle> LinearOracles() {
  std::vector<Oracle> oracles = {
      {{OpVectorTimesScalar}, {"f f1 > f"}, TimesScalar},
      {{OpMatrixTimesScalar}, {"frc f1 > frc", true}, TimesScalar},
      {{OpDot}, {"hn hn > h"}, ORACLE(Is(Dot(c, 0, 1)))},
      {{GlslLength, ClLength, ClFastLength},
       {"fn > f", true},
       ORACLE(Length(c, ExactDot(c, 0, 0)))},
      {{GlslDistance, ClDistance, ClFastDistance},
       {"fn fn > f", true},
       ORACLE(Length(c, ExactDot(c, 0, 0) - 2 * ExactDot(c, 0, 1) + ExactDot(c, 1, 1)))},
      {{GlslNormalize}, {"fn > fn", true}, Normalize},
      {{ClNormalize, ClFastNormalize},
       {"fn > fn", true},
       ORACLE(ExactDot(c, 0, 0) == 0 ? EachLane(c, [&](int i) { return c.f(0, i); })
                                     : Normalize(c))},
      {{GlslRefract}, {"fr fr g > fr", true}, Refract},
      {{GlslSmoothStep, ClSmoothstep}, {"f f f > f", true}, SmoothStep},
      {{GlslDeterminant},
       {"frr > f", true},
       ORACLE(Is(Near(c, Determinant(c).value, Determinant(c).magnitude)))},
      {{GlslMatrixInverse}, {"frr > frr", true}, Inverse},
      {{GlslPackUnorm4x8}, {"s4 > w"}, ORACLE(PackNorm(c, 0, 255))},
      {{GlslPackSnorm4x8}, {"s4 > w"}, ORACLE(PackNorm(c, -1, 127))},
      {{GlslPackUnorm2x16}, {"s2 > w"}, ORACLE(PackNorm(c, 0, 65535))},
      {{GlslPackSnorm2x16}, {"s2 > w"}, ORACLE(PackNorm(c, -1, 32767))},
      {{GlslPackHalf2x16}, {"s2 > w"}, ORACLE(Pack(c, HalfBits))},
      {{GlslUnpackUnorm4x8}, {"w > s4"}, ORACLE(UnpackNorm<uint8_t>(c, 255))},
      {{GlslUnpackSnorm4x8}, {"w > s4"}, ORACLE(UnpackNorm<int8_t>(c, 127))},
      {{GlslUnpackUnorm2x16}, {"w > s2"}, ORACLE(UnpackNorm<uint16_t>(c, 65535))},
      {{GlslUnpackSnorm2x16}, {"w > s2"}, ORACLE(UnpackNorm<int16_t>(c, 32767))},
      {{GlslUnpackHalf2x16}, {"w > s2"}, UnpackHalf},
  };
  // With so many lanes, unrestricted operands would nearly always hold a NaN.
  for (const bool everyday : {false, true}) {
    const std::vector<Oracle> stepwise = {
        {{OpDot}, {"fn fn > f", everyday}, ORACLE(Is(Dot(c, 0, 1)))},
        {{OpVectorTimesMatrix}, {"fr frc > fc", everyday}, ORACLE(Product(c, 1, c.rows(1)))},
        {{OpMatrixTimesVector}, {"frc fc > fr", everyday}, ORACLE(Product(c, c.rows(), c.rows(1)))},
        {{OpMatrixTimesMatrix},
         {"frk fkc > frc", everyday},
         ORACLE(Product(c, c.rows(), c.rows(1)))},
        {{OpOuterProduct}, {"fr fc > frc", everyday}, ORACLE(Product(c, c.rows(), 1))},
        {{GlslCross, ClCross}, {"f3 f3 > f3", everyday}, Cross},
        {{ClCross}, {"f4 f4 > f4", everyday}, Cross},
        {{GlslReflect}, {"fn fn > fn", everyday}, Reflect},
        {{GlslFaceForward},
         {"fn fn fn > fn", everyday},
         ORACLE(EachLane(c, [&](int i) { return Dot(c, 2, 1) < 0 ? c.f(0, i) : -c.f(0, i); }))},
    };
    oracles.insert(oracles.end(), stepwise.begin(), stepwise.end());
  }
  return oracles;
}

}  // namespace spvfold::eval
