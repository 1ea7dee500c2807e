// The values that specialization constants take while two modules are compared.
#pragma once

#include <vector>

#include "verify/lower.h"
#include "verify/verify.h"

namespace spvfold::verify {

// The first keeps the defaults, apart from the fixed values. A default says nothing about the value
// that a pipeline will supply, so the others vary the rest.
std::vector<Specialization> ChooseSpecializations(const Module& first, const Module& second,
                                                  const Options& options);

// The constants that `specialization` sets, by name.
std::vector<NamedValue> NameSpecialization(const Module& module,
                                           const Specialization& specialization);

}  // namespace spvfold::verify
