#include <algorithm>
#include <bit>
#include <cmath>

#include "analysis/ranges.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/traits.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using eval::LowBits;
using ir::Id;
using ir::Value;
using Kind = Relation::Kind;

constexpr uint64_t kMaxSubgroupSize = 128;

int64_t Signed(uint64_t bits, int width) { return eval::SignExtend(bits, width); }

// Lets each of the three descriptions narrow the others.
IntRange Tightened(IntRange r, int width) {
  const uint64_t all = LowBits(width);
  if (r.low >= 0 || r.high < 0) {
    r.min = std::max(r.min, static_cast<uint64_t>(r.low) & all);
    r.max = std::min(r.max, static_cast<uint64_t>(r.high) & all);
  }
  r.min = std::max(r.min, r.one);
  r.max = std::min(r.max, r.maybe_one);
  if (r.max <= all / 2 || r.min > all / 2) {
    r.low = std::max(r.low, Signed(r.min, width));
    r.high = std::min(r.high, Signed(r.max, width));
  }
  const uint64_t varying = LowBits(static_cast<int>(std::bit_width(r.min ^ r.max)));
  r.maybe_one &= r.max | varying;
  r.one |= r.min & ~varying;
  // Only code that cannot run has no value at all.
  const bool empty = r.min > r.max || r.low > r.high || (r.one & ~r.maybe_one) != 0;
  return empty ? IntRange::Any(width) : r;
}

IntRange Join(const IntRange& a, const IntRange& b) {
  return {a.maybe_one | b.maybe_one, a.one & b.one,          std::min(a.min, b.min),
          std::max(a.max, b.max),    std::min(a.low, b.low), std::max(a.high, b.high)};
}

// Sums and products of these fit in 64 bits.
bool IsSmall(const IntRange& r) { return r.low >= INT32_MIN && r.high <= INT32_MAX; }

// Bounds that may have wrapped say nothing.
void SetSigned(IntRange& r, int64_t low, int64_t high) {
  if (low >= r.low && high <= r.high) std::tie(r.low, r.high) = std::pair(low, high);
}

int LowZeros(const IntRange& r) { return std::countr_zero(r.maybe_one); }

// Each takes `r` as any value of the result's width, and narrows it.
void Arithmetic(Op op, const IntRange& x, const IntRange& y, IntRange& r) {
  const uint64_t all = r.max;
  const bool small = IsSmall(x) && IsSmall(y);
  if (op == OpIMul) {
    r.maybe_one &= ~LowBits(std::min(LowZeros(x) + LowZeros(y), 64));
    if (y.max == 0 || x.max <= all / y.max)
      std::tie(r.min, r.max) = std::pair(x.min * y.min, x.max * y.max);
    if (!small) return;
    const auto [low, high] =
        std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
    return SetSigned(r, low, high);
  }
  r.maybe_one &= ~LowBits(std::min(LowZeros(x), LowZeros(y)));
  if (op == OpIAdd) {
    if (x.max <= all - y.max) std::tie(r.min, r.max) = std::pair(x.min + y.min, x.max + y.max);
    if (small) SetSigned(r, x.low + y.low, x.high + y.high);
  } else {
    if (x.min >= y.max) std::tie(r.min, r.max) = std::pair(x.min - y.max, x.max - y.min);
    if (small) SetSigned(r, x.low - y.high, x.high - y.low);
  }
}

void Division(Op op, const IntRange& x, const IntRange& y, IntRange& r) {
  if (y.min == 0 || (op != OpUDiv && op != OpUMod && (x.low < 0 || y.low < 0))) return;
  if (op == OpUDiv || op == OpSDiv) {
    std::tie(r.min, r.max) = std::pair(x.min / y.max, x.max / y.min);
    return;
  }
  r.max = std::min(x.max, y.max - 1);
  if (y.complete() && std::has_single_bit(y.one))
    std::tie(r.maybe_one, r.one) = std::pair(x.maybe_one & (y.one - 1), x.one & (y.one - 1));
}

void Shift(Op op, const IntRange& x, const IntRange& by, int width, IntRange& r) {
  if (by.max >= static_cast<uint64_t>(width)) return;
  const uint64_t all = r.max;
  if (op == OpShiftRightArithmetic && x.low < 0) {
    r.low = x.low >> by.min;
    r.high = x.high >> (x.high < 0 ? by.max : by.min);
  } else if (op == OpShiftLeftLogical) {
    if (x.max <= all >> by.max)
      std::tie(r.min, r.max) = std::pair(x.min << by.min, x.max << by.max);
    r.maybe_one = (by.complete() ? x.maybe_one : all) << by.min & all;
    r.one = by.complete() ? x.one << by.min & all : 0;
  } else {
    std::tie(r.min, r.max) = std::pair(x.min >> by.max, x.max >> by.min);
    if (by.complete())
      std::tie(r.maybe_one, r.one) = std::pair(x.maybe_one >> by.min, x.one >> by.min);
  }
}

