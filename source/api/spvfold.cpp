// The public C++ API.
#include "spvfold/spvfold.h"

#include <string>

#include "api/prepared.h"
#include "bake/variants.h"
#include "driver/input.h"
#include "rulefile/rule_set.h"
#include "rules/rule.h"

namespace spvfold {
namespace {

using Words = std::span<const uint32_t>;

}  // namespace

Result Fold(Words words, const Options& options) noexcept {
  return api::Guarded([&] { return driver::FoldWords(words, options); });
}

// There is no state if memory ran out, or after a move.
PreparedModule::PreparedModule(Words words) noexcept {
  api::Guarded([&] {
    const auto state = std::make_shared<State>(words);
    state->Prepare();
    state_ = state;
    return Result{};
  });
}

std::string_view PreparedModule::error() const noexcept {
  return state_ ? std::string_view(state_->status().message()) : api::kOutOfMemory;
}

std::span<const ConstantInfo> PreparedModule::constants() const noexcept {
  return state_ ? state_->constants() : std::span<const ConstantInfo>();
}

Result PreparedModule::Fold(const Options& options,
                            const Specialization& specialization) const noexcept {
  return api::Guarded([&] {
    return state_ ? state_->Fold(options, specialization) : driver::Failure(api::kOutOfMemory);
  });
}

LinkResult Link(std::span<const PreparedModule> stages, const Options& options) noexcept {
  LinkResult linked;
  Result run = api::Guarded([&] {
    std::vector<driver::NamedInput> inputs;
    if (const Status status = PreparedAccess::InputsOf(stages, inputs); !status.ok())
      return driver::Failure(status.message());
    linked = driver::Link(inputs, options);
    return Result{.ok = true};
  });
  if (!run.ok) linked.diagnostics = std::move(run.diagnostics);
  return linked;
}

Result ParseValues(std::string_view json, std::string_view file_name,
                   std::vector<NamedValue>& values) noexcept {
  const size_t size = values.size();
  Result result = api::Guarded([&] {
    const Status status = bake::ParseValuesFile(json, file_name, values);
    return status.ok() ? Result{.ok = true} : driver::Failure(status.message());
  });
  if (!result.ok) values.resize(size);
  return result;
}

RuleSet::RuleSet(std::string_view text, std::string_view file_name,
                 const RuleSet& earlier) noexcept {
  // Made before memory can be short. A set without a state would be one without rules.
  static const State out_of_memory(Status::Error(api::kOutOfMemory));
  state_ = {std::shared_ptr<const State>(), &out_of_memory};
  api::Guarded([&] {
    state_ = std::make_shared<State>(text, file_name, earlier.state_.get());
    return Result{};
  });
}

std::string_view RuleSet::error() const noexcept {
  return state_ ? std::string_view(state_->status.message()) : std::string_view();
}

std::vector<RuleInfo> ListRules() { return ListRules({}); }

std::vector<RuleInfo> ListRules(const RuleSet& rules) {
  const std::span<const rules::Rule> table = RuleSetAccess::TableOf(rules).rules();
  std::vector<rules::Rule> all(table.begin(), table.end());
  std::stable_partition(all.begin(), all.end(),
                        [](const rules::Rule& rule) { return rule.file() != nullptr; });
  std::vector<RuleInfo> list;
  for (const rules::Rule& rule : all) {
    std::string instructions;
    for (const Op op : rule.ops) {
      if (op == Op::OpNop || !grammar::Info(op).known()) continue;
      instructions += (instructions.empty() ? "" : " ") + std::string(grammar::Info(op).name);
    }
    list.push_back({std::string(rule.name), instructions, rules::PermissionNames(rule.needs),
                    std::string(rule.summary)});
  }
  return list;
}

}  // namespace spvfold
