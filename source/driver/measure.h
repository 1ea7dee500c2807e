// The figures of a report.
#pragma once

#include "report/profile.h"
#include "report/report.h"

namespace spvfold::driver {

// Takes words whose framing has been checked, and what a folding of them found out.
report::Measure MeasureModule(std::span<const uint32_t> words, const report::Turns& turns = {});
report::Profile ProfileModule(std::span<const uint32_t> words, const report::Turns& turns = {});

// Measures both sides, and writes the report into the result. `read` is the input as it was read.
void FinishReport(report::Report& report, const ir::Module& read, ReportFormat format,
                  Result& result);

}  // namespace spvfold::driver
