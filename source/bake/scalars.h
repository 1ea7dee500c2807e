// Between the scalars that people write and the bits of a type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bake/json.h"
#include "ir/module.h"

namespace spvfold::bake {

// None unless the type can hold the value. A float is rounded to nearest, ties to even.
std::optional<uint64_t> ScalarFromJson(const Json& value, const ir::Type& type);

// The shortest JSON that gives these bits back.
std::string ScalarToJson(uint64_t bits, const ir::Type& type);

// What ScalarFromJson takes, as in "an integer from 0 to 255".
std::string ExpectedScalar(const ir::Type& type);

// Of a scalar, vector or matrix, as in GLSL.
std::string NumericTypeName(const ir::Type& type);

}  // namespace spvfold::bake
