// spvfold::FoldVariants and spvfold::FoldPipelines.
#include "bake/variants.h"

#include <map>
#include <mutex>

#include "api/guarded.h"
#include "api/prepared.h"
#include "bake/code_key.h"
#include "driver/project.h"
#include "driver/reads.h"

namespace spvfold {
namespace {

Status Describe(const Variants& variants, bake::VariantSet& set) {
  for (const NamedValue& axis : variants.axes) {
    const Status status =
        set.AddAxis(axis.name, axis.value, axis.origin.empty() ? "an axis" : axis.origin);
    if (!status.ok()) return Status::Error("axis " + axis.name + ": " + status.message());
  }
  return variants.listed.empty() ? Status() : set.SetListed(variants.listed);
}

// Modules that are folded at one go, in each of some variants.
struct Group {
  std::vector<driver::NamedInput> inputs;
  const bake::VariantSet& set;
  Options options;
  const driver::Pipeline* pipeline = nullptr;
};

// Keeps one result for each code: that of the first variant to have it, whichever thread is first.
class Gatherer {
 public:
  explicit Gatherer(std::span<const Group> groups) {
    for (const Group& group : groups) {
      for (size_t i = 0; i < group.set.size(); ++i) {
        tasks_.push_back({group, i, places_.size()});
        places_.resize(places_.size() + group.inputs.size());
      }
    }
  }

  VariantsResult Run(const ForEach& for_each) {
    if (for_each) for_each(tasks_.size(), [&](size_t task) { Make(task); });
    for (size_t task = 0; task < tasks_.size() && !for_each; ++task) Make(task);
    return failed_ == SIZE_MAX ? Take() : Fail(tasks_[failed_]);
  }

 private:
  struct Task {
    const Group& group;
    size_t variant;
    size_t first_place;
  };

  struct Shared {
    size_t place = SIZE_MAX;
    Result result;
  };

  void Make(size_t task) {
    if (const std::lock_guard lock(mutex_); task > failed_) return;
    Result run = api::Guarded([&] { return Fold(tasks_[task]); });
    const std::lock_guard lock(mutex_);
    if (run.ok || task > failed_) return;
    failed_ = task;
    errors_ = std::move(run.diagnostics);
  }

  VariantsResult Fail(const Task& task) {
    const auto& [group, variant, place] = task;
    std::string lead = group.pipeline != nullptr ? group.pipeline->origin + ": " : "";
    if (group.pipeline == nullptr || group.set.size() > 1)
      lead += "variant " + std::to_string(variant + 1) + " " + group.set.Text(variant) + ": ";
    for (Diagnostic& error : errors_) error.message.insert(0, lead);
    return {.diagnostics = std::move(errors_)};
  }

  VariantsResult Take() {
    VariantsResult all{.ok = true};
    std::map<const Shared*, size_t> numbers;
    for (const auto& [group, variant, first_place] : tasks_) {
      all.variants.push_back(
          {group.set.Text(variant), {}, group.pipeline != nullptr ? group.pipeline->name : ""});
      for (Shared* shared : std::span(places_).subspan(first_place, group.inputs.size())) {
        const auto [found, fresh] = numbers.try_emplace(shared, all.results.size());
        if (fresh) all.results.push_back(std::move(shared->result));
        all.variants.back().results.push_back(found->second);
      }
    }
    return all;
  }

  static void AddReads(const Group& group, std::span<Result> results) {
    std::vector<const driver::Input*> inputs;
    std::vector<std::vector<uint32_t>> modules;
    for (const driver::NamedInput& named : group.inputs) inputs.push_back(named.input);
    for (const Result& result : results) modules.push_back(result.words);
    std::vector<std::string> reads = DescribeReads(inputs, modules, results[0].preshader);
    for (size_t i = 0; i < results.size(); ++i) results[i].reads = std::move(reads[i]);
  }

