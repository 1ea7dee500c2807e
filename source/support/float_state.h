#pragma once

#include <cfenv>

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

}  // namespace spvfold
