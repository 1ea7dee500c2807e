// The flags whose order does not matter.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace spvfold::cli {

struct Leftovers {
  std::vector<std::string> arguments;   // Files, passes and mistakes, in order.
  std::vector<std::string> flag_names;  // What would have been understood.
};

Status ParseFlags(const std::vector<std::string>& arguments, Command& command, Leftovers& rest);

}  // namespace spvfold::cli
