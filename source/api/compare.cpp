#include "api/compare.h"

#include "api/guarded.h"

namespace spvfold {
namespace api {

Status SupplyValues(const Options& baking, std::span<const uint32_t> first,
                    std::span<const uint32_t> second, verify::Options& options) {
  if (baking.values.empty()) return {};
  driver::SuppliedValues values;
  if (Status status = driver::Input(first).Supplied(
          {.values = baking.values, .ignore_unknown_names = baking.ignore_unknown_names}, values);
      !status.ok())
    return status;
  for (const auto& [id, spec_id, bits] : values.constants) {
    if (spec_id) {
      options.constants.push_back({*spec_id, bits});
    } else {
      options.unnumbered[0].push_back({id, bits});
    }
  }
  for (const auto& [variable, path, bits] : values.leaves)
    options.leaves.push_back({variable, path, bits});
  if (options.unnumbered[0].empty() || second.empty()) return {};

  values = {};
  if (Status status = driver::Input(second).Supplied(
          {.values = baking.values, .ignore_unknown_names = true}, values);
      !status.ok())
    return status;
  for (const auto& [id, spec_id, bits] : values.constants) {
    if (!spec_id) options.unnumbered[1].push_back({id, bits});
  }
  return {};
}

}  // namespace api

Comparison Compare(std::span<const uint32_t> first, std::span<const uint32_t> second,
                   const CompareOptions& given) noexcept {
  Comparison comparison;
  api::Guarded([&] {
    verify::Options options{.relative_tolerance = given.relative_tolerance,
                            .absolute_tolerance = given.absolute_tolerance,
                            .seed = given.seed,
                            .invocations = given.invocations,
                            .step_budget = given.step_budget,
                            .second_may_freeze = true,
                            .preshader = driver::InHostOrder(given.preshader)};
    const bool sound = given.relative_tolerance >= 0 && given.absolute_tolerance >= 0 &&
                       given.invocations != 0 && given.step_budget != 0;
    const Status status = sound
                              ? api::SupplyValues({.values = given.values}, first, second, options)
                              : Status::Error("tolerances must not be negative, and counts not 0");
    const verify::Report report = status.ok() ? verify::Compare(first, second, options)
                                              : verify::Report{.reason = status.message()};
    comparison = {static_cast<Verdict>(report.verdict), verify::Describe(report)};
    return Result{};
  });
  return comparison;
}

}  // namespace spvfold
