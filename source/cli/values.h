// The values to bake: --set, --values, --freeze-spec-const and --list-constants.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bake/resolve.h"
#include "cli/command.h"

namespace spvfold::cli {

// Of NAME=VALUE. A part that is missing is empty.
NamedValue SplitAssignment(std::string_view assignment);

// Splits each NAME=VALUE of --set into the command's values. An error is bad usage.
Status ReadAssignments(Command& command);

// Says which step bakes. Values are baked before any stock pass, which might drop their names.
void PlanBaking(Command& command);

// Puts the entries of the values files ahead of those of --set.
Status LoadValues(Command& command);

// One message for each name that no module of a batch knows.
std::vector<std::string> NamesUnknownToBatch(const Command& command);

// The options that one step folds or bakes with.
Options StepOptions(const Command& command, const Step& step, const Job& job);

// The table of --list-constants.
Status ListConstants(const std::string& path, const Command& command, std::string& text);

}  // namespace spvfold::cli
