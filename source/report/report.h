// The report, as docs/report.md describes it, and the list of rules.
#pragma once

#include <string>
#include <vector>

#include "report/measure.h"
#include "report/remarks.h"
#include "rules/settings.h"
#include "spvfold/spvfold.h"

namespace spvfold::report {

struct Report {
  std::string name;
  Measure before;
  Measure after;
  std::vector<rules::Event> log;
  std::vector<Remark> remarks;
};

// Ends in a newline. As JSON it is one line.
std::string FormatReport(const Report& report, ReportFormat format);

// One rule a line, name first, so that grep and cut work on it.
std::string FormatRules(ReportFormat format);

}  // namespace spvfold::report
