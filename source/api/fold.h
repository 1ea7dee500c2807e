// Folding a module that has been read.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "bake/baking.h"
#include "binary/reader.h"
#include "spvfold/spvfold.h"

namespace spvfold::api {

inline constexpr char kOutOfMemory[] = "out of memory";

Result Failure(const std::string& message);

// What `run` gives, or a failure if memory runs out.
template <typename Run>
Result Guarded(const Run& run) noexcept {
#if defined(__cpp_exceptions)
  try {
    return run();
  } catch (const std::exception&) {
    return Failure(kOutOfMemory);
  }
#else
  return run();
#endif
}

bool IsSwapped(std::span<const uint32_t> words);
std::vector<uint32_t> InHostOrder(std::span<const uint32_t> words);

// Takes a module that was read as regions, with the outcome of that, and uses it up.
Result FoldModule(ir::Module& module, const binary::Reading& reading, const Options& options,
                  const bake::Baking& baking);

}  // namespace spvfold::api
