#pragma once

#include <cstdint>
#include <vector>

namespace spvfold::test {

// Changes a few instructions and keeps their framing, so that most results get past the reader.
// Random bytes hardly ever do.
void MutateModule(std::vector<uint32_t>& words, uint32_t seed);

}  // namespace spvfold::test
