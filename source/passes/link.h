// What two neighbouring stages of a pipeline can make of each other. See docs/linking.md.
#pragma once

#include "passes/pipeline.h"
#include "support/status.h"

namespace spvfold::passes {

// A module with one entry point, which has been optimized.
struct Stage {
  Pipeline& pipeline;
  ExecutionModel model{};
  bool changed = false;  // Then it should be written, and folded again.
};

struct Linked {
  Status status;           // Names the location at which the stages do not fit.
  bool understood = true;  // If not, both are left as they are.
};

Linked Link(Stage& producer, Stage& consumer);

}  // namespace spvfold::passes
