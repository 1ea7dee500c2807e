#include "ir/traits.h"

#include <algorithm>

namespace spvfold::ir {
namespace {

using enum Op;

constexpr uint16_t kPure = kRemovable | kReusable;

struct Table {
  std::array<uint16_t, kOpCount> traits{};

  constexpr void Add(uint16_t set, std::initializer_list<Op> ops) {
    for (const Op op : ops) traits[static_cast<uint32_t>(op)] |= set;
  }
  constexpr void AddRange(uint16_t set, Op first, Op last) {
    for (auto i = static_cast<uint32_t>(first); i <= static_cast<uint32_t>(last); ++i) {
      traits[i] |= set;
    }
  }
  constexpr void Set(uint16_t set, std::initializer_list<Op> ops) {
    for (const Op op : ops) traits[static_cast<uint32_t>(op)] = set;
  }
};

constexpr void AddCore(Table& table) {
  table.AddRange(kPure, OpVectorExtractDynamic, OpTranspose);
  table.AddRange(kPure, OpConvertFToU, OpBitcast);
  table.AddRange(kPure, OpSNegate, OpSMulExtended);
  table.AddRange(kPure, OpSDot, OpSUDotAccSat);
  table.AddRange(kPure | kSpeculatable, OpAny, OpFUnordGreaterThanEqual);
  table.AddRange(kPure | kSpeculatable, OpShiftRightLogical, OpBitCount);
  table.AddRange(kSpeculatable, OpSNegate, OpFMul);
  table.Add(kPure, {OpFmaKHR, OpCopyLogical, OpCompositeConstructReplicateEXT, OpAccessChain,
                    OpInBoundsAccessChain, OpPtrAccessChain, OpInBoundsPtrAccessChain, OpPtrEqual,
                    OpPtrNotEqual, OpPtrDiff, OpArrayLength, OpCooperativeMatrixLengthKHR});
  table.Add(kSpeculatable,
            {OpVectorShuffle, OpCompositeConstruct, OpCompositeExtract, OpCompositeInsert,
             OpCopyObject, OpConvertSToF, OpConvertUToF, OpUConvert, OpSConvert, OpFConvert,
             OpBitcast, OpFDiv, OpVectorTimesScalar, OpDot});
  table.AddRange(kMove, OpVectorExtractDynamic, OpTranspose);
  table.Add(kMove, {OpCopyLogical, OpCompositeConstructReplicateEXT, OpBitcast, OpSelect, OpPhi,
                    OpLoad, OpAccessChain, OpInBoundsAccessChain});
  table.Add(kCommutative,
            {OpIAdd, OpIMul, OpFAdd, OpFMul, OpDot, OpBitwiseOr, OpBitwiseXor, OpBitwiseAnd,
             OpLogicalOr, OpLogicalAnd, OpLogicalEqual, OpLogicalNotEqual, OpIEqual, OpINotEqual});
  table.AddRange(kCommutative, OpFOrdEqual, OpFUnordNotEqual);
  table.Add(kProduct, {OpFMul, OpFDiv, GlslCross});
  table.AddRange(kProduct, OpVectorTimesScalar, OpDot);
  table.AddRange(kTranscendental, GlslSin, GlslLog2);
  table.Add(kRemovable, {OpPhi, OpVariable, OpUndef, OpLoad, OpImageTexelPointer});
  table.Add(kTerminator, {OpReturn, OpReturnValue, OpKill, OpUnreachable, OpTerminateInvocation,
                          OpIgnoreIntersectionKHR, OpTerminateRayKHR, OpEmitMeshTasksEXT,
                          OpAbortKHR, OpBranch, OpBranchConditional, OpSwitch});
}

constexpr void AddImagesAndGroups(Table& table) {
  table.Add(kPure, {OpSampledImage, OpImage, OpImageSparseTexelsResident});
  table.AddRange(kPure, OpImageQueryFormat, OpImageQuerySamples);
  table.AddRange(kPure | kReadsImage, OpImageSampleImplicitLod, OpImageDrefGather);
  table.AddRange(kPure | kReadsImage, OpImageSparseSampleImplicitLod, OpImageSparseDrefGather);
  table.Add(kPure | kReadsImage, {OpImageRead, OpImageSparseRead});
  table.AddRange(kPure, OpDPdx, OpFwidthCoarse);
  // The result depends on which invocations take part.
  table.AddRange(kRemovable, OpGroupNonUniformElect, OpGroupNonUniformQuadSwap);
}

constexpr void AddExtended(Table& table) {
  table.AddRange(kPure, GlslRound, GlslNClamp);
  table.Set(kRemovable,
            {GlslInterpolateAtCentroid, GlslInterpolateAtSample, GlslInterpolateAtOffset});
  table.AddRange(kSpeculatable, GlslRound, GlslDegrees);
  table.AddRange(kSpeculatable, GlslFMin, GlslFMix);
  table.Add(kSpeculatable, {GlslStep, GlslFma});
  table.Add(kCommutative, {GlslUMin, GlslSMin, GlslUMax, GlslSMax});

  table.AddRange(kPure, ClAcos, ClUMul24);
  table.AddRange(kPure, ClUAbs, ClUMadHi);
  table.Add(kPure, {ClShuffle, ClShuffle2, ClBitselect, ClSelect});
  table.Set(kWritesLastOperand,
            {GlslModf, GlslFrexp, ClFract, ClFrexp, ClLgammaR, ClModf, ClRemquo, ClSincos});
}

constexpr std::array<uint16_t, kOpCount> MakeTraits() {
  Table table;
  AddCore(table);
  AddImagesAndGroups(table);
  AddExtended(table);
  return table.traits;
}

}  // namespace

constexpr std::array<uint16_t, kOpCount> kTraits = MakeTraits();

bool IsPlainImageRead(const Module& module, Id id) {
  if (!IsRemovable(module, id)) return false;
  return !ReadsStorageImage(module[id].op) || !module.has_coherent ||
         module[PointerRoot(module, ImagePointer(module, id))].has(Node::kReadOnly);
}

bool IsNonSemantic(const Module& module, Id id) {
  if (module[id].op != OpExtInst && module[id].op != OpExtInstWithForwardRefsKHR) return false;
  const std::vector<Id>& sets = module.non_semantic_imports;
  return std::find(sets.begin(), sets.end(), module.operand(id, 0)) != sets.end();
}

}  // namespace spvfold::ir
