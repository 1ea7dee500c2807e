#include "ir/policy.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

namespace spvfold::ir {
namespace {

// Names and not numbers, so that the table builds with headers that lack some of them.
struct Decision {
  Limits limits;
  std::string_view names;  // Separated by spaces.
};

constexpr Limits kSeals = Limit::kPinsValue | Limit::kSealsValue;
constexpr Limits kOrdersMemory = kSeals | Limit::kKeepsVariable | Limit::kKeepsCall;

constexpr Decision kDecorations[] = {
    // Held in Attributes, which every rewrite handles.
    {Limit::kNone,
     "RelaxedPrecision NonUniform NoContraction NoSignedWrap NoUnsignedWrap SaturatedConversion "
     "SaturatedToLargestFloat8NormalConversionEXT FPRoundingMode FPFastMathMode"},
    // Layout of types, which stay as they are.
    {Limit::kNone,
     "Block BufferBlock RowMajor ColMajor ArrayStride MatrixStride GLSLShared GLSLPacked CPacked "
     "Offset ArrayStrideIdEXT OffsetIdEXT MemberOffsetNV UTFEncodedKHR SingleElementVectorINTEL "
     "NodeSharesPayloadLimitsWithAMDX NodeMaxPayloadsAMDX TrackFinishWritingAMDX "
     "PayloadNodeNameAMDX PayloadNodeBaseIndexAMDX PayloadNodeSparseArrayAMDX "
     "PayloadNodeArraySizeAMDX PayloadDispatchIndirectAMDX"},
    // Reflection, and promises about memory that nothing is obliged to use.
    {Limit::kNone, "UserSemantic UserTypeGOOGLE Restrict NonWritable NonReadable"},
    // Decided by their operand.
    {Limit::kNone, "FuncParamAttr"},
    {Limit::kKeepsVariable, "LinkageAttributes"},
    // The interface, which is seen from outside.
    {Limit::kKeepsVariable,
     "SpecId BuiltIn NoPerspective Flat Patch Centroid Sample Invariant Constant Stream Location "
     "Component Index Binding DescriptorSet XfbBuffer XfbStride InputAttachmentIndex CounterBuffer "
     "ExplicitInterpAMD OverrideCoverageNV PassthroughNV ViewportRelativeNV "
     "SecondaryViewportRelativeNV PerPrimitiveEXT PerViewNV PerTaskNV PerVertexKHR BankNV "
     "HitObjectShaderRecordBufferNV HitObjectShaderRecordBufferEXT"},
    // Facts about a value where it stands. A variable that is promoted needs no alignment.
    {Limit::kPinsValue, "Uniform UniformId Alignment AlignmentId MaxByteOffset MaxByteOffsetId"},
    // About the buffer reference in a variable. One that is in none may alias anything.
    {Limit::kPinsValue, "RestrictPointer AliasedPointer"},
    // What a pointer or a handle is, which its copy would not be.
    {Limit::kPinsValue | Limit::kKeepsVariable | Limit::kKeepsCall,
     "Aliased BindlessSamplerNV BindlessImageNV BoundSamplerNV BoundImageNV "
     "WeightTextureQCOM BlockMatchTextureQCOM BlockMatchSamplerQCOM"},
    {kOrdersMemory,
     "Volatile Coherent AliasScopeINTEL NoAliasINTEL CacheControlLoadINTEL CacheControlStoreINTEL "
     "MediaBlockIOINTEL ClobberINTEL SideEffectsINTEL"},
    // How exactly the instruction is computed.
    {kSeals | Limit::kKeepsCall, "FPMaxErrorDecorationINTEL"},
    // Calling conventions, and how an FPGA builds a variable, an access, an argument or a function.
    {kOrdersMemory,
     "SIMTCallINTEL StackCallINTEL ReferencedIndirectlyINTEL VectorComputeVariableINTEL "
     "VectorComputeFunctionINTEL VectorComputeCallableFunctionINTEL FuncParamIOKindINTEL "
     "GlobalVariableOffsetINTEL HostAccessINTEL InitModeINTEL ImplementInRegisterMapINTEL "
     "RegisterINTEL MemoryINTEL NumbanksINTEL BankwidthINTEL MaxPrivateCopiesINTEL SinglepumpINTEL "
     "DoublepumpINTEL MaxReplicatesINTEL SimpleDualPortINTEL TrueDualPortINTEL MergeINTEL "
     "BankBitsINTEL ForcePow2DepthINTEL StridesizeINTEL WordsizeINTEL BurstCoalesceINTEL "
     "CacheSizeINTEL DontStaticallyCoalesceINTEL PrefetchINTEL StallEnableINTEL StallFreeINTEL "
     "FuseLoopsInFunctionINTEL MathOpDSPModeINTEL InitiationIntervalINTEL MaxConcurrencyINTEL "
     "PipelineEnableINTEL BufferLocationINTEL IOPipeStorageINTEL LatencyControlLabelINTEL "
     "LatencyControlConstraintINTEL ConduitKernelArgumentINTEL RegisterMapKernelArgumentINTEL "
     "StableKernelArgumentINTEL MMHostInterfaceAddressWidthINTEL MMHostInterfaceDataWidthINTEL "
     "MMHostInterfaceLatencyINTEL MMHostInterfaceReadWriteModeINTEL MMHostInterfaceMaxBurstINTEL "
     "MMHostInterfaceWaitRequestINTEL"},
    // A float mode of the function's own, or code that may not be there at all.
    {kOrdersMemory | Limit::kSealsFunction,
     "FunctionRoundingModeINTEL FunctionDenormModeINTEL FunctionFloatingPointModeINTEL "
     "ConditionalINTEL"},
};

constexpr Decision kLinkages[] = {
    {Limit::kNone, "Export LinkOnceODR"},  // Every definition of the latter means the same.
    {Limit::kKeepsCall | Limit::kReplaceable, "Import WeakAMD"},
};

constexpr Decision kParameterAttributes[] = {
    {Limit::kNone, "Zext Sext Sret NoAlias NoCapture NoWrite NoReadWrite RuntimeAlignedINTEL"},
    {Limit::kKeepsCall, "ByVal"},  // The call makes a copy.
};

constexpr Decision kFunctionControls[] = {
    {Limit::kNone, "None Inline Pure Const"},
    {Limit::kKeepsCall, "DontInline OptNoneINTEL"},
};

constexpr Decision kMemoryAccesses[] = {
    {Limit::kNone, "None Aligned Nontemporal"},
    {kSeals | Limit::kKeepsVariable,
     "Volatile MakePointerAvailable MakePointerVisible NonPrivatePointer AliasScopeINTELMask "
     "NoAliasINTELMask"},
};

// Every invocation of a stage that has one of these may read it. Those left out are outputs, or
// describe one kind of hit, as HitTriangleVertexPositionsKHR and HitSphereRadiusNV do.
constexpr Decision kBuiltIns[] = {
    {Limit::kNone,
     "Position PointSize ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId "
     "Layer ViewportIndex TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord "
     "PointCoord FrontFacing SampleId SamplePosition SampleMask NumWorkgroups WorkgroupSize "
     "WorkgroupId LocalInvocationId GlobalInvocationId LocalInvocationIndex WorkDim GlobalSize "
     "EnqueuedWorkgroupSize GlobalOffset GlobalLinearId SubgroupSize SubgroupMaxSize NumSubgroups "
     "NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId VertexIndex InstanceIndex "
     "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask BaseVertex "
     "BaseInstance DrawIndex DeviceIndex ViewIndex ShadingRateKHR FullyCoveredEXT BaryCoordKHR "
     "BaryCoordNoPerspKHR FragSizeEXT FragInvocationCountEXT LaunchIdKHR LaunchSizeKHR "
     "WorldRayOriginKHR WorldRayDirectionKHR ObjectRayOriginKHR ObjectRayDirectionKHR RayTminKHR "
     "InstanceCustomIndexKHR ObjectToWorldKHR WorldToObjectKHR HitKindKHR IncomingRayFlagsKHR "
     "RayGeometryIndexKHR CullMaskKHR"},
};

struct Entry {
  uint32_t value = 0;
  Limits limits = Limit::kUndecided;
};

// Sorted by value. Of an enumerant's aliases, one that has been decided on comes first.
template <size_t kSize>
constexpr std::array<Entry, kSize> Resolve(const NamedEnumerant (&known)[kSize],
                                           std::span<const Decision> decisions) {
  std::array<Entry, kSize> entries;
  for (size_t i = 0; i < kSize; ++i) entries[i].value = known[i].value;
  for (const Decision& decision : decisions) {
    for (std::string_view rest = decision.names; !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(name.size() + 1, rest.size()));
      for (size_t i = 0; i < kSize; ++i) {
        if (known[i].name == name) entries[i].limits = decision.limits;
      }
    }
  }
  std::sort(entries.begin(), entries.end(), [](Entry a, Entry b) {
    return a.value != b.value ? a.value < b.value : a.limits < b.limits;
  });
  return entries;
}

constexpr auto kByDecoration = Resolve(kDecorationNames, kDecorations);
constexpr auto kByLinkage = Resolve(kLinkageTypeNames, kLinkages);
constexpr auto kByParameter = Resolve(kFunctionParameterAttributeNames, kParameterAttributes);
constexpr auto kByControl = Resolve(kFunctionControlNames, kFunctionControls);
constexpr auto kByAccess = Resolve(kMemoryAccessNames, kMemoryAccesses);
constexpr auto kByBuiltIn = Resolve(kBuiltInNames, kBuiltIns);

Limits Find(std::span<const Entry> entries, uint32_t value) {
  const auto found = std::ranges::lower_bound(entries, value, std::less(), &Entry::value);
  return found != entries.end() && found->value == value ? found->limits
                                                         : Limits{Limit::kUndecided};
}

}  // namespace

