// What each operation should give, worked out with MPFR and GMP and none of the evaluator's code.
#pragma once

#include <gmpxx.h>
#include <mpfr.h>

#include <functional>
#include <string>
#include <vector>

#include "eval/call.h"

namespace spvfold::eval {

inline constexpr Outcome kUndefined = Outcome::kUndefined;

using Big = mpz_class;

struct Expected {
  struct Lane {
    Lane(double x, double error = 0) : value(x), tolerance(error) {}
    Lane(const Big& x);  // The low bits count. For a float result, these are its encoding.
    Lane(bool x) : Lane(Big(x ? 1 : 0)) {}
    template <typename T, typename U>
    Lane(const __gmp_expr<T, U>& x) : Lane(Big(x)) {}

    double value = 0;
    double tolerance = 0;
    bool raw = false;
    uint64_t bits = 0;
  };

  Expected(Outcome refusal) : outcome(refusal) {}
  Expected(std::vector<Lane> results) : lanes(std::move(results)) {}

  Outcome outcome = Outcome::kDone;
  std::vector<Lane> lanes;
  bool may_decline = false;     // Either kUncertain or kUndefined will do as well.
  bool always_defined = false;  // NotNaN and NotInf do not apply.
};

template <typename... T>
Expected Is(const T&... lanes) {
  return std::vector<Expected::Lane>{Expected::Lane(lanes)...};
}

// An exact copy of a double, as an operand for MPFR.
class Mp {
 public:
  explicit Mp(double x, int digits = 53) {
    mpfr_init2(value_, digits);
    mpfr_set_d(value_, x, MPFR_RNDN);
  }
  ~Mp() { mpfr_clear(value_); }
  Mp(const Mp&) = delete;
  Mp& operator=(const Mp&) = delete;

  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

using MpfrCall = std::function<int(mpfr_ptr, mpfr_rnd_t)>;
using Mpfr1 = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Mpfr2 = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

// Correct rounding to one format in one mode.
struct Rounder {
  Shape shape;
  FloatMode mode;

  double operator()(const MpfrCall& call) const;
  double operator()(double x) const;
  double operator()(Mpfr1 function, double x) const;
  double operator()(Mpfr2 function, double x, double y) const;

  double Add(double x, double y) const { return (*this)(mpfr_add, x, y); }
  double Sub(double x, double y) const { return (*this)(mpfr_sub, x, y); }
  double Mul(double x, double y) const { return (*this)(mpfr_mul, x, y); }
  double Div(double x, double y) const { return (*this)(mpfr_div, x, y); }
  double Ulp(double x) const;
};

// A call, as oracles like to read it.
struct Inputs : Call {
  int width(int operand = 0) const { return operands[operand].shape.width; }
  int rows(int operand = 0) const { return operands[operand].shape.rows; }
  Big u(int operand, int lane = 0) const;
  Big s(int operand, int lane = 0) const;
  double f(int operand, int lane = 0) const {
    return ValueOf(operands[operand].lanes[lane], operands[operand].shape);
  }
  Rounder fp() const;  // For the first result.
};

struct Oracle {
  std::vector<Op> ops;
  Signature signature;
  std::function<Expected(const Inputs&)> expect;
};

// An oracle that is one expression in the inputs `c`.
#define ORACLE(...) [](const Inputs& c) -> Expected { return __VA_ARGS__; }

std::vector<Oracle> FloatOracles();
std::vector<Oracle> IntegerOracles();
std::vector<Oracle> LinearOracles();
const std::vector<Oracle>& AllOracles();

// Applies the rules that hold for every operation: flushing, NotNaN and NotInf.
Expected Expect(const Oracle& oracle, const Call& call);

// Empty if `answer` will do.
std::string Mismatch(const Call& call, const Expected& expected, const Answer& answer);

}  // namespace spvfold::eval
