// The summary as one HTML file.
#pragma once

#include "summary/summary.h"

namespace spvfold::summary {

// Past this size, the page leaves out the details of the least interesting shaders.
inline constexpr size_t kPageBytes = 9'000'000;

// `summary` is what Summarize made of the records.
std::string FormatPage(bake::Json summary, std::span<const Record> records,
                       size_t most_bytes = kPageBytes);

}  // namespace spvfold::summary
