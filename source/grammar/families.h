// Names for runs of neighbouring opcodes. SPIR-V never renumbers one, and gives new ones numbers of
// their own, far above these.
#pragma once

#include "grammar/grammar.h"

namespace spvfold::grammar {

struct Family {
  constexpr bool Has(Op op) const { return op >= first && op <= last; }

  Op first;
  Op last;
};

inline constexpr Family kBasicArithmetic{Op::OpSNegate, Op::OpSMod};
inline constexpr Family kBitFieldOperations{Op::OpBitFieldInsert, Op::OpBitCount};
inline constexpr Family kBitwiseLogic{Op::OpBitwiseOr, Op::OpNot};
inline constexpr Family kComparisons{Op::OpIEqual, Op::OpFUnordGreaterThanEqual};
inline constexpr Family kCoreAtomics{Op::OpAtomicLoad, Op::OpAtomicXor};
inline constexpr Family kCoreDeclarations{Op::OpTypeVoid, Op::OpSpecConstantOp};
inline constexpr Family kDerivatives{Op::OpDPdx, Op::OpFwidthCoarse};
inline constexpr Family kDivisions{Op::OpUDiv, Op::OpSMod};
inline constexpr Family kElementaryFunctions{Op::GlslSin, Op::GlslInverseSqrt};
inline constexpr Family kExactRoundingsAndSigns{Op::GlslRoundEven, Op::GlslFract};
inline constexpr Family kFunctionsAndInverses{Op::GlslRadians, Op::GlslMatrixInverse};
inline constexpr Family kGeometry{Op::GlslLength, Op::GlslRefract};
inline constexpr Family kGlslArithmetic{Op::GlslRound, Op::GlslNClamp};
inline constexpr Family kGroupOperations{Op::OpGroupNonUniformElect, Op::OpGroupNonUniformQuadSwap};
inline constexpr Family kIntegerDots{Op::OpSDot, Op::OpSUDotAccSat};
inline constexpr Family kIntegerFloatConversions{Op::OpConvertFToU, Op::OpConvertUToF};
inline constexpr Family kLaneMoves{Op::OpVectorShuffle, Op::OpTranspose};
inline constexpr Family kLaneMovesInOrder{Op::OpVectorShuffle, Op::OpCopyObject};
inline constexpr Family kLimits{Op::GlslFMin, Op::GlslSClamp};
inline constexpr Family kLinearAlgebra{Op::OpMatrixTimesScalar, Op::OpDot};
inline constexpr Family kLogicAndBits{Op::OpLogicalEqual, Op::OpNot};
inline constexpr Family kLogicAndTests{Op::OpAny, Op::OpFUnordGreaterThanEqual};
inline constexpr Family kMatrixProducts{Op::OpVectorTimesMatrix, Op::OpMatrixTimesMatrix};
inline constexpr Family kMatrixVectorProducts{Op::OpVectorTimesMatrix, Op::OpMatrixTimesVector};
inline constexpr Family kNanLimits{Op::GlslNMin, Op::GlslNClamp};
inline constexpr Family kNumericConversions{Op::OpConvertFToU, Op::OpFConvert};
inline constexpr Family kPlainConstants{Op::OpConstantTrue, Op::OpConstantNull};
inline constexpr Family kReductionsAndClassTests{Op::OpAny, Op::OpIsInf};
inline constexpr Family kRemaindersAndProducts{Op::OpFRem, Op::OpDot};
inline constexpr Family kRoundingsAndSigns{Op::GlslRound, Op::GlslFract};
inline constexpr Family kSparseSamples{Op::OpImageSparseSampleImplicitLod,
                                       Op::OpImageSparseDrefGather};
inline constexpr Family kSumsAndProducts{Op::OpFNegate, Op::OpFMul};
inline constexpr Family kSumsOfProducts{Op::OpVectorTimesMatrix, Op::OpDot};
inline constexpr Family kTests{Op::OpIsNan, Op::OpFUnordGreaterThanEqual};

}  // namespace spvfold::grammar
