#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.h"

namespace spvfold::cli {

// Reads a binary of either byte order, or assembly text, into words of the host's order, and
// validates them unless the command says not to.
Status LoadModule(const std::string& path, const Command& command, std::vector<uint32_t>& words);

}  // namespace spvfold::cli
