// The one cost model: what a scalar machine computes, and how long the module is.
#pragma once

#include "eval/value.h"
#include "grammar/grammar.h"

namespace spvfold::analysis {

struct Cost {
  // Moves are free on a GPU, but not in the module or in its compiler.
  static constexpr int kInstructionsPerOperation = 2;

  int operations = 0;
  int instructions = 0;

  constexpr int score() const { return kInstructionsPerOperation * operations + instructions; }
  constexpr Cost& operator+=(Cost other) {
    operations += other.operations;
    instructions += other.instructions;
    return *this;
  }
};

// `first` is the shape of the first operand.
constexpr int Operations(Op op, eval::Shape result, eval::Shape first) {
  constexpr int kInverse[] = {0, 0, 8, 42, 140};
  constexpr int kDeterminant[] = {0, 0, 3, 14, 45};
  switch (op) {
    case Op::OpCompositeConstruct:
    case Op::OpCompositeConstructReplicateEXT:
    case Op::OpCompositeExtract:
    case Op::OpCompositeInsert:
    case Op::OpVectorShuffle:
    case Op::OpTranspose:
    case Op::OpCopyObject:
    case Op::OpPhi:
    case Op::OpBitcast:
    case Op::OpFNegate:
    case Op::OpSNegate:
      return 0;
    case Op::OpDot:
    case Op::OpVectorTimesMatrix:
      return result.lanes() * (2 * first.rows - 1);
    case Op::OpMatrixTimesVector:
    case Op::OpMatrixTimesMatrix:
      return result.lanes() * (2 * first.columns - 1);
    case Op::GlslFma:
    case Op::GlslFClamp:
    case Op::GlslNClamp:
    case Op::GlslSClamp:
    case Op::GlslUClamp:
      return 2 * result.lanes();
    case Op::GlslCross:
    case Op::GlslFaceForward:
    case Op::GlslFMix:
      return 3 * result.lanes();
    case Op::GlslReflect:
      return 4 * result.lanes();
    case Op::GlslRefract:
      return 5 * result.lanes() + 7;
    case Op::GlslSmoothStep:
      return 9 * result.lanes();
    case Op::GlslLength:
      return 2 * first.rows;
    case Op::GlslDistance:
    case Op::GlslNormalize:
      return 3 * first.rows;
    case Op::GlslMatrixInverse:
      return first.rows <= 4 ? kInverse[first.rows] : 0;
    case Op::GlslDeterminant:
      return first.rows <= 4 ? kDeterminant[first.rows] : 0;
    default:
      return result.lanes();
  }
}

}  // namespace spvfold::analysis
