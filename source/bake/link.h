// Folds the stages of a pipeline with each other, until nothing changes.
#pragma once

#include <string>
#include <vector>

#include "rules/settings.h"
#include "support/status.h"

namespace spvfold::bake {

struct LinkStage {
  std::string name;  // For messages. If it is empty, the stage's kind serves.
  std::vector<uint32_t> words;
  std::vector<rules::Event> fired;  // Their nodes mean nothing any more.
};

// Takes modules that have been folded, in any order.
Status Link(std::span<LinkStage> stages, const rules::Settings& settings,
            std::vector<std::string>& warnings);

}  // namespace spvfold::bake
