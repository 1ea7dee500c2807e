#include "driver/advice.h"

#include <algorithm>
#include <map>

namespace spvfold::driver {
namespace {

// Each takes a folding.
constexpr size_t kMostNameSets = 6;
constexpr size_t kMostLoops = 3;

// Of the estimate, the part that folding leaves.
double PartLeft(const Input& input, const Options& options) {
  const report::Report report = FoldForFigures(input, options);
  return report.before.machine_instructions == 0
             ? 1
             : static_cast<double>(report.after.machine_instructions) /
                   static_cast<double>(report.before.machine_instructions);
}

// One remark for each set of names that are needed together, the most promising first.
std::vector<const report::Remark*> NameSets(std::span<const report::Remark> remarks) {
  std::map<std::vector<std::string>, std::pair<double, const report::Remark*>> sets;
  for (const report::Remark& remark : remarks) {
    if (remark.names.empty() || std::ranges::count(remark.samples, report::Remark::Samples()) != 0)
      continue;
    sets[remark.names].first += remark.saving;
    sets[remark.names].second = &remark;
  }
  std::multimap<double, const report::Remark*, std::greater<>> ranked;
  for (const auto& [names, entry] : sets) ranked.insert(entry);
  std::vector<const report::Remark*> list;
  for (const auto& [saving, remark] : ranked) {
    if (list.size() < kMostNameSets) list.push_back(remark);
  }
  return list;
}

// The sample that saves less counts, since the other may skip a loop or a branch by chance.
Advice TrySamples(const Input& result, Options options, const report::Remark& remark) {
  const auto with = [&](size_t sample) {
    options.values.clear();
    for (size_t i = 0; i < remark.names.size(); ++i)
      options.values.push_back({remark.names[i], remark.samples[i][sample]});
    std::ranges::sort(options.values, {}, &NamedValue::name);
    return Advice{.values = options.values, .share = 1 - PartLeft(result, options)};
  };
  Advice first = with(0);
  if (std::ranges::all_of(remark.samples, [](const auto& both) { return both[0] == both[1]; }))
    return first;
  return std::ranges::min(first, with(1), {}, &Advice::share);
}

void TryBaking(const Input& result, const Options& given, const report::Report& report,
               std::vector<Advice>& all) {
  // The result has been baked and split already.
  Options plain = given;
  plain.values.clear();
  plain.preshader.enabled = false;
  std::vector<Advice> tried;
  for (const report::Remark* remark : NameSets(report.remarks))
    tried.push_back(TrySamples(result, plain, *remark));
  for (const Advice& advice : tried) {
    const auto does_as_well = [&](const Advice& fewer) {
      return fewer.values.size() < advice.values.size() && fewer.share >= advice.share &&
             std::ranges::includes(advice.values, fewer.values, {}, &NamedValue::name,
                                   &NamedValue::name);
    };
    if (std::ranges::none_of(tried, does_as_well)) all.push_back(advice);
  }
  if (std::ranges::count(result.constants(), ConstantKind::kSpecialization, &ConstantInfo::kind) <
      2)
    return;
  Options frozen = plain;
  frozen.freeze_spec_constants = true;
  all.push_back({.kind = Advice::Kind::kFreeze, .share = 1 - PartLeft(result, frozen)});
}

void TryUnrolling(const Input& input, const Options& options, const report::Report& report,
                  std::vector<Advice>& all) {
  constexpr uint32_t kLoopControlWord = 3;
  std::map<uint32_t, const report::Remark*> loops;
  for (const report::Remark& remark : report.remarks) {
    if (remark.loop_merge != 0 && loops.size() < kMostLoops)
      loops.emplace(remark.loop_merge, &remark);
  }
  const double left = loops.empty() ? 0 : PartLeft(input, options);
  for (const auto& [offset, remark] : loops) {
    std::vector<uint32_t> words = input.words();
    words[offset + kLoopControlWord] |= LoopControl::kUnroll;
    all.push_back({.kind = Advice::Kind::kUnroll,
                   .loop = {remark->file, remark->line},
                   .turns = remark->turns,
                   .share = left == 0 ? 0 : 1 - PartLeft(Input(words), options) / left});
  }
}

}  // namespace

report::Report FoldForFigures(const Input& input, Options options) {
  options.report = ReportFormat::kJson;
  options.ignore_unknown_names = true;
  Input::Details details{{.only_figures = true}};
  const bool ok = input.Fold(options, {}, &details).ok;
  return ok && !details.reporting.reports.empty() ? std::move(details.reporting.reports[0])
                                                  : report::Report();
}

std::vector<Advice> FindAdvice(const Input& input, const Input& result, const Options& options,
                               const report::Report& report) {
  std::vector<Advice> all;
  TryBaking(result, options, report, all);
  TryUnrolling(input, options, report, all);
  std::erase_if(all, [](const Advice& advice) { return advice.share <= 0; });
  return all;
}

}  // namespace spvfold::driver
