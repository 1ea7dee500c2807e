#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ir/module.h"
#include "support/status.h"

namespace spvfold::binary {

inline constexpr size_t kMaxInputWords = (size_t{256} << 20) / sizeof(uint32_t);

struct Reading {
  Status status;
  // If not empty, the module is well formed but holds something that cannot be carried through.
  std::string unsupported;
  uint32_t body_instructions = 0;
};

enum class Bodies {
  kRegions,  // Wherever the declared structure allows.
  kBlocks,
};

// Reads words in the host's byte order into an empty module, which goes on referring to them.
Reading Read(std::span<const uint32_t> words, Bodies bodies, ir::Module& module);

}  // namespace spvfold::binary
