// Everything between reading a module and writing it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/module.h"
#include "rules/settings.h"

namespace spvfold::passes {

struct Folded {
  std::vector<uint32_t> words;
  bool rules_fired = false;
};

// Takes a module as it was read. None if its regions could not be written as valid blocks again;
// read as blocks, it will not fail so.
std::optional<Folded> Fold(ir::Module& module, const rules::Settings& settings);

}  // namespace spvfold::passes
