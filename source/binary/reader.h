#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "ir/module.h"
#include "support/status.h"

namespace spvfold::binary {

struct Reading {
  Status status;
  // If not empty, the module is well formed but holds something that cannot be carried through.
  std::string unsupported;
};

enum class Bodies {
  kRegions,  // Wherever the declared structure allows.
  kBlocks,
};

// Reads words in the host's byte order into an empty module, which goes on referring to them.
Reading Read(std::span<const uint32_t> words, Bodies bodies, ir::Module& module);

}  // namespace spvfold::binary
