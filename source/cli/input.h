#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.h"

namespace spvfold::cli {

// Reads a binary of either byte order, or assembly text, into words of the host's order, and
// validates them unless the command says not to.
Status LoadModule(const std::string& path, const Command& command, std::vector<uint32_t>& words);

// The two halves of that.
Status ReadModule(const std::string& path, const Command& command, std::vector<uint32_t>& words);
Status ValidateInput(std::span<const uint32_t> words, const Command& command);

}  // namespace spvfold::cli