  Result Fold(const Task& task) {
    const Group& group = task.group;
    Options options = group.options;
    for (NamedValue& value : group.set[task.variant]) options.values.push_back(std::move(value));
    driver::Input::Details details;
    LinkResult folded;
    if (group.inputs.size() == 1) {
      Result& only = folded.stages.emplace_back(group.inputs[0].input->Fold(options, {}, &details));
      if (!only.ok) return std::move(only);
    } else if (folded = driver::Link(group.inputs, options); !folded.ok) {
      return {.diagnostics = std::move(folded.diagnostics)};
    }
    if (group.pipeline != nullptr) AddReads(group, folded.stages);
    size_t place = task.first_place;
    for (Result& result : folded.stages) {
      result.diagnostics.insert(result.diagnostics.end(), folded.diagnostics.begin(),
                                folded.diagnostics.end());
      const bool canonical = details.specialized && group.pipeline == nullptr;
      Key key(canonical ? result.words : bake::CodeKey(result.words), result.preshader,
              result.reads);
      const std::lock_guard lock(mutex_);
      Shared& shared = by_code_[std::move(key)];
      if (place < shared.place) shared = {place, std::move(result)};
      places_[place++] = &shared;
    }
    return {.ok = true};
  }

  using Key = std::tuple<std::vector<uint32_t>, std::vector<uint32_t>, std::string>;

  std::vector<Task> tasks_;
  std::mutex mutex_;  // Guards what follows.
  std::map<Key, Shared> by_code_;
  std::vector<Shared*> places_;  // For each stage of each task.
  size_t failed_ = SIZE_MAX;     // The first task that has.
  std::vector<Diagnostic> errors_;
};

// `gather` fills in the result, or else gives a failure.
template <typename Gather>
VariantsResult GuardedSet(const Gather& gather) {
  VariantsResult all;
  Result run = api::Guarded([&] {
    const Status status = gather(all);
    return status.ok() ? Result{.ok = true} : driver::Failure(status.message());
  });
  if (!run.ok) all.diagnostics = std::move(run.diagnostics);
  return all;
}

}  // namespace

VariantsResult FoldVariants(std::span<const PreparedModule> stages, const Variants& variants,
                            const Options& options, const ForEach& for_each) noexcept {
  return GuardedSet([&](VariantsResult& all) {
    bake::VariantSet set;
    Group group{{}, set, options};
    Status status = PreparedAccess::InputsOf(stages, group.inputs);
    if (status.ok()) status = Describe(variants, set);
    if (status.ok()) all = Gatherer({&group, 1}).Run(for_each);
    return status;
  });
}

VariantsResult FoldPipelines(std::string_view json, std::string_view file_name,
                             const ModuleLoader& load, const Options& options,
                             const ForEach& for_each) noexcept {
  return GuardedSet([&](VariantsResult& all) {
    std::map<std::string, std::optional<PreparedModule>> modules;
    const auto load_once = [&](const std::string& file, const driver::Input*& input) {
      std::optional<PreparedModule>& module = modules[file];
      if (!module && load) module = load(file);
      if (!module) return Status::Error("it could not be loaded");
      std::vector<driver::NamedInput> inputs;
      Status status = PreparedAccess::InputsOf({&*module, 1}, inputs);
      if (status.ok()) input = inputs[0].input;
      return status;
    };
    driver::Project project;
    Status status = ParsePipelinesFile(json, file_name, options.preshader, project.pipelines);
    if (status.ok()) status = project.Open(load_once, options, {});
    if (!status.ok()) return status;
    std::vector<Group> groups;
    for (const driver::Pipeline& pipeline : project.pipelines) {
      Group& group = groups.emplace_back(Group{{}, pipeline.variants, options, &pipeline});
      for (const driver::Pipeline::Stage& stage : pipeline.stages)
        group.inputs.push_back({stage.input, stage.text()});
      group.options.preshader = pipeline.preshader;
      group.options.ignore_unknown_names = true;
      group.options.report_name = group.inputs[0].name;
    }
    all = Gatherer(groups).Run(for_each);
    return status;
  });
}

}  // namespace spvfold
