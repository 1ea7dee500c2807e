// Which uniform values go into the block, and where.
#pragma once

#include <span>
#include <vector>

#include "analysis/uniformity.h"

namespace spvfold::preshader {

// One of the modules that share a block, with all its functions analysed.
struct Stage {
  ir::Editor& editor;
  analysis::Uniformity uniformity{editor};
};

struct Moved {
  // Those lanes of one column that are read, as one member of the block.
  struct Member {
    std::vector<int> lanes;
    uint32_t offset = 0;
  };

  size_t stage = 0;
  ir::Id value;
  double saving = 0;  // Instructions, with a share of those that other values need too.
  std::vector<Member> members;
};

struct Selection {
  std::vector<Moved> values;
  uint32_t size = 0;
};

// Those that save most for each byte come first, and none that saves nothing.
Selection Select(std::span<const Stage> stages, uint32_t max_size);

}  // namespace spvfold::preshader
