#pragma once

#include <vector>

#include "ir/node.h"
#include "rules/rule.h"

namespace spvfold::rules {

// Something that happened to an instruction, for the report.
struct Event {
  enum class Kind : uint8_t {
    kFired,
    kForbidden,   // The rule matched, but the instruction lacks a permission that it needs.
    kSensitive,   // The module permits it, but not what the value feeds.
    kKeptWhole,   // The algebra would have taken a difference or an offset apart.
    kUndefined,   // The operands are constant, but the result is undefined.
    kUncertain,   // The operands are constant, but the rounding of the result could not be told.
    kOverBudget,  // A loop was not run, or a call not inlined.
  };

  Kind kind;
  RuleId rule;
  ir::Id node;
  uint32_t turns = 0;  // Of a loop: how many were run.
};

struct Settings {
  bool exact = false;  // Only rewrites that keep every bit.
  bool quick = false;  // Effort::kQuick.
  const Table* table = &Table::Get();
  std::vector<bool> disabled;  // By RuleId. It may be empty if all are on and all are ours.

  bool removes_resources = false;
  bool checks = false;  // ir::Check follows every pass, and a fault is an error.
  std::vector<Event>* log = nullptr;
};

}  // namespace spvfold::rules
