// Where a pointer leads in the bytes of a uniform or push-constant block.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"

namespace spvfold::analysis {

struct BlockPlace {
  // An index that is known only at run time.
  struct Index {
    ir::Id value;
    uint32_t stride = 0;
    uint32_t count = 0;
  };

  // From `offset` to a lane of the scalar, vector or matrix that is there.
  uint32_t LaneOffset(eval::Shape shape, int lane) const {
    return lane / shape.rows * column_stride + lane % shape.rows * row_stride;
  }

  ir::Id variable;
  ir::Id type;
  uint32_t offset = 0;  // With each of `indices` at 0.
  uint32_t column_stride = 0;
  uint32_t row_stride = 4;
  std::vector<Index> indices;
};

// One block of push constants or uniforms, and not an array of them. Or see Module::host_blocks.
bool IsParameterBlock(const ir::Module& module, ir::Id variable);

// None unless the place is in such a block, at a multiple of four bytes, and every array on the way
// has a known length or index. Lanes are taken to have 32 bits.
std::optional<BlockPlace> LocateInBlock(const ir::Module& module, ir::Id pointer);

}  // namespace spvfold::analysis
