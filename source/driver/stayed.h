// Why uniform work did not move to a preshader, found by trying other settings.
#pragma once

#include <span>

#include "driver/program.h"
#include "report/report.h"

namespace spvfold::driver {

// `split` is what FoldWithPreshader made of `shaped`. The reports are in the caller's order.
void ExplainStayed(const Program& shaped, Program& split, const Options& options,
                   std::span<report::Report> reports);

}  // namespace spvfold::driver
