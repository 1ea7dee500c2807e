#pragma once

#include <cfenv>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace spvfold {

// Puts this thread's floating-point unit in its default state (round to nearest, denormals kept, no
// traps) and restores the caller's state afterwards. Hold one around all evaluation.
class DefaultFloatState {
 public:
  // The default environment also clears the flush-to-zero bits of MXCSR and FPCR.
  DefaultFloatState() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatState() { std::fesetenv(&saved_); }
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

 private:
  std::fenv_t saved_{};
};

// The same at a tenth of the price, for code that only does arithmetic on floats and doubles.
#if defined(__x86_64__) || defined(_M_X64)
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    if ((saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  ~DefaultArithmetic() { _mm_setcsr(saved_); }

  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
};
#else
using DefaultArithmetic = DefaultFloatState;
#endif

}  // namespace spvfold
