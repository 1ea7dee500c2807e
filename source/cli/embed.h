// --embed: a set of results as one C header. docs/variants.md describes it.
#pragma once

#include "bake/json.h"
#include "cli/output_set.h"

namespace spvfold::cli {

Status FormatTable(const Command& command, std::span<const OutputSet::Entry> entries,
                   std::string& text);

}  // namespace spvfold::cli
