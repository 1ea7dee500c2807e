// The text that a module carries or stands for. Each takes words whose framing has been checked.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "bake/json.h"

namespace spvfold::summary {

// As in "fragment", or "vertex, fragment". Empty without an entry point.
std::string StageOf(std::span<const uint32_t> words);

// By the name of the file.
std::map<std::string, std::string> EmbeddedSources(std::span<const uint32_t> words);

// `{"text": ..., "costs": [[line, cost], ...]}`: the functions as assembly, an instruction a line
// from 1. `costs` are pairs of the word at which one starts and its cost. Null if that fails.
bake::Json Listing(std::span<const uint32_t> words, const bake::Json& costs);

}  // namespace spvfold::summary
