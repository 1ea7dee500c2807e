#include "eval/evaluate.h"

#include <cmath>
#include <vector>

#include "eval/operation.h"

namespace spvfold::eval {
namespace {

struct Index {
  Index() {
    for (const auto topic : {IntegerOperations(), BitOperations(), LogicalOperations(),
                             FloatOperations(), ElementaryOperations(), ConversionOperations(),
                             PackingOperations(), MatrixOperations(), GeometryOperations()}) {
      for (const Operation& operation : topic) {
        all.push_back(&operation);
        ordinals[static_cast<uint32_t>(operation.op)] = static_cast<uint16_t>(all.size());
      }
    }
  }

  std::vector<const Operation*> all;
  // Counting from 1. By opcode and not by slot, since an old grammar has no slot for OpFmaKHR.
  std::array<uint16_t, kOpCount> ordinals{};
};

const Index& GetIndex() {
  static const Index index;
  return index;
}

}  // namespace

std::span<const Operation* const> Operations() { return GetIndex().all; }

const Operation* FindOperation(Op op) {
  const Index& index = GetIndex();
  const auto number = static_cast<uint32_t>(op);
  const uint16_t ordinal = number < kOpCount ? index.ordinals[number] : 0;
  return ordinal != 0 ? index.all[ordinal - 1] : nullptr;
}

bool IsAssumedAway(const Context& context, double result, Operands operands, int lane) {
  const bool nan = std::isnan(result);
  if (!(nan ? context.assume_not_nan : context.assume_not_inf)) return false;
  for (const Value& operand : operands) {
    if (!IsAnyFloat(operand.shape)) continue;
    const int count = operand.shape.lanes();
    for (int i = 0; i < count; ++i) {
      if (lane != kEveryLane && lane != i && count > 1) continue;
      const double x = Decode(operand.lanes[i], FormatOf(operand.shape));
      if (nan ? std::isnan(x) : !std::isfinite(x)) return false;
    }
  }
  return true;
}

}  // namespace spvfold::eval
