// What the baking tests share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "spvfold/spvfold.h"
#include "support/spirv.h"

namespace spvfold::test {

// A compute shader with `float d[]` at binding 0, and `i` for the invocation's index.
Words Compute(std::string_view declarations, std::string_view body);

// The values are the members of a JSON object, without its braces.
Options WithValues(std::string_view members);

// Expects success and a valid module.
Words Bake(const Words& module, const Options& options);
inline Words Bake(const Words& module, std::string_view members) {
  return Bake(module, WithValues(members));
}

// The messages of a result that is expected to be a failure.
std::string Refusal(const Result& result);

Words FloatWords(const std::vector<float>& floats);
std::vector<float> Floats(const Words& words);

}  // namespace spvfold::test
