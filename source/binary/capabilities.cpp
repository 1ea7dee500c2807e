// The specification's prose ties capabilities to more than its grammar shows, so only those are
// dropped whose every use is listed here.

#include "binary/capabilities.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "grammar/first_word.h"

namespace spvfold::binary {
namespace {

using enum Op;
using Words = std::span<const uint32_t>;

template <Op kType, uint32_t kWidth>
bool DeclaresType(Op op, Words words) {
  return op == kType && words.size() > 2 && words[2] == kWidth;
}

template <Op kFirst, Op kLast = kFirst>
bool IsAmong(Op op, Words) {
  return op >= kFirst && op <= kLast;
}

template <uint32_t kBits>
bool HasImageOperand(Op op, Words words) {
  const grammar::OpInfo& info = grammar::Info(op);
  if (info.leading_ids != grammar::OpInfo::kMixed ||
      !std::string_view(info.name).starts_with("OpImage"))
    return false;
  const Words operands = words.subspan(info.has_result ? 3 : 1);
  std::vector<grammar::Word> kinds;
  ClassifyOperands(op, operands, kinds);
  const auto mask = std::ranges::find(kinds, grammar::Word::kLiteral);
  return mask != kinds.end() && (operands[mask - kinds.begin()] & kBits) != 0;
}

// SubgroupEqMask and its kin need the capability too.
bool NeedsBallot(Op op, Words words) {
  const bool decorates = op == OpDecorate || op == OpMemberDecorate;
  return IsAmong<OpGroupNonUniformBroadcast, OpGroupNonUniformBallotFindMSB>(op, words) ||
         IsAmong<OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor>(op, words) ||
         (decorates && words.back() >= static_cast<uint32_t>(BuiltIn::SubgroupEqMask) &&
          words.back() <= static_cast<uint32_t>(BuiltIn::SubgroupLtMask));
}

// A narrow type that a storage capability allows, so long as it is only loaded, stored and
// converted.
struct Narrow {
  Capability arithmetic;
  Op type;
  uint32_t width;
  Capability in_buffers, in_uniforms, in_push_constants;
};

constexpr Narrow kNarrowTypes[] = {
    {Capability::Float16, OpTypeFloat, 16, Capability::StorageBuffer16BitAccess,
     Capability::UniformAndStorageBuffer16BitAccess, Capability::StoragePushConstant16},
    {Capability::Int16, OpTypeInt, 16, Capability::StorageBuffer16BitAccess,
     Capability::UniformAndStorageBuffer16BitAccess, Capability::StoragePushConstant16},
    {Capability::Int8, OpTypeInt, 8, Capability::StorageBuffer8BitAccess,
     Capability::UniformAndStorageBuffer8BitAccess, Capability::StoragePushConstant8},
};

// A literal that looks like an id only keeps the capability.
bool IsOnlyStored(const ir::Module& module, const Narrow& narrow, Words words) {
  enum class Holds : uint8_t { kNothing, kNumbers, kAggregate, kValue };
  std::unordered_map<uint32_t, Holds> holds;
  const auto of = [&](uint32_t id) { return holds.contains(id) ? holds.at(id) : Holds::kNothing; };
  const auto is_some = [&](uint32_t id) { return of(id) != Holds::kNothing; };
  const auto is_value = [&](uint32_t id) { return of(id) == Holds::kValue; };
  bool stored = false;
  for (size_t at = grammar::kHeaderWords; at < words.size(); at += grammar::WordCount(words[at])) {
    const Words in = words.subspan(at, grammar::WordCount(words[at]));
    const Op op = grammar::OpcodeOf(in[0]);
    if (op == narrow.type && in.size() == 3 + (op == OpTypeInt ? 1U : 0U) && in[2] == narrow.width)
      holds[in[1]] = Holds::kNumbers;
    if (holds.empty() || in.size() < 3 || op == OpTypeInt || op == OpTypeFloat) continue;
    const grammar::OpInfo& info = grammar::Info(op);
    if (op == OpTypePointer) {
      if (!is_some(in.back())) continue;
      const StorageClass storage{in[2]};
      stored = module.Has(storage == StorageClass::Uniform        ? narrow.in_uniforms
                          : storage == StorageClass::PushConstant ? narrow.in_push_constants
                                                                  : narrow.in_buffers);
      if (!stored || (storage != StorageClass::Uniform && storage != StorageClass::PushConstant &&
                      storage != StorageClass::StorageBuffer))
        return false;
    } else if (op == OpTypeVector) {
      if (is_some(in[2])) holds[in[1]] = Holds::kNumbers;
    } else if (op == OpTypeStruct || op == OpTypeArray || op == OpTypeRuntimeArray) {
      if (std::ranges::any_of(in.subspan(2), is_some)) holds[in[1]] = Holds::kAggregate;
    } else if (op == OpLoad || op == OpFConvert || op == OpSConvert || op == OpUConvert) {
      if (of(in[1]) == Holds::kAggregate) return false;
      if (is_some(in[1])) holds[in[2]] = Holds::kValue;
    } else if (op == OpCopyMemory ||
               (op != OpStore && op != OpLine &&
                (info.has_type ? is_some(in[1]) || std::ranges::any_of(in.subspan(3), is_value)
                               : std::ranges::any_of(in.subspan(1), is_some)))) {
      return false;
    }
  }
  return stored;
}

struct Optional {
  Capability capability;
  bool (*needs)(Op, Words);
  Capability implies = Capability::Shader;  // It must be declared in its own right.
  std::string_view extension{};             // One that brings nothing else.
};

constexpr Capability kGroups = Capability::GroupNonUniform;
constexpr auto kReduces = IsAmong<OpGroupNonUniformIAdd, OpGroupNonUniformLogicalXor>;

constexpr Optional kOptional[] = {
    {Capability::Int8, DeclaresType<OpTypeInt, 8>},
    {Capability::Int16, DeclaresType<OpTypeInt, 16>},
    {Capability::Int64, DeclaresType<OpTypeInt, 64>},
    {Capability::Float16, DeclaresType<OpTypeFloat, 16>},
    {Capability::Float64, DeclaresType<OpTypeFloat, 64>},
    {Capability::ImageQuery, IsAmong<OpImageQuerySizeLod, OpImageQuerySamples>},
    {Capability::DerivativeControl, IsAmong<OpDPdxFine, OpFwidthCoarse>},
    {Capability::ImageGatherExtended,
     HasImageOperand<ImageOperands::kOffset | ImageOperands::kConstOffsets |
                     ImageOperands::kOffsets>},
    {Capability::MinLod, HasImageOperand<ImageOperands::kMinLod>},
    {Capability::SparseResidency, IsAmong<OpImageSparseSampleImplicitLod, OpImageSparseRead>},
    {Capability::GroupNonUniformVote, IsAmong<OpGroupNonUniformAll, OpGroupNonUniformAllEqual>,
     kGroups},
    {Capability::GroupNonUniformBallot, NeedsBallot, kGroups},
    {Capability::GroupNonUniformShuffle,
     IsAmong<OpGroupNonUniformShuffle, OpGroupNonUniformShuffleXor>, kGroups},
    {Capability::GroupNonUniformShuffleRelative,
     IsAmong<OpGroupNonUniformShuffleUp, OpGroupNonUniformShuffleDown>, kGroups},
    {Capability::GroupNonUniformArithmetic, kReduces, kGroups},
    {Capability::GroupNonUniformQuad,
     IsAmong<OpGroupNonUniformQuadBroadcast, OpGroupNonUniformQuadSwap>, kGroups},
    {Capability::ShaderClockKHR, IsAmong<OpReadClockKHR>, Capability::Shader,
     "SPV_KHR_shader_clock"},
    {Capability::DemoteToHelperInvocation,
     IsAmong<OpDemoteToHelperInvocation, OpIsHelperInvocationEXT>, Capability::Shader,
     "SPV_EXT_demote_to_helper_invocation"},
};

}  // namespace

bool DropUnusedCapabilities(const ir::Module& module, std::vector<uint32_t>& words) {
  if (module.has_sealed || !module.Has(Capability::Shader)) return false;
  std::vector<const Optional*> unused;
  for (const Optional& entry : kOptional) {
    if (module.Has(entry.capability) && module.Has(entry.implies)) unused.push_back(&entry);
  }
  const auto instruction = [&](size_t at) {
    return Words(words).subspan(at, grammar::WordCount(words[at]));
  };
  for (size_t at = grammar::kHeaderWords; at < words.size() && !unused.empty();
       at += instruction(at).size()) {
    const Op op = grammar::OpcodeOf(words[at]);
    std::erase_if(unused, [&](const Optional* entry) { return entry->needs(op, instruction(at)); });
  }
  for (const Narrow& narrow : kNarrowTypes) {
    const Optional* const entry =
        std::ranges::find(kOptional, narrow.arithmetic, &Optional::capability);
    if (module.Has(narrow.arithmetic) && std::ranges::count(unused, entry) == 0 &&
        IsOnlyStored(module, narrow, words))
      unused.push_back(entry);
  }
  if (unused.empty()) return false;
  for (size_t at = grammar::kHeaderWords;;) {
    const Op op = grammar::OpcodeOf(words[at]);
    if (op != OpCapability && op != OpExtension) return true;
    const Words operands = instruction(at).subspan(1);
    const bool goes = std::ranges::any_of(unused, [&](const Optional* entry) {
      return op == OpCapability ? entry->capability == static_cast<Capability>(operands[0])
                                : entry->extension == grammar::ReadString(operands);
    });
    const auto first = words.begin() + static_cast<ptrdiff_t>(at);
    if (goes) {
      words.erase(first, first + std::ssize(operands) + 1);
    } else {
      at += operands.size() + 1;
    }
  }
}

}  // namespace spvfold::binary
