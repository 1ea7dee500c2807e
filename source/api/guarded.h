// No exception leaves the library.
#pragma once

#include <exception>

#include "driver/fold.h"

namespace spvfold::api {

inline constexpr char kOutOfMemory[] = "out of memory";

// What `run` gives, or a failure if memory runs out.
template <typename Run>
Result Guarded(const Run& run) noexcept {
#if defined(__cpp_exceptions)
  try {
    return run();
  } catch (const std::exception&) {
    return driver::Failure(kOutOfMemory);
  }
#else
  return run();
#endif
}

}  // namespace spvfold::api
