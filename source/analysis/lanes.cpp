#include "analysis/lanes.h"

namespace spvfold::analysis {

OperandLane LaneSource(ir::Value inst, int lane) {
  const auto among_operands = [&](uint32_t index) -> OperandLane {
    for (uint32_t i = 0; i < inst.size(); ++i) {
      const uint32_t lanes = inst[i].shape().rows;
      if (index < lanes) return {inst[i], static_cast<int>(index)};
      index -= lanes;
    }
    return {};
  };
  const auto path_start = [&](ir::Value whole) {
    const eval::Shape outer = whole.shape();
    return static_cast<int>(inst.literal(0) * (outer.columns > 1 ? outer.rows : 1) +
                            inst.literal(1));
  };
  switch (inst.op()) {
    case Op::OpCompositeConstruct:
      return among_operands(lane);
    case Op::OpVectorShuffle:
      return among_operands(inst.literal(lane));
    case Op::OpCompositeConstructReplicateEXT:
      return {inst[0], 0};
    case Op::OpCompositeExtract:
      return {inst[0], path_start(inst[0]) + lane};
    case Op::OpCompositeInsert: {
      const int within = lane - path_start(inst);
      const bool inserted = within >= 0 && within < inst[0].shape().rows;
      return inserted ? OperandLane{inst[0], within} : OperandLane{inst[1], lane};
    }
    case Op::OpTranspose: {
      const eval::Shape result = inst.shape();
      return {inst[0], lane % result.rows * result.columns + lane / result.rows};
    }
    default:
      return {inst[0], lane};
  }
}

}  // namespace spvfold::analysis
