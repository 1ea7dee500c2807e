// What two neighbouring stages of a pipeline can make of each other. See docs/linking.md.
#pragma once

#include "rules/builder.h"
#include "support/status.h"

namespace spvfold::passes {

// A module with one entry point, which has been optimized.
struct Neighbour {
  rules::Builder& builder;
  ExecutionModel model{};
};

struct Linked {
  Status status;           // Names the location at which the stages do not fit.
  bool understood = true;  // If not, both are left as they are.
};

Linked Link(const Neighbour& producer, const Neighbour& consumer);

// Marks each output with what the next stage has it feed. See analysis/feeds.h.
void TakeFeeds(const Neighbour& producer, const Neighbour& consumer);

}  // namespace spvfold::passes
