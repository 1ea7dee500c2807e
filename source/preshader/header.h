// A preshader as C99, which is also C++.
#pragma once

#include <string>
#include <string_view>

#include "preshader/program.h"

namespace spvfold::preshader {

// Only for a program that was just made: its divisions are guarded, and its loops end. `name` may
// be any text, and starts each identifier.
std::string PrintHeader(const Program& program, std::string_view name);

// For a file that holds several: what they all need, once, and then each one's NAME_run alone.
std::string_view PrintHelpers();
std::string PrintFunction(const Program& program, std::string_view name);

}  // namespace spvfold::preshader
