// --vary, --variants, --manifest, --link and --pipelines: results that belong together, so that all
// of them are written or none.
#pragma once

#include <vector>

#include "bake/variants.h"
#include "cli/command.h"
#include "cli/pipeline.h"
#include "driver/project.h"

namespace spvfold::cli {

// Makes an axis of each --vary. An error is bad usage.
Status ReadAxes(const Command& command, bake::VariantSet& variants);

// Adds the variants files.
Status LoadVariants(const Command& command, bake::VariantSet& variants);

// Prints its own messages, but for the error. Gives an outcome for each variant of each module.
Status FoldSet(const Command& command, const bake::VariantSet& variants, driver::Project& project,
               std::vector<Outcome>& outcomes);

}  // namespace spvfold::cli
