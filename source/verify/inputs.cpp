#include "verify/inputs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "verify/random.h"

namespace spvfold::verify {
namespace {

// The choices that hold for a whole trial each take their own byte of its seed.
uint32_t Style(uint64_t trial_seed, int choice, uint32_t count) {
  return (trial_seed >> (8 * choice) & 0xFF) % count;
}

InterfaceKey KeyOf(analysis::Slot slot) {
  if (!slot.bound) return {InterfaceKey::Kind::kPushConstant};
  return {InterfaceKey::Kind::kBinding, slot.set, slot.binding};
}

uint64_t FloatBits(double value, int width) {
  if (width == 32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return eval::FromDouble(value, width);
}

// Uniform integers are mostly flags, counts, sizes and strides. Small ones keep loops short; large
// round ones get past bounds checks and fill whole tiles.
int64_t DrawParameter(bool is_signed, uint64_t trial_seed, uint64_t random) {
  const uint32_t kind = random & 15;
  const auto rest = static_cast<int64_t>(random >> 8);
  switch (Style(trial_seed, 1, 4)) {
    case 0:
      return rest % 9 - (is_signed && kind < 4 ? 8 : 0);
    case 1:
      return kind < 2 ? 0 : kind < 7 ? 1 + rest % 3 : 1 + rest % 40;
    default:
      if (kind < 1) return 0;
      if (kind < 4) return 1 + rest % 4;
      return kind < 7 ? 1 + rest % 300 : int64_t{32} << rest % 6;
  }
}

// Integers in buffers and vertex streams are indices, packed fields or the bits of floats.
uint64_t DrawData(Scalar scalar, uint64_t trial_seed, uint64_t random) {
  switch (Style(trial_seed, 2, 8)) {
    case 0:
    case 1:
      return random % 4;
    case 2:
      return random % 17 - (scalar.is_signed ? 8 : 0);
    case 3:
      return random % 256;
    case 4:
      return scalar.width == 8 ? random : FloatBits(Fraction(random) * 4 - 2, scalar.width);
    case 5: {
      const uint64_t sign = uint64_t{1} << (scalar.width - 1);
      const uint64_t edges[] = {0, 1, 2, ~uint64_t{0}, sign, sign - 1, random >> 56, random >> 3};
      return edges[random % std::size(edges)];
    }
    default:
      return random;
  }
}

// Most of a dispatch's checks pass in its first workgroup.
uint32_t WorkgroupId(uint64_t trial_seed, uint32_t axis) {
  const uint64_t random = Mix(trial_seed, axis);
  return Style(trial_seed, 3, 2) == 0 || random % 2 == 0 ? 0 : 1 + (random >> 8) % 3;
}

uint32_t LaneMaskOf(BuiltIn built_in, uint32_t lane) {
  const uint32_t own = 1u << lane;
  if (built_in == BuiltIn::SubgroupEqMask) return own;
  if (built_in == BuiltIn::SubgroupLtMask) return own - 1;
  if (built_in == BuiltIn::SubgroupLeMask) return own | (own - 1);
  return built_in == BuiltIn::SubgroupGeMask ? ~(own - 1) : ~(own | (own - 1));
}

}  // namespace

uint64_t Noise::Nudge(uint64_t bits, int width, uint32_t ulps, uint64_t salt) const {
  if (ulps == 0) return bits;
  const uint64_t random = Mix(seed + salt, bits);
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t magnitude = bits & (sign - 1);
  if (magnitude == 0) return bits ^ (random & sign);  // Vulkan does not keep the sign of zero.
  if (width == 16) ulps = 1;
  const uint64_t moved = magnitude + random % (2 * uint64_t{ulps} + 1) - ulps;
  const uint64_t infinity = width == 16   ? 0x7C00
                            : width == 32 ? 0x7F80'0000
                                          : uint64_t{0x7FF} << 52;
  return magnitude < infinity && moved < infinity ? (bits & sign) | moved : bits;
}

void AddFloatConstants(const Module& module, std::vector<double>& constants) {
  std::map<Id, int> widths;
  for (const Instruction& in : module.globals()) {
    // A further operand names another format.
    if (in.op == Op::OpTypeFloat && in.operands.size() == 1)
      widths[in.result] = static_cast<int>(in.operand(0));
    if (in.op != Op::OpConstant || !widths.contains(in.type)) continue;
    const int width = widths[in.type];
    if (width != 16 && width != 32 && width != 64) continue;
    const uint64_t bits = (uint64_t{in.operand(1)} << 32 | in.operand(0)) & eval::LowBits(width);
    const double value = eval::ToDouble(bits, width);
    if (std::isfinite(value)) constants.push_back(value);
  }
}

Inputs::Inputs(const Options& options, const Module& first, const Program& program,
               FixedValues fixed, std::span<const double> constants,
               const preshader::Program* preshader, const Inputs* upstream)
    : options_(options),
      program_(program),
      preshader_(preshader),
      runner_(preshader != nullptr ? preshader::Runner(*preshader) : preshader::Runner()),
      upstream_(upstream),
      fixed_(std::move(fixed)),
      constants_(constants),
      has_addresses_(std::ranges::any_of(first.globals(),
                                         [](const Instruction& in) {
                                           return in.op == Op::OpTypePointer &&
                                                  StorageClass{in.operand(0)} ==
                                                      StorageClass::PhysicalStorageBuffer;
                                         })),
      restricted_(first.HasAny(Decoration::Restrict) || first.HasAny(Decoration::RestrictPointer)) {
  std::map<InterfaceKey, int> blocks;
  for (const Resource& resource : program.resources) blocks[resource.key] += resource.variable != 0;
  for (const Resource& resource : program.resources) {
    if (blocks[resource.key] < 2 || resource.variable == 0 || !resource.parameters) continue;
    program.types.ForEachScalar(resource.place, [&](const Place& place) {
      const Scalar scalar = program.types[place.type].scalar;
      if (scalar.is_float() && scalar.width == 32)
        shared_floats_.emplace(resource.key, place.offset);
    });
  }
}

uint64_t Inputs::SeedOf(uint64_t trial) const { return Mix(Mix(0, options_.seed), trial); }

Edge Inputs::EdgeOf(uint64_t trial) const {
  using enum Edge;
  constexpr Edge kEdges[] = {kConstants, kBytes, kMixed, kFlat, kConstants, kEqual, kWild};
  // The periods have no factor in common with that of the devices.
  return trial % 3 != 2 || options_.float_range ? kNone : kEdges[trial / 3 % std::size(kEdges)];
}

// `plain` is what an ordinary trial would have.
uint64_t Inputs::DrawAtEdge(Edge edge, double plain, int width, uint64_t trial_seed,
                            uint64_t random) const {
  const uint32_t choice = random >> 8 & 7;
  const uint64_t pick = random >> 16;
  const auto near = [&](double value) {
    const uint64_t bits = FloatBits(value, width);
    const uint64_t moved = value == 0 || choice > 1 ? bits : choice == 0 ? bits + 1 : bits - 1;
    return std::isfinite(eval::ToDouble(moved, width)) ? moved : 0;
  };
  switch (edge) {
    case Edge::kConstants:
      if (constants_.empty() || choice > 5) break;
      return near(constants_[pick % constants_.size()]);
    case Edge::kBytes:
      if (choice < 4) return FloatBits(choice < 2 ? 0 : 1, width);
      return FloatBits(static_cast<double>(pick % 256) / 255, width);
    case Edge::kFlat:
      return FloatBits(Style(trial_seed, 5, 2), width);
    case Edge::kEqual:
      if (choice > 5) break;
      return near(Fraction(Mix(trial_seed, 1)) * 2);
    case Edge::kMixed:
      if (choice > 1) break;
      return FloatBits(std::ldexp(plain, static_cast<int>(pick % (width == 16 ? 8 : 20))), width);
    case Edge::kWild:
      if (choice != 0) break;
      return FloatBits(pick % 2 == 0 ? NAN : std::copysign(INFINITY, plain), width);
    case Edge::kNone:
      break;
  }
  return FloatBits(plain, width);
}

float Inputs::OfTexel(uint64_t trial, float height) const {
  switch (EdgeOf(trial)) {
    case Edge::kBytes:
      return std::round(std::clamp(2 * height - 0.5F, 0.0F, 1.0F) * 255) / 255;
    case Edge::kFlat:
      return static_cast<float>(Style(SeedOf(trial), 6, 2));
    case Edge::kWild:
      return height > 0.98F ? INFINITY : height < 0.02F ? NAN : height;
    default:
      return height;
  }
}

// In some trials addresses overlap, and in some they are null. The low bits of the upper half count
// the addresses that led here, so that every list and tree comes to an end.
uint64_t Inputs::DrawAddress(InterfaceKey source, uint64_t trial_seed, uint64_t random) const {
  constexpr uint32_t kMaxDepth = 5;
  const uint32_t depth = source.kind == InterfaceKey::Kind::kAddress ? source.major % 8 : 0;
  if (depth >= kMaxDepth || (Style(trial_seed, 5, 4) == 0 && random % 4 == 0)) return 0;
  const bool overlaps = !restricted_ && Style(trial_seed, 6, 2) == 0;
  const uint64_t buffer = overlaps ? random >> 8 & 1 : random >> 40;
  const uint64_t start = overlaps && (random >> 16) % 4 == 0 ? 16 : 0;
  return (buffer * 8 + depth + 1) << 32 | (0x1000'0000 + start);
}

double Inputs::DrawFloat(InterfaceKey source, uint64_t trial_seed, uint64_t random) const {
  constexpr Range<double> kRanges[] = {{0, 1}, {0, 1},  {0, 1},    {-1, 1},    {-1, 1},
                                       {0, 4}, {-4, 4}, {-16, 16}, {-0.5, 0.5}};
  // In some trials each block has a range of its own: a large factor beside a small distance.
  const uint64_t style = Mix(trial_seed, 0) % 3 == 0 ? Mix(trial_seed, ~source.bits()) : trial_seed;
  const Range<double> range =
      options_.float_range.value_or(kRanges[Style(style, 0, std::size(kRanges))]);
  // Shaders test for these values, which a uniform draw would never hit.
  if (Style(trial_seed, 4, 4) == 0 && random % 4 == 0) {
    const double special[] = {0, 0, 1, 1, 0.5, -1, range.low, range.high};
    return std::clamp(special[random >> 2 & 7], range.low, range.high);
  }
  return range.low + Fraction(random) * (range.high - range.low);
}

uint64_t Inputs::Draw(Scalar scalar, InterfaceKey source, bool parameter, uint64_t trial,
                      uint64_t random) const {
  const uint64_t trial_seed = SeedOf(trial);
  if (scalar.is_float()) {
    const double plain = DrawFloat(source, trial_seed, random);
    const Edge edge = EdgeOf(trial);
    // A uniform of 0 or 1 throughout would hide most of a shader.
    const bool spared = parameter && (edge == Edge::kWild || edge == Edge::kFlat);
    return DrawAtEdge(spared ? Edge::kNone : edge, plain, scalar.width, trial_seed, Mix(random, 0));
  }
  if (scalar.kind == eval::Kind::kBool) return random & 1;
  const bool may_be_address = has_addresses_ && scalar.width == 64 && !options_.int_range;
  if (scalar.is_address || (may_be_address && Style(trial_seed, 7, 2) == 0)) {
    return DrawAddress(source, trial_seed, random);
  }
  uint64_t bits = 0;
  if (options_.int_range) {
    const auto low = static_cast<uint64_t>(options_.int_range->low);
    const uint64_t count = static_cast<uint64_t>(options_.int_range->high) - low + 1;
    bits = count == 0 ? random : low + random % count;
  } else {
    bits = parameter ? DrawParameter(scalar.is_signed, trial_seed, random)
                     : DrawData(scalar, trial_seed, random);
  }
  return bits & eval::LowBits(scalar.width);
}

// Nothing for a built-in that is drawn like any other input.
std::optional<uint64_t> Inputs::OfBuiltIn(const Program& program, const Port& port,
                                          uint64_t trial_seed, uint32_t invocation) const {
  const uint64_t random = Mix(trial_seed, port.key.bits());
  if (port.key.major == kTextureScale) {
    constexpr double kScales[] = {1, 1, 1, 1, 4, 16, 64, 256};
    return FloatBits(kScales[random % std::size(kScales)], 32);
  }
  if (port.key.major == kCallCounter || port.key.major == kVertexCounter)
    return invocation * kCallsApart;
  if (port.key.major == kTexturePhase) return FloatBits(Fraction(random) * 32, 32);

  const std::array<uint32_t, 3>& size = program.workgroup_size;
  const uint32_t axis = port.key.minor % 3;
  const uint32_t local[] = {invocation % size[0], invocation / size[0] % size[1],
                            invocation / size[0] / size[1]};
  switch (const BuiltIn built_in{port.key.major}) {
    case BuiltIn::LocalInvocationId:
      return local[axis];
    case BuiltIn::InvocationId:
    case BuiltIn::LocalInvocationIndex:
      return invocation;
    case BuiltIn::PatchVertices:
      return 3 + random % 2;
    case BuiltIn::LaunchSizeKHR:
      return port.key.minor == 2 ? 1 : 64 + random % 64;
    case BuiltIn::WorkgroupId:
      return WorkgroupId(trial_seed, axis);
    case BuiltIn::GlobalInvocationId:
      return WorkgroupId(trial_seed, axis) * size[axis] + local[axis];
    case BuiltIn::NumWorkgroups:
      return WorkgroupId(trial_seed, axis) + 1 + random % 3;
    case BuiltIn::WorkgroupSize:
      return size[axis];
    case BuiltIn::SubgroupSize:
      return kSubgroupSize;
    case BuiltIn::NumSubgroups:
      return (program.trial_size() + kSubgroupSize - 1) / kSubgroupSize;
    case BuiltIn::SubgroupId:
      return invocation / kSubgroupSize;
    case BuiltIn::SubgroupLocalInvocationId:
      return invocation % kSubgroupSize;
    case BuiltIn::SubgroupEqMask:
    case BuiltIn::SubgroupGeMask:
    case BuiltIn::SubgroupGtMask:
    case BuiltIn::SubgroupLeMask:
    case BuiltIn::SubgroupLtMask:
      return port.key.minor == 0 ? LaneMaskOf(built_in, invocation % kSubgroupSize) : 0;
    case BuiltIn::HelperInvocation:
      return 0;
    case BuiltIn::FragCoord: {
      if (port.key.minor >= 2 || !port.scalar.is_float()) return std::nullopt;
      const uint64_t pixel = random % 512 * 2 + (invocation >> axis & 1);
      return FloatBits(static_cast<double>(pixel) + 0.5, port.scalar.width);
    }
    default:
      if (port.scalar.kind != eval::Kind::kInt || options_.int_range) return std::nullopt;
      return random % (Style(trial_seed, 3, 2) == 0 ? 4 : 64);  // An index.
  }
}

uint64_t Inputs::OfPort(const Program& program, const Port& port, uint64_t trial,
                        uint32_t invocation, const Noise& noise) const {
  const uint64_t trial_seed = SeedOf(trial);
  if (port.key.kind == InterfaceKey::Kind::kBuiltIn) {
    if (const auto bits = OfBuiltIn(program, port, trial_seed, invocation)) {
      return *bits & eval::LowBits(port.scalar.width);
    }
  }
  const bool varies = port.scalar.is_float() && !port.flat;
  const uint64_t random = Mix(Mix(trial_seed, port.key.bits()), varies ? invocation : 0);
  const uint64_t bits = Draw(port.scalar, port.key, /*parameter=*/false, trial, random);
  if (!port.scalar.is_float() || bits == 0) return bits;
  return noise.Nudge(bits, port.scalar.width, noise.input_ulps, random);
}

void Inputs::FillSource(InterfaceKey key, uint64_t trial, std::span<std::byte> bytes) const {
  if (upstream_ != nullptr) upstream_->FillSource(key, trial, bytes);
  for (const Resource& resource : program_.resources) {
    if (resource.key != key || resource.variable == 0) continue;
    for (uint32_t offset = 0; offset + 4 <= bytes.size(); offset += 4) {
      const std::optional<Scalar> scalar = program_.types.ScalarAt(resource.place, offset);
      if (!scalar || scalar->width != 32) continue;
      const auto bits = static_cast<uint32_t>(OfMemory(resource, key, offset, *scalar, trial, {}));
      std::memcpy(&bytes[offset], &bits, sizeof bits);
    }
  }
}

std::span<const std::byte> Inputs::RunPreshader(uint64_t trial) const {
  if (blocks_.size() > kWaveLanes) blocks_.clear();
  const auto [found, fresh] = blocks_.try_emplace(trial, preshader_->size);
  if (!fresh) return found->second;
  std::vector<std::vector<std::byte>> sources;
  for (const PreshaderSource& source : preshader_->sources)
    FillSource(KeyOf(preshader::SlotOf(source)), trial, sources.emplace_back(source.size));
  runner_.Run(std::vector<std::span<const std::byte>>(sources.begin(), sources.end()),
              found->second);
  return found->second;
}

uint64_t Inputs::OfMemory(const Resource& resource, InterfaceKey key, uint32_t offset,
                          Scalar scalar, uint64_t trial, const Noise& noise) const {
  if (preshader_ != nullptr && key == KeyOf(preshader_->slot) && offset >= preshader_->offset &&
      uint64_t{offset - preshader_->offset} + 4 <= preshader_->size) {
    uint32_t bits = 0;
    std::memcpy(&bits, &RunPreshader(trial)[offset - preshader_->offset], sizeof bits);
    return bits;
  }
  if (const auto it = fixed_.find({key, offset}); it != fixed_.end()) {
    return it->second & eval::LowBits(scalar.width);
  }
  if (scalar.width == 32 && shared_floats_.contains({key, offset})) scalar = {eval::Kind::kFloat};
  const uint64_t random = Mix(Mix(SeedOf(trial), key.bits()), offset);
  const uint64_t bits = Draw(scalar, key, resource.parameters, trial, random);
  if (!scalar.is_float() || bits == 0) return bits;
  return noise.Nudge(bits, scalar.width, noise.input_ulps, random);
}

}  // namespace spvfold::verify
