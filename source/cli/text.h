// Text as editors and shells save it.
#pragma once

#include <string>

#include "support/status.h"

namespace spvfold::cli {

// Turns UTF-8, or UTF-16 with a byte-order mark, into UTF-8 with no mark and "\n" line ends.
Status DecodeText(std::string& bytes);

}  // namespace spvfold::cli
