// Identities of transposes. Each keeps every bit: the same products are added in the same order.

#include "rules/builder.h"

namespace spvfold::rules {
namespace {

using enum Op;
using ir::Id;
using ir::Value;

bool IsTranspose(Value value) {
  return value.is(OpTranspose) && !value.attributes().has(ir::Attributes::kFeedsInvariant);
}

Id TransposeTwice(Builder&, Value inst) { return IsTranspose(inst[0]) ? inst[0][0] : Id{}; }

Id TransposedProduct(Builder& b, Value inst) {
  if (inst.is(OpMatrixTimesVector)) {
    return IsTranspose(inst[0]) ? b.Make(OpVectorTimesMatrix, inst.type_id(), {inst[1], inst[0][0]})
                                : Id{};
  }
  return IsTranspose(inst[1]) ? b.Make(OpMatrixTimesVector, inst.type_id(), {inst[1][0], inst[0]})
                              : Id{};
}

constexpr Rule kRules[] = {
    {"algebra-transpose-twice", "transpose(transpose(M)) is M.", {OpTranspose}, TransposeTwice},
    {"algebra-transposed-product",
     "transpose(M) * v is v * M, and v * transpose(M) is M * v.",
     {OpMatrixTimesVector, OpVectorTimesMatrix},
     TransposedProduct},
};

}  // namespace

std::span<const Rule> MatrixRules() { return kRules; }

}  // namespace spvfold::rules
