// How far apart two scalars are, and how to show one.
#pragma once

#include <string>

#include "verify/memory.h"

namespace spvfold::verify {

struct Difference {
  double absolute = 0;  // Infinite between a finite value and one that is not.
  double relative = 0;
  uint64_t ulp = 0;  // Between integers, the plain distance.
};

Difference Measure(Scalar scalar, uint64_t a, uint64_t b);

// Whether `b` is within `factor` times the tolerance of `a`. Integers must be equal.
bool Agree(Scalar scalar, uint64_t a, uint64_t b, const Options& options, double factor = 1);

// Whether it is defined, and no NaN or infinity.
bool IsFinite(Scalar scalar, Bits value);

bool IsNaN(Scalar scalar, uint64_t bits);
// Whether the terms of a sum that gives it could overflow.
bool NearlyOverflows(Scalar scalar, uint64_t bits);

// With enough digits to give the same bits when read back.
std::string Format(Scalar scalar, Bits value);

}  // namespace spvfold::verify
