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
        by_slot[grammar::Slot(operation.op)] = &operation;
      }
    }
    by_slot[0] = nullptr;  // The slot of every opcode that the grammar lacks.
  }

  std::vector<const Operation*> all;
  std::array<const Operation*, grammar::kMaxOpSlots> by_slot{};
};

const Index& GetIndex() {
  static const Index index;
  return index;
}

}  // namespace

std::span<const Operation* const> Operations() { return GetIndex().all; }

const Operation* FindOperation(Op op) { return GetIndex().by_slot[grammar::Slot(op)]; }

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
