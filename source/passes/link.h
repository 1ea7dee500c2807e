// What two neighbouring stages of a pipeline can make of each other. See docs/linking.md.
#pragma once

#include <map>
#include <vector>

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

// A lane that the consumer reads, and that always holds the same lane of one value of the producer.
struct SteadyLane {
  uint32_t key = 0;
  ir::Id type;  // In the consumer.
  ir::Id value;
  int lane = 0;
};
std::vector<SteadyLane> FindSteadyLanes(const Neighbour& producer, const Neighbour& consumer);
// For some of their keys, takes the operands of an access chain that is to be read instead.
void ReadInstead(const Neighbour& consumer, const std::map<uint32_t, std::vector<ir::Id>>& chains);

// Marks each output with what the next stage has it feed. See analysis/feeds.h.
void TakeFeeds(const Neighbour& producer, const Neighbour& consumer);

}  // namespace spvfold::passes
