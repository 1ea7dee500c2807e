#pragma once

#include <cstdint>
#include <span>

#include "support/status.h"

namespace spvfold::cli {

// Tells a module that was cut short or had garbage appended, without validating it. The stock
// passes crash on such modules, and the validator does not name the cause. The header is there.
Status CheckFraming(std::span<const uint32_t> words);

}  // namespace spvfold::cli