void Bitwise(Op op, const IntRange& x, const IntRange& y, IntRange& r) {
  if (op == OpBitwiseAnd) {
    r.maybe_one = x.maybe_one & y.maybe_one;
    r.one = x.one & y.one;
    r.max = std::min(x.max, y.max);
  } else if (op == OpBitwiseOr) {
    r.maybe_one = x.maybe_one | y.maybe_one;
    r.one = x.one | y.one;
    r.min = std::max(x.min, y.min);
  } else {
    r.maybe_one = (x.maybe_one | y.maybe_one) & ~(x.one & y.one);
    r.one = (x.one & ~y.maybe_one) | (y.one & ~x.maybe_one);
  }
}

IntRange Extreme(Op op, const IntRange& x, const IntRange& y) {
  IntRange r = Join(x, y);
  if (op == GlslUMin) r.max = std::min(x.max, y.max);
  if (op == GlslUMax) r.min = std::max(x.min, y.min);
  if (op == GlslSMin) r.high = std::min(x.high, y.high);
  if (op == GlslSMax) r.low = std::max(x.low, y.low);
  return r;
}

// Of one axis, or of all three. None unless the only entry point fixes it.
std::optional<uint64_t> WorkgroupSize(const ir::Module& module, std::optional<int> axis) {
  std::optional<uint64_t> size;
  int entry_points = 0;
  for (const Id id : module.preamble) {
    const std::span<const uint32_t> words = module.instruction(module.source(id).offset);
    entry_points += module[id].op == OpEntryPoint ? 1 : 0;
    if (words.size() != 6 ||
        (module[id].op != OpExecutionMode && module[id].op != OpExecutionModeId))
      continue;
    const auto mode = static_cast<ExecutionMode>(words[2]);
    if (mode != ExecutionMode::LocalSize && mode != ExecutionMode::LocalSizeId) continue;
    size = 1;
    for (int i = 0; i < 3; ++i) {
      const uint64_t count =
          mode == ExecutionMode::LocalSize
              ? words[3 + i]
              : SplatBits(module, module.canonical(module.operand(id, 1 + i))).value_or(0);
      if (!axis || axis == i) *size *= count <= UINT16_MAX ? count : 0;
    }
  }
  // A constant that is decorated as the size overrides the mode.
  if (module.workgroup_size) {
    eval::Value value;
    if (!ReadConstant(module, module.canonical(module.workgroup_size), value)) return std::nullopt;
    size = 1;
    for (int i = 0; i < 3; ++i) {
      if (!axis || axis == i) *size *= value.lanes[i] <= UINT16_MAX ? value.lanes[i] : 0;
    }
  }
  return entry_points == 1 && size != 0U && !module.Has(Capability::Linkage) ? size : std::nullopt;
}

}  // namespace

IntRange IntRange::Any(int width) {
  const uint64_t all = LowBits(width);
  const auto high = static_cast<int64_t>(all / 2);
  return {all, 0, 0, all, -high - 1, high};
}

IntRange IntRange::Exactly(uint64_t bits, int width) {
  return {bits, bits, bits, bits, Signed(bits, width), Signed(bits, width)};
}

IntRange Ranges::FindInt(Value value, int lane) const {
  const int width = value.shape().width;
  Lane source{value, value.shape().lanes() > 1 ? lane : 0};
  if (!value.type().is(eval::Kind::kInt) || !Trace(source)) return IntRange::Any(width);
  if (source.value.constant()) return IntRange::Exactly(ScalarBits(module_, source.value), width);
  // A relaxed result may have lost its high bits, and then be extended by its sign.
  if (source.value.attributes().has(ir::Attributes::kRelaxed | ir::Attributes::kSaturated))
    return IntRange::Any(width);
  if (remembered_.empty()) remembered_.resize(kRemembered);
  const Id id = source.value;
  Remembered& entry = remembered_[(id.index + 37 * source.index) % kRemembered];
  const int fuel = fuel_;
  if (entry.value == id && entry.epoch == epoch_ && entry.lane == source.index &&
      entry.fuel >= fuel)
    return entry.range;
  const uint32_t floats = floats_seen_;
  IntRange range = Tightened(ComputeInt(source.value, source.index), width);
  if (latest_.Get(id) != 0) Narrow(source.value, range);
  // The newest node may yet be taken back. How far a strict value folds must not depend on what
  // else has been asked.
  if (id.index + 1 != module_.size() && floats == floats_seen_ && !module_.has_strict)
    entry = {id, epoch_, source.index, fuel_ > 0 ? kFuel : fuel, range};
  return range;
}

