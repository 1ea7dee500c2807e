#include "eval/lanewise.h"

namespace spvfold::eval::lanewise {
namespace {

// The first use of a type in an operation settles its width.
bool Agrees(uint8_t& settled, uint8_t width) {
  if (settled == 0) settled = width;
  return settled == width;
}

struct Widths {
  uint8_t integer = 0;
  uint8_t floating = 0;
};

bool Plays(Role role, Shape shape, Widths& widths) {
  switch (role) {
    case Role::kBool:
      return IsBool(shape);
    case Role::kInt:
      return IsInt(shape) && Agrees(widths.integer, shape.width);
    case Role::kAnyInt:
    case Role::kScalarInt:
      return IsInt(shape);
    case Role::kExponent:
      return IsInt(shape) && shape.width >= 16;
    case Role::kFloat:
      return IsFloat(shape) && Agrees(widths.floating, shape.width);
    case Role::kAnyFloat:
      return IsAnyFloat(shape);
  }
  return false;
}

}  // namespace

bool Fits(std::span<const Role> roles, size_t result_count, Operands operands, Results results) {
  if (results.size() != result_count || result_count + operands.size() != roles.size()) {
    return false;
  }
  if (!IsVector(results[0].shape)) return false;
  Widths widths;
  for (size_t i = 0; i < roles.size(); ++i) {
    const Shape shape = i < result_count ? results[i].shape : operands[i - result_count].shape;
    const int rows = roles[i] == Role::kScalarInt ? 1 : results[0].shape.rows;
    if (shape.rows != rows || shape.columns != 1 || !Plays(roles[i], shape, widths)) return false;
  }
  return true;
}

Outcome Writer::Write(double x) const {
  if (!std::isfinite(x) && IsAssumedAway(context, x, operands, lane)) return Outcome::kUndefined;
  return Store(Float(context, result->shape).Encode(x));
}

Outcome Writer::Write(FloatBits x) const {
  const bool flush = context.modes[WidthIndex(x.format.width)].flush_denormals &&
                     (x.bits & x.format.exponent_mask()) == 0;
  return Store(flush ? x.bits & x.format.sign_bit() : x.bits);
}

Outcome Writer::Write(AnyFloat x) const { return Store(Encode(x.value, FormatOf(result->shape))); }

}  // namespace spvfold::eval::lanewise
