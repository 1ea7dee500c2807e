// What would save more, found by trying it.
#pragma once

#include <vector>

#include "driver/input.h"

namespace spvfold::driver {

struct Advice {
  enum class Kind : uint8_t { kBake, kFreeze, kUnroll };

  Kind kind = Kind::kBake;
  std::vector<NamedValue> values;  // Those that were tried.
  report::SourceLine loop;
  uint64_t turns = 0;
  // Of the estimate. A share, since baking may also show how long a loop runs.
  double share = 0;
};

// `report` is that of folding `input` to `result` with the options.
std::vector<Advice> FindAdvice(const Input& input, const Input& result, const Options& options,
                               const report::Report& report);

// The report of a folding that gives only its figures. It is empty if that fails.
report::Report FoldForFigures(const Input& input, Options options);

}  // namespace spvfold::driver
