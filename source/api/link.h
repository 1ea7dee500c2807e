// Folding the stages of a pipeline together.
#pragma once

#include "api/input.h"

namespace spvfold::api {

struct NamedInput {
  const Input* input = nullptr;
  std::string name;  // For messages and the report. May be empty.
};

// Settles the preshader's binding before any step can drop a resource, whose binding the
// application may still use.
Status PlacePreshader(std::span<const NamedInput> inputs, PreshaderOptions& options);

LinkResult Link(std::span<const NamedInput> inputs, const Options& options);

}  // namespace spvfold::api
