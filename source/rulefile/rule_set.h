// The rules of some files, checked, and the table that has them before ours.
#pragma once

#include "rules/file_rule.h"
#include "rules/rule.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold {

struct RuleSet::State {
  explicit State(Status failure) : status(std::move(failure)) {}
  // Takes UTF-8. `earlier` may be null.
  State(std::string_view text, std::string_view file_name, const State* earlier);

  Status status;
  std::vector<std::shared_ptr<const rules::FileRule>> rules;
  std::optional<rules::Table> table;  // Unless it failed, or there are no rules.
};

struct RuleSetAccess {
  static const RuleSet::State* StateOf(const RuleSet& set) { return set.state_.get(); }
  static const rules::Table& TableOf(const RuleSet& set) {
    return set.state_ && set.state_->table ? *set.state_->table : rules::Table::Get();
  }
};

}  // namespace spvfold
