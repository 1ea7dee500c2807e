// The figures that a report compares.
#pragma once

#include "report/report.h"

namespace spvfold::driver {

// Takes words whose framing has been checked. Unknown opcodes leave only the estimate at 0.
report::Measure MeasureModule(std::span<const uint32_t> words);

// Measures both modules, and gives the result its report. It keeps an estimate that is there.
void FinishReport(report::Report& report, std::span<const uint32_t> input, ReportFormat format,
                  Result& result);

}  // namespace spvfold::driver