IntRange Ranges::ComputeInt(Value value, int lane) const {
  const int width = value.shape().width;
  const auto of = [&](uint32_t i) { return FindInt(value[i], lane); };
  // Fuel is spent in the order of the operands, whatever the compiler's order of arguments.
  const auto both = [&](uint32_t i) { return std::array{of(i), of(i + 1)}; };
  IntRange r = IntRange::Any(width);
  switch (const Op op = value.op()) {
    case OpIAdd:
    case OpISub:
    case OpIMul: {
      const auto [x, y] = both(0);
      Arithmetic(op, x, y, r);
      break;
    }
    case OpSNegate:
      Arithmetic(OpISub, IntRange::Exactly(0, width), of(0), r);
      break;
    case OpUDiv:
    case OpSDiv:
    case OpUMod:
    case OpSRem:
    case OpSMod: {
      const auto [x, y] = both(0);
      Division(op, x, y, r);
      break;
    }
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpShiftRightArithmetic: {
      const auto [x, y] = both(0);
      Shift(op, x, y, width, r);
      break;
    }
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpBitwiseXor: {
      const auto [x, y] = both(0);
      Bitwise(op, x, y, r);
      break;
    }
    case OpNot:
      Bitwise(OpBitwiseXor, of(0), IntRange::Exactly(r.max, width), r);
      break;
    case GlslUMin:
    case GlslUMax:
    case GlslSMin:
    case GlslSMax: {
      const auto [x, y] = both(0);
      return Extreme(op, x, y);
    }
    case GlslUClamp:
    case GlslSClamp: {
      const auto [lower, upper] = both(1);
      const bool is_signed = op == GlslSClamp;
      return Extreme(is_signed ? GlslSMin : GlslUMin,
                     Extreme(is_signed ? GlslSMax : GlslUMax, of(0), lower), upper);
    }
    case GlslSAbs:
      if (const IntRange x = of(0); x.low > r.low)
        SetSigned(r, std::max({x.low, -x.high, int64_t{0}}), std::max(-x.low, x.high));
      break;
    case GlslSSign:
      SetSigned(r, -1, 1);
      break;
    case OpBitCount:
      r.max = std::min<uint64_t>(r.max, value[0].shape().width);
      break;
    case OpBitFieldUExtract:
      r.max = LowBits(static_cast<int>(std::min<uint64_t>(of(2).max, width)));
      break;
    case OpSelect: {
      const auto [x, y] = both(1);
      return Join(x, y);
    }
    case OpPhi:
      if (const uint32_t counter = counter_of_.Get(value)) return counters_[counter];
      // Only a phi that joins branches has a literal. A loop's may bring an earlier value.
      if (value.literal_count() == 0 || std::cmp_greater(value.size(), fuel_)) break;
      r = of(0);
      for (uint32_t i = 1; i < value.size(); ++i) r = Join(r, of(i));
      break;
    case OpUConvert:
    case OpSConvert:
    case OpBitcast: {
      if (!value[0].type().is(eval::Kind::kInt) || value[0].shape().rows != value.shape().rows)
        break;
      const IntRange x = of(0);
      const bool extends = width > value[0].shape().width;
      if (op != OpUConvert || !extends) SetSigned(r, x.low, x.high);
      if (op == OpSConvert && extends) break;
      std::tie(r.maybe_one, r.one) = std::pair(x.maybe_one & r.max, x.one & r.max);
      if (x.max <= r.max) std::tie(r.min, r.max) = std::pair(x.min, x.max);
      break;
    }
    case OpConvertFToS:
    case OpConvertFToU:
      ++floats_seen_;
      if (const FloatRange x = FindFloat(value[0], lane);
          !x.may_be_nan && !x.rounded && x.low >= (op == OpConvertFToS ? INT32_MIN : 0) &&
          x.high <= INT32_MAX) {
        SetSigned(r, static_cast<int64_t>(std::floor(x.low)),
                  static_cast<int64_t>(std::ceil(x.high)));
      }
      break;
    case OpLoad:
      return OfBuiltIn(value, lane);
    default:
      break;
  }
  return r;
}

