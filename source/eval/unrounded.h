// Arithmetic before its one rounding, done in integers so that it serves every format and mode.
#pragma once

#include <absl/numeric/int128.h>
#include "eval/evaluate.h"
#include "eval/format.h"

namespace spvfold::eval {

// Abseil's, of which only what its headers define is used: no division, and no conversion from a
// float.
using Int128 = absl::int128;
using Uint128 = absl::uint128;

// significand * 2^exponent. An inexact result has at least 62 bits, and the lowest of them is set
// ("rounded to odd"), so it rounds to 53 bits or fewer just as the exact result would.
struct Unrounded {
  bool negative;
  Uint128 significand;
  int exponent;
};

// `value` is finite.
Unrounded Unpack(double value);

// No operand may be zero. Those of Product and Quotient come from Unpack; those of Sum from Unpack
// or Product.
Unrounded Sum(Unrounded a, Unrounded b);
Unrounded Product(Unrounded a, Unrounded b);
Unrounded Quotient(Unrounded a, Unrounded b);
Unrounded SquareRoot(Unrounded a);

// Overflow gives an infinity or the largest finite value, as IEEE 754 clause 7.4 says.
double RoundTo(Unrounded value, Format format, Rounding rounding);

}  // namespace spvfold::eval
