// Arithmetic on many invocations at once, one in each SIMD lane.
//
// A kernel does only the ordinary cases. It returns the lanes that it leaves to the evaluator
// (infinities, NaNs, undefined results), so the evaluator alone defines what an opcode means.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "eval/value.h"
#include "grammar/grammar.h"

namespace spvfold::verify {

inline constexpr int kWaveLanes = 64;
using LaneMask = uint64_t;

// One 32-bit word of each invocation in a wave. Narrower values are zero-extended.
struct alignas(64) Register {
  uint32_t lanes[kWaveLanes];
};

struct Arguments {
  const Register* in[3];
  int width;  // Of the first operand, before it was widened.
};

using Kernel = LaneMask (*)(const Arguments&, Register& out);

// Two registers to multiply.
struct Term {
  uint32_t a;
  uint32_t b;
  bool subtract = false;  // For a kernel, never the first term.
};

struct BatchKernels {
  // For 32-bit operands. Null if there is none.
  Kernel (*find)(Op);
  Kernel widen_half;
  Kernel narrow_half;
  Kernel sign_extend;
  Kernel truncate;
  // Left to right and unfused. One row of a dot, matrix, cross or quaternion product.
  LaneMask (*sum_of_products)(const Register* file, std::span<const Term> terms, Register& out);
  // to = mask ? from : to
  void (*blend)(LaneMask mask, const Register& from, Register& to);
  LaneMask (*non_zero)(const Register&);
};

// "reference", then the vector targets that this CPU has, best first.
std::vector<std::string> PathNames();

// For "auto" or a vector target's name, the best kernels that the CPU can run and the name allows.
// For "reference", plain loops that leave all arithmetic to the evaluator.
const BatchKernels& FindBatchKernels(std::string_view cpu_path);

// A kernel with the conversions that fit it to 8- and 16-bit scalars.
class KernelPlan {
 public:
  static std::optional<KernelPlan> Find(const BatchKernels& kernels, Op op,
                                        std::span<const eval::Shape> operands, eval::Shape result);

  LaneMask Run(Arguments arguments, Register& out) const;

 private:
  Kernel kernel_ = nullptr;
  Kernel widen_[3] = {};
  int widths_[3] = {};
  Kernel narrow_ = nullptr;
  int result_width_ = 0;
};

}  // namespace spvfold::verify