IntRange Ranges::OfBuiltIn(Value load, int lane) const {
  IntRange r = IntRange::Any(load.shape().width);
  const Value pointer = load[0];
  if (pointer.type().storage != StorageClass::Input) return r;
  const bool chain = ir::IsAccessChain(pointer.op());
  const uint64_t axis = chain ? IndexValue(module_, pointer[1]).value_or(3) : lane;
  std::optional<uint64_t> count;
  switch (static_cast<BuiltIn>(
      FindDecoration(module_, chain ? pointer[0] : pointer, Decoration::BuiltIn).value_or(0))) {
    case BuiltIn::LocalInvocationId:
      if (axis < 3) count = WorkgroupSize(module_, static_cast<int>(axis));
      break;
    case BuiltIn::LocalInvocationIndex:
      count = WorkgroupSize(module_, std::nullopt);
      break;
    case BuiltIn::SubgroupLocalInvocationId:
      if (!module_.is_kernel) count = kMaxSubgroupSize;
      break;
    default:
      break;
  }
  if (count) r.max = std::min(r.max, *count - 1);
  return r;
}

void Ranges::Narrow(Value value, IntRange& range) const {
  const int width = value.shape().width;
  const IntRange any = IntRange::Any(width);
  for (uint32_t i = latest_.Get(value); i != 0 && fuel_-- > 0; i = assumed_[i].earlier) {
    const Relation& relation = assumed_[i].relation;
    const bool left = relation.left == value.id();
    const IntRange other = FindInt({module_, left ? relation.right : relation.left}, 0);
    const int gap = relation.kind == Kind::kLess ? 1 : 0;
    if (relation.kind == Kind::kUnequal) {
      if (!other.complete() || range.complete()) continue;
      range.min += range.min == other.min ? 1 : 0;
      range.max -= range.max == other.max ? 1 : 0;
    } else if (relation.kind == Kind::kEqual) {
      range = {range.maybe_one & other.maybe_one, range.one | other.one,
               std::max(range.min, other.min),    std::min(range.max, other.max),
               std::max(range.low, other.low),    std::min(range.high, other.high)};
    } else if (relation.domain == Relation::Domain::kSigned) {
      if (left && other.high > any.low) range.high = std::min(range.high, other.high - gap);
      if (!left && other.low < any.high) range.low = std::max(range.low, other.low + gap);
    } else {
      if (left && other.max > 0) range.max = std::min(range.max, other.max - gap);
      if (!left && other.min < any.max) range.min = std::max(range.min, other.min + gap);
    }
    range = Tightened(range, width);
  }
}

bool Ranges::BoundCounter(Id phi, int64_t step, const Relation& test) {
  const int width = module_.type_of(phi).shape.width;
  const bool rises = step > 0;
  if (width > 32 || (test.kind != Kind::kLess && test.kind != Kind::kAtMost) ||
      (rises ? test.left : test.right) != phi) {
    return false;
  }
  const IntRange first = Int(module_.operand(phi, 0), 0);
  const IntRange bound = Int(rises ? test.right : test.left, 0);
  // How far past the bound its last step can take it.
  const int64_t beyond = step - (test.kind == Kind::kAtMost ? 0 : rises ? 1 : -1);
  IntRange r = IntRange::Any(width);
  if (test.domain == Relation::Domain::kSigned) {
    SetSigned(r, rises ? first.low : std::min(first.low, bound.low + beyond),
              rises ? std::max(first.high, bound.high + beyond) : first.high);
  } else if (const int64_t last = static_cast<int64_t>(rises ? bound.max : bound.min) + beyond;
             last >= 0 && std::cmp_less_equal(last, r.max)) {
    r.min = rises ? first.min : std::min<uint64_t>(first.min, last);
    r.max = rises ? std::max<uint64_t>(first.max, last) : first.max;
  }
  r.maybe_one &= ~LowBits(std::min(LowZeros(first), std::countr_zero(static_cast<uint64_t>(step))));
  r = Tightened(r, width);
  const IntRange any = IntRange::Any(width);
  if (r.min == any.min && r.max == any.max && r.low == any.low && r.high == any.high) return false;
  counter_of_[phi] = static_cast<uint32_t>(counters_.size());
  counters_.push_back(r);
  Invalidate();
  return true;
}

}  // namespace spvfold::analysis
