#include "analysis/known_bits.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/constants.h"

namespace spvfold::analysis {
namespace {

using enum Op;
using eval::LowBits;
using ir::Value;

constexpr int kDepth = 4;

KnownBits AtMost(uint64_t max, int low_zeros = 0) {
  return {LowBits(static_cast<int>(std::bit_width(max))) & ~LowBits(low_zeros), 0, max};
}

KnownBits FromMasks(uint64_t maybe_one, uint64_t one) { return {maybe_one, one, maybe_one}; }

int LowZeros(const KnownBits& bits) { return std::countr_zero(bits.maybe_one); }

KnownBits Computed(Value value, int depth);

inline KnownBits Find(Value value, int depth) {
  if (const std::optional<uint64_t> bits = SplatBits(value.module(), value)) {
    return FromMasks(*bits, *bits);
  }
  // A relaxed result may have lost its high bits, and then be extended by its sign.
  const bool opaque = depth == 0 || value.is(OpLoad) || value.is(OpPhi) ||
                      value.attributes().has(ir::Attributes::kRelaxed | ir::Attributes::kSaturated |
                                             ir::Attributes::kSealed);
  return opaque ? FromMasks(LowBits(value.shape().width), 0) : Computed(value, depth - 1);
}

// An instruction whose second operand is the constant `c`.
KnownBits WithConstant(Value value, uint64_t c, int depth) {
  const int width = value.shape().width;
  const uint64_t all = LowBits(width);
  const bool is_shift = value.is(OpShiftLeftLogical) || value.is(OpShiftRightLogical);
  if (is_shift ? c >= static_cast<uint64_t>(width) : c == 0) return AtMost(all);
  const KnownBits x = Find(value[0], depth);
  switch (value.op()) {
    case OpShiftLeftLogical:
      return FromMasks(x.maybe_one << c & all, x.one << c & all);
    case OpShiftRightLogical:
      return {x.maybe_one >> c, x.one >> c, x.max >> c};
    case OpUDiv:
      return AtMost(x.max / c);
    case OpUMod:
      if (std::has_single_bit(c)) return FromMasks(x.maybe_one & (c - 1), x.one & (c - 1));
      return AtMost(std::min(x.max, c - 1));
    default:
      return AtMost(x.max <= all / c ? x.max * c : all, LowZeros(x) + std::countr_zero(c));
  }
}

KnownBits OfTwo(Op op, const KnownBits& x, const KnownBits& y, uint64_t all) {
  switch (op) {
    case OpBitwiseAnd:
      return {x.maybe_one & y.maybe_one, x.one & y.one,
              std::min({x.max, y.max, x.maybe_one & y.maybe_one})};
    case OpBitwiseOr:
      return FromMasks(x.maybe_one | y.maybe_one, x.one | y.one);
    case OpBitwiseXor:
      return FromMasks((x.maybe_one | y.maybe_one) & ~(x.one & y.one),
                       (x.one & ~y.maybe_one) | (y.one & ~x.maybe_one));
    case OpIAdd:
      return AtMost(x.max <= all - y.max ? x.max + y.max : all, std::min(LowZeros(x), LowZeros(y)));
    case GlslUMin:
      return AtMost(std::min(x.max, y.max));
    default:
      return {x.maybe_one | y.maybe_one, x.one & y.one, std::max(x.max, y.max)};
  }
}

[[gnu::noinline]] KnownBits Computed(Value value, int depth) {
  const eval::Shape shape = value.shape();
  const uint64_t all = LowBits(shape.width);
  switch (value.op()) {
    case OpBitwiseAnd:
    case OpBitwiseOr:
    case OpBitwiseXor:
    case OpIAdd:
    case GlslUMin:
      return OfTwo(value.op(), Find(value[0], depth), Find(value[1], depth), all);
    case OpBitFieldUExtract: {
      const uint64_t count = SplatBits(value.module(), value[2]).value_or(shape.width);
      return AtMost(LowBits(static_cast<int>(std::min<uint64_t>(count, shape.width))));
    }
    case OpSelect:
      return OfTwo(OpSelect, Find(value[1], depth), Find(value[2], depth), all);
    case OpShiftLeftLogical:
    case OpShiftRightLogical:
    case OpUDiv:
    case OpUMod:
    case OpIMul: {
      const std::optional<uint64_t> c = SplatBits(value.module(), value[1]);
      return c ? WithConstant(value, *c, depth) : AtMost(all);
    }
    case OpUConvert:
    case OpBitcast: {
      const bool same_lanes =
          value[0].type().is(eval::Kind::kInt) && value[0].shape().rows == shape.rows;
      if (!same_lanes) return AtMost(all);
      const KnownBits x = Find(value[0], depth);
      return {x.maybe_one & all, x.one & all, std::min(x.max, all)};
    }
    default:
      return AtMost(all);
  }
}

}  // namespace

KnownBits FindKnownBits(Value value) { return Find(value, kDepth); }

}  // namespace spvfold::analysis
