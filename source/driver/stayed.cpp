#include "driver/stayed.h"

#include <map>

#include "analysis/cost.h"
#include "driver/split.h"
#include "preshader/sources.h"
#include "support/limits.h"

namespace spvfold::driver {
namespace {

// Each takes a folding.
constexpr size_t kMaxBlocksTried = 8;

class Trials {
 public:
  Trials(const Program& shaped, const Program& split, const Options& options,
         std::span<report::Report> reports)
      : shaped_(shaped), split_(*split.split), options_(options), reports_(reports) {
    for (const Stage& stage : split.stages)
      estimates_.push_back(analysis::EstimateRun(stage.module));
  }

  void Run() {
    Try(options_, {"room", "does not fit in " + std::to_string(split_.placement.room) + " bytes"});
    TrySources();
    const auto is_blind = [&](const Stage& stage) {
      return !CanSee(stage.module, split_.placement);
    };
    if (std::ranges::none_of(shaped_.stages, is_blind)) return;
    Options pushed = options_;
    pushed.preshader.into = PreshaderTarget::kPushConstants;
    pushed.preshader.offset = 0;
    Try(pushed, {"block",
                 "is in a stage that lacks the block at " + split_.placement.slot.text(),
                 {"--preshader-into=push"}});
  }

 private:
  void TrySources() {
    std::vector<const ir::Module*> modules;
    for (const Stage& stage : shaped_.stages) modules.push_back(&stage.module);
    std::vector<std::string> unknown;
    const std::vector<std::string> named =
        preshader::NumberSources(modules, options_.preshader.from, unknown);
    std::map<std::string, std::string> read;  // Names, by number.
    std::map<std::string, std::string> others;
    for (const ir::Module* module : modules) {
      for (const analysis::Resource& resource : analysis::ListResources(*module)) {
        if (!preshader::CanBeSource(*module, resource)) continue;
        const std::string number = resource.slot.text();
        const std::string name = NameOf(*module, resource);
        const bool reads = named.empty() ? resource.kind == analysis::Resource::Kind::kParameters
                                         : std::ranges::count(named, number) != 0;
        (reads ? read : others).emplace(number, name.empty() ? number : name);
      }
    }
    size_t tried = 0;
    for (const auto& [number, name] : others) {
      if (++tried > kMaxBlocksTried) break;
      report::Stayed stayed{"source", "reads `" + name + "`, which the preshader may not"};
      Options more = options_;
      more.preshader.from = {number};
      // Once one is named, all must be.
      for (const auto& [own_number, own_name] : read) {
        more.preshader.from.push_back(own_number);
        if (named.empty()) stayed.flags.push_back("--preshader-from=" + own_name);
      }
      stayed.flags.push_back("--preshader-from=" + name);
      Try(more, std::move(stayed));
    }
  }

  // With all the room that there can be. What that alone gains counts once, in the first trial.
  void Try(Options options, report::Stayed stayed) {
    const bool pushed = options.preshader.into == PreshaderTarget::kPushConstants;
    uint32_t& size = pushed ? options.preshader.max_push_size : options.preshader.max_size;
    const uint32_t given = std::exchange(size, kMaxPreshaderBytes);
    const Program trial = FoldWithPreshader(shaped_, options);
    if (!trial.status.ok()) return;
    const uint32_t needed =
        trial.split->selection.size + (pushed ? trial.split->placement.offset : 0);
    if (needed > given) stayed.flags.push_back("--preshader-size=" + std::to_string(needed));
    for (size_t i = 0; i < estimates_.size() && !stayed.flags.empty(); ++i) {
      const uint64_t estimate = analysis::EstimateRun(trial.stages[i].module);
      if (estimate >= estimates_[i]) continue;
      stayed.work = estimates_[i] - estimate;
      reports_[trial.stages[i].index].preshader.stayed.push_back(stayed);
      if (stayed.reason == "room") estimates_[i] = estimate;
    }
  }

  const Program& shaped_;
  const Split& split_;
  const Options& options_;
  std::span<report::Report> reports_;
  std::vector<uint64_t> estimates_;  // By stage.
};

}  // namespace

void ExplainStayed(const Program& shaped, Program& split, const Options& options,
                   std::span<report::Report> reports) {
  Trials(shaped, split, options, reports).Run();
  for (Stage& stage : split.stages) {
    std::ranges::move(report::FindImmovable(stage.builder),
                      std::back_inserter(reports[stage.index].preshader.stayed));
  }
}

}  // namespace spvfold::driver
