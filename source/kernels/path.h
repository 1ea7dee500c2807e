// Which implementation of the kernels runs. Every path gives the same bits.
#pragma once

#include <cfenv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spvfold::kernels {

struct Table;

struct Path {
  const Table* table = nullptr;  // Null is the reference path.
};

// "auto", "reference", or a vector target that this CPU has.
std::optional<Path> FindPath(std::string_view name);

// "reference", then the vector targets that this CPU has, best first.
std::vector<std::string> PathNames();

// Puts this thread's floating-point unit in its default state (round to nearest, denormals kept, no
// traps) and restores the caller's state afterwards. Hold one around all evaluation.
class DefaultFloatState {
 public:
  DefaultFloatState();
  ~DefaultFloatState();
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

 private:
  std::fenv_t saved_{};
};

}  // namespace spvfold::kernels
