// Finds the rule or the stock pass behind a result that --verify refuses.
#pragma once

#include "cli/steps.h"

namespace spvfold::cli {

// Folds and compares again, with fewer and fewer of them. Gives a sentence.
std::string FindCause(const Command& command, std::span<const Job> jobs, const Unit& input);

}  // namespace spvfold::cli
