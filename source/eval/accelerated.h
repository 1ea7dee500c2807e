// Hands an operation to the vector kernels where its types and modes allow.
#pragma once

#include "eval/lanewise.h"
#include "kernels/table.h"

namespace spvfold::eval {

using FloatKernel = kernels::LanewiseKernel kernels::FloatKernels::*;
using IntKernel = kernels::LanewiseKernel kernels::IntKernels::*;

// Null where the reference path has to run.
const kernels::FloatKernels* FloatKernelsFor(const Context& context, Shape shape);

// Each returns false, with the results unspecified, if the reference path has to run.
bool RunKernel(FloatKernel kernel, const Context& context, Operands operands, Results results);
bool RunKernel(IntKernel kernel, const Context& context, Operands operands, Results results);

template <auto kFunction, auto kKernel>
Outcome MapLanesByKernel(const Context& context, Operands operands, Results results) {
  if (RunKernel(kKernel, context, operands, results)) return Outcome::kDone;
  return MapLanes<kFunction>(context, operands, results);
}

// As Lanewise, for a function that has a kernel.
template <auto kFunction, auto kKernel>
constexpr Operation Accelerated(std::string_view name, Op op) {
  return {name, op, true, MapLanesByKernel<kFunction, kKernel>};
}

}  // namespace spvfold::eval
