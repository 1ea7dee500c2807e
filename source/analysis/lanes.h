// Where the lanes of a move come from. Lanes are numbered column by column.
#pragma once

#include "ir/value.h"

namespace spvfold::analysis {

struct OperandLane {
  ir::Id node;  // None for an undefined lane.
  int index = 0;
};

// For a construct, extract, insert, shuffle, transpose or copy of scalars, vectors and matrices.
OperandLane LaneSource(ir::Value inst, int lane);

}  // namespace spvfold::analysis
