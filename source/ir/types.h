// Describing the input's types, and making new ones.
#pragma once

#include <vector>

#include "ir/module.h"

namespace spvfold::ir {

// Describes a type of the input, whose operands must have been described and folded already.
void DeclareType(Module& module, Id id);

// The interned type with this content.
Id MakeType(Module& module, Op op, std::initializer_list<Id> ids,
            std::initializer_list<uint32_t> literals = {});
Id BoolType(Module& module);
Id IndexType(Module& module);                              // A 32-bit unsigned integer.
Id VectorType(Module& module, Id scalar, uint32_t count);  // The scalar itself for a count of 1.
Id MatrixType(Module& module, Id column, uint32_t count);  // The column itself for a count of 1.
Id PointerType(Module& module, StorageClass storage, Id pointee);

// The type of the lanes of a scalar, vector or matrix.
Id ScalarType(const Module& module, Id type);

// None where `type` has no such part. An array of unknown length has every part.
Id PartType(const Module& module, Id type, uint64_t index);

// The leaves of an array or struct that come before one of its parts.
uint32_t LeavesBefore(const Module& module, Id type, uint32_t index);

// The indices that lead to one of them. None for a type that is no array or struct.
std::vector<uint32_t> LeafPath(const Module& module, Id type, uint32_t leaf);

}  // namespace spvfold::ir
