// The vector kernels of one instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "kernels/path.h"

namespace spvfold::kernels {

// Column-major lanes, each zero-extended to 64 bits. Kernels may overwrite the unused ones.
using Lanes = std::array<uint64_t, 16>;

// Float kernels round to nearest and keep denormals. They return false if any result is NaN or
// infinite: the bits of a NaN differ between CPUs, so the reference path has to take over.
// `out` must not be an operand.
using LanewiseKernel = bool (*)(const Lanes& a, const Lanes& b, int count, Lanes& out);

// out (rows x columns) = a (rows x inner) * b (inner x columns), unfused and left to right.
// Each extent is from 1 to 4.
using ProductKernel = bool (*)(const Lanes& a, const Lanes& b, int rows, int inner, int columns,
                               Lanes& out);

struct FloatKernels {
  LanewiseKernel add, subtract, multiply, divide;
  ProductKernel product;
};

// These wrap around.
struct IntKernels {
  LanewiseKernel add, subtract, multiply;
};

struct Table {
  std::string_view name;
  FloatKernels f32;
  FloatKernels f64;
  IntKernels i32;
};

// The tables that this CPU can run, best first.
std::span<const Table* const> SupportedTables();

}  // namespace spvfold::kernels
