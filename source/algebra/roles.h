// Which instructions the algebra understands. The module may be invalid, so types are checked here.
#pragma once

#include "algebra/graph.h"
#include "ir/traits.h"

namespace spvfold::algebra {

// An instruction with one of these stays exactly as it is.
inline constexpr unsigned kUntouchable =
    ir::Attributes::kFeedsInvariant | ir::Attributes::kNonUniform | ir::Attributes::kHasRounding |
    ir::Attributes::kSaturated | ir::Attributes::kSaturatedFloat8 | ir::Attributes::kPinned;

// A scalar, vector or matrix of at most four rows that arithmetic may be done on.
inline bool IsTracked(const ir::Type& type) {
  return type.numeric && !type.storage_only && type.shape.rows <= kMaxRows &&
         type.shape.columns <= kMaxRows && type.shape.kind <= eval::Kind::kFloat &&
         (type.shape.rows > 1 || type.kind == ir::Type::Kind::kScalar);
}

// Whether the opcode is one that can have the role kArithmetic.
bool IsArithmetic(Op op);

// Whether an instruction of that role also works lane by lane.
bool IsLanewiseArithmetic(Op op);

Role RoleOf(ir::Value instruction);

// A quick test that most instructions fail: integer scalars matter only where they are moved.
inline bool MayHaveRole(const ir::Module& module, ir::Id id) {
  const ir::Type& type = module.type_of(id);
  return type.numeric && (type.shape.kind == eval::Kind::kFloat || type.shape.rows > 1 ||
                          ir::HasTrait(module[id].op, ir::kMove));
}

}  // namespace spvfold::algebra
