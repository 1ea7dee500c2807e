// Interned constants. A scalar, vector or matrix has one form, with every lane spelled out, so
// equal constants are the same node. Each maker gives none where the module may not hold the value,
// as for a storage-only type.
#pragma once

#include <optional>
#include <span>

#include "eval/value.h"
#include "ir/module.h"

namespace spvfold::ir {

// A scalar, vector or matrix with these bits in every lane.
Id SplatConstant(Module& module, Id type, uint64_t bits);
Id MakeConstant(Module& module, Id type, const eval::Value& value);
// A float scalar or vector, from the first of these numbers.
Id FloatConstant(Module& module, Id type, std::span<const double> lanes);
Id NullConstant(Module& module, Id type);
Id IndexConstant(Module& module, uint32_t index);
Id Undef(Module& module, Id type);

// Parts are constants, or undefined, which becomes zero.
Id CompositeConstant(Module& module, Id type, std::span<const Id> parts);

// One part of a constant composite, or of an undefined one.
Id ConstantPart(Module& module, Id composite, uint32_t index);

// Brings a plain constant of the input to the interned form; its operands must be declared.
// Gives the node that stands for it.
Id DeclareConstant(Module& module, Id id);

// Zero-extended. Only for a constant scalar.
inline uint64_t ScalarBits(const Module& module, Id id) {
  const Op op = module[id].op;
  if (op != Op::OpConstant) return op == Op::OpConstantTrue ? 1 : 0;
  const uint64_t bits = module.literal(id, 0) | uint64_t{module.literal(id, 1)} << 32;
  return bits & eval::LowBits(module.type_of(id).shape.width);
}

// The bits that every lane of a constant scalar, vector or matrix has.
inline std::optional<uint64_t> SplatBits(const Module& module, Id id) {
  if (!module[id].has(Node::kConstant) || !module.type_of(id).numeric) return std::nullopt;
  while (module[id].id_count != 0) {
    const std::span<const uint32_t> parts = module.operand_words(id);
    for (const uint32_t part : parts) {
      if (part != parts[0]) return std::nullopt;
    }
    id = {parts[0]};
  }
  return ScalarBits(module, id);
}

// A constant integer as an index. A negative one comes out too large for any composite.
inline std::optional<uint64_t> IndexValue(const Module& module, Id id) {
  if (!module[id].has(Node::kConstant) || module[id].op != Op::OpConstant) return std::nullopt;
  const Type& type = module.type_of(id);
  if (!type.is(eval::Kind::kInt)) return std::nullopt;
  return eval::SignExtend(ScalarBits(module, id), type.shape.width);
}

// False unless it is a constant scalar, vector or matrix.
bool ReadConstant(const Module& module, Id id, eval::Value& value);

}  // namespace spvfold::ir
