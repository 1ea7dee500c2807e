// The report, as docs/report.md describes it, and the list of rules.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bake/json.h"
#include "preshader/selection.h"
#include "report/measure.h"
#include "report/remarks.h"
#include "report/stayed.h"
#include "report/turns.h"
#include "rules/settings.h"
#include "spvfold/spvfold.h"

namespace spvfold::report {

// The preshader that was made, or else the one that could be.
struct PreshaderReport {
  struct Value {
    SourceLine place;
    std::string variable;
    std::string instruction;
    uint32_t bytes = 0;
    double saving = 0;
  };

  bool made = false;
  preshader::Placement placement;
  uint32_t size = 0;
  uint64_t estimate = 0;  // Of the shader with it, as Measure::machine_instructions.
  std::vector<Value> values;
  std::vector<Stayed> stayed;  // Only for one that was made.
};

PreshaderReport DescribePreshader(const ir::Module& module, const preshader::Summary& summary,
                                  bool made);

// By the name of a rule: the first few at which it fired.
using RulePlaces = std::map<std::string_view, std::set<SourceLine>>;

struct Report {
  std::string name;
  Measure before;
  Measure after;
  Turns turns;
  std::vector<rules::Event> log;
  std::vector<Remark> remarks;
  PreshaderReport preshader;
  const rules::Table* table = &rules::Table::Get();  // Of the log.
  RulePlaces places;
};

RulePlaces LocateRules(const ir::Module& module, const Report& report);

bake::Json ToJson(const Report& report);

// Ends in a newline. As JSON it is one line.
std::string FormatReport(const Report& report, ReportFormat format);

// One rule a line, name first, so that grep and cut work on it.
std::string FormatRules(const std::vector<RuleInfo>& rules, ReportFormat format);

}  // namespace spvfold::report
