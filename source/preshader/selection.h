// Which uniform values go into the block, and where.
#pragma once

#include <span>
#include <vector>

#include "analysis/uniformity.h"
#include "preshader/placement.h"

namespace spvfold::preshader {

// One of the modules that share a block, with all its functions analysed.
struct Shader {
  ir::Editor& editor;
  analysis::Uniformity uniformity{editor};
  // Uniform values that the next stage would read from the block, once for each lane that it takes.
  std::vector<ir::Id> passed_on;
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
  bool holds_position = true;  // There was room for all of its values,
  bool holds_rest = true;      // and for all the others.
};

// The position's come first, then those that save most for each byte, and none that saves nothing.
Selection Select(std::span<const Shader> stages, uint32_t max_size);

// What went into the block, for the report.
struct Summary {
  struct Value {
    size_t stage = 0;
    ir::Id origin;
    Op op = Op::OpNop;
    uint32_t bytes = 0;
    double saving = 0;
  };

  Placement placement;
  uint32_t size = 0;
  std::vector<Value> values;  // Those that save most for each byte first.
};

}  // namespace spvfold::preshader