constexpr uint32_t kPlainAccessMask = [] {
  uint32_t mask = 0;
  for (const Entry entry : kByAccess) mask |= entry.limits == Limit::kNone ? entry.value : 0;
  return mask;
}();

Limits DecorationLimits(uint32_t decoration) { return Find(kByDecoration, decoration); }
Limits LinkageLimits(uint32_t type) { return Find(kByLinkage, type); }
Limits ParameterLimits(uint32_t attribute) { return Find(kByParameter, attribute); }
Limits FunctionControlLimits(uint32_t bit) { return Find(kByControl, bit); }
Limits MemoryAccessLimits(uint32_t bit) { return Find(kByAccess, bit); }

bool IsAlwaysReadable(BuiltIn built_in) {
  return Find(kByBuiltIn, static_cast<uint32_t>(built_in)) == Limit::kNone;
}

Limits LimitsOf(const Decorated& decoration) {
  const uint32_t last = decoration.operands.empty() ? UINT32_MAX : decoration.operands.back();
  const Limits limits = DecorationLimits(static_cast<uint32_t>(decoration.kind));
  if (decoration.kind == Decoration::LinkageAttributes) return limits | LinkageLimits(last);
  return decoration.kind == Decoration::FuncParamAttr ? ParameterLimits(last) : limits;
}

Limits LimitsOf(const Module& module, Id id) {
  Limits limits = module[id].attributes.has(Attributes::kKeepsId) ? kOrdersMemory : 0;
  AnyDecoration(module, id, [&](const Decorated& decoration) {
    // A buffer reference may alias anything, whether or not a parameter says so.
    if (decoration.kind != Decoration::Aliased || !module.type_of(id).has_reference)
      limits |= LimitsOf(decoration);
    return false;
  });
  if (module[id].op != Op::OpFunction) return limits;
  for (uint32_t bits = module.literal(id, 0); bits != 0; bits &= bits - 1) {
    limits |= FunctionControlLimits(bits & -bits);
  }
  return limits;
}

}  // namespace spvfold::ir
