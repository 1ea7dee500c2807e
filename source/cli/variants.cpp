#include "cli/variants.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "bake/json.h"
#include "cli/batch.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/output_set.h"
#include "cli/overwrites.h"
#include "cli/project.h"
#include "cli/values.h"
#include "driver/input.h"

namespace spvfold::cli {
namespace {

const char kNothingWritten[] = "nothing was written";

bool AnyFailed(const std::vector<Outcome>& outcomes) {
  return std::ranges::count(outcomes, ExitCode::kBadInput, &Outcome::code) != 0;
}

std::string Counted(size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

class SetFolder {
 public:
  SetFolder(const Command& command, const bake::VariantSet& variants, driver::Project& project)
      : command_(command), common_(command), variants_(variants), project_(project) {
    // It is copied for each variant.
    common_.inputs.clear();
    common_.jobs.clear();
    common_.arguments.clear();
    common_.named_inputs.clear();
  }

  Status Run(std::vector<Outcome>& outcomes) {
    Load();
    if (!(command_.pipelines.empty() ? GroupJobs() : GroupPipelines()))
      return Status::Error(kNothingWritten);
    for (const Group& group : groups_) {
      for (size_t i = 0; i < group.variants->size(); ++i) tasks_.push_back({&group, i});
    }
    outcomes = RunTasks(
        command_, {.count = tasks_.size(),
                   .name = [&](size_t task) { return JobsOf(tasks_[task])[0].input; },
                   .run = [&](size_t task) { return Make(tasks_[task]); },
                   .take = [&](size_t task, Outcome& made) { return Take(tasks_[task], made); }});
    if (command_.writes_nothing) return {};
    if (AnyFailed(outcomes)) return Status::Error(kNothingWritten);
    if (Status status = outputs_.Write(); !status.ok()) return status;
    if (command_.pipelines.empty()) WarnOfSharedBinding(command_, command_.jobs, outcomes);
    if (command_.varies()) std::fputs(ClosingLine().c_str(), stderr);
    return {};
  }

 private:
  struct Task {
    const Group* group;
    size_t variant;
  };

  struct Loaded {
    std::unique_ptr<const driver::Input> input;
    Status status;
  };

  // Each file once.
  void Load() {
    std::vector<const Job*> jobs;
    for (const Job& job : command_.jobs) {
      if (loaded_.try_emplace(job.input).second) jobs.push_back(&job);
    }
    const auto load = [&](size_t index) {
      std::vector<uint32_t> words;
      Status status = LoadModule(jobs[index]->input, command_, words);
      if (status.ok()) status = CheckNotSplitInPlace(command_, *jobs[index], words);
      return Outcome{.products = {status.message(), std::string(AsBytes(words))}};
    };
    const auto keep = [&](size_t index, Outcome& outcome) {
      const std::vector<std::string> parts = std::exchange(outcome.products, {});
      Loaded& loaded = loaded_[jobs[index]->input];
      loaded.status = Status::Error(parts.empty() ? "it could not be read" : parts[0]);
      if (loaded.status.ok())
        loaded.input = std::make_unique<const driver::Input>(AsWords(parts[1]));
      return true;
    };
    RunTasks(command_, {.count = jobs.size(),
                        .verb = "read",
                        .name = [&](size_t i) { return jobs[i]->input; },
                        .run = load,
                        .take = keep});
  }

  static bool Tell(const std::string& log) {
    std::fputs(log.c_str(), stderr);
    return log.empty();
  }

  bool GroupJobs() {
    std::string log;
    for (size_t i = 0; i < command_.jobs.size(); ++i) {
      const Loaded& loaded = loaded_[command_.jobs[i].input];
      if (!loaded.status.ok()) log += Failed(command_.jobs[i].input, loaded.status).log;
      if (i == 0 || !command_.links) groups_.push_back({i, {}, &variants_});
      groups_.back().inputs.push_back(inputs_.emplace_back(loaded.input.get()));
    }
    return Tell(log) && CheckValues();
  }

  bool GroupPipelines() {
    const auto load = [&](const std::string& file, const driver::Input*& input) {
      const Loaded& loaded = loaded_[StagePath(command_, file)];
      input = loaded.input.get();
      return loaded.status;
    };
    if (const Status status = project_.Open(load, command_.fold, variants_); !status.ok())
      return Tell(Failed("", status).log);
    common_.fold.ignore_unknown_names = true;
    size_t job = 0;
    for (const driver::Pipeline& pipeline : project_.pipelines) {
      Group& group = groups_.emplace_back(Group{job, {}, &pipeline.variants, &pipeline});
      for (const driver::Pipeline::Stage& stage : pipeline.stages)
        group.inputs.push_back(stage.input);
      job += pipeline.stages.size();
    }
    return true;
  }

  // As in `a.spv, variant 3 {"FOG":true}`.
  std::string Label(const std::string& input, const Task& task) const {
    if (!command_.varies() ||
        (task.group->pipeline != nullptr && task.group->variants->size() == 1))
      return input;
    return input + (input.empty() ? "variant " : ", variant ") + std::to_string(task.variant + 1) +
           " " + task.group->variants->Text(task.variant);
  }

  Options OptionsOf(const Task& task) const {
    Options options = common_.fold;
    for (NamedValue& value : (*task.group->variants)[task.variant])
      options.values.push_back(std::move(value));
    if (task.group->pipeline != nullptr) options.preshader = task.group->pipeline->preshader;
    return options;
  }

  // Finds most mistakes at once, rather than after all the variants before them.
  bool CheckValues() const {
    std::map<std::string, std::set<std::string>> checked;
    for (size_t variant = 0; variant < variants_.size(); ++variant) {
      const Task task{groups_.data(), variant};
      const Options options = OptionsOf(task);
      bool has_new = false;
      for (const NamedValue& value : options.values)
        has_new |= checked[value.name].insert(value.value).second;
      if (!has_new) continue;
      bake::UnknownToAll unknown;
      std::string log;
      for (size_t i = 0; i < inputs_.size() && log.empty() && !options.values.empty(); ++i) {
        const bake::Resolution resolution = inputs_[i]->Resolve(options);
        unknown.Add(resolution.unknown, inputs_[i]->constants());
        if (resolution.status.ok()) continue;
        log = Failed(Label(command_.jobs[i].input, task), resolution.status).log;
      }
      if (log.empty() && !command_.ignore_unknown_names) {
        const std::string input = inputs_.size() == 1 ? command_.jobs[0].input : "";
        for (const std::string& message : unknown.Messages()) {
          log += FormatMessage(Severity::kError, Label(input, task), message);
        }
      }
      if (!Tell(log)) return false;
    }
    std::vector<driver::NamedInput> inputs;
    for (const driver::Input* input : inputs_) inputs.push_back({input});
    std::string log;
    for (const Diagnostic& error :
         UnknownToAll(inputs, {.ignore_unknown_names = command_.ignore_unknown_names,
                              .preshader = command_.fold.preshader}))
      log += FormatMessage(error.severity, "", error.message);
    return Tell(log);
  }

  std::vector<Job> JobsOf(const Task& task) const {
    const Group& group = *task.group;
    std::vector<Job> jobs;
    for (size_t i = 0; i < group.inputs.size(); ++i) {
      Job& job = jobs.emplace_back(Job{.file = command_.jobs[group.first_job + i].input});
      if (group.pipeline == nullptr) {
        job.input = Label(job.file, task);
      } else {
        job.pipeline = Label(group.pipeline->origin, task);
        job.input = job.pipeline + ": " + group.pipeline->stages[i].text();
      }
    }
    return jobs;
  }

  Outcome Make(const Task& task) const {
    Command command = common_;
    command.fold = OptionsOf(task);
    if (task.group->pipeline != nullptr) command.links = task.group->inputs.size() > 1;
    return MakeUnit(command, JobsOf(task), task.group->inputs);
  }

  bool Take(const Task& task, Outcome& made) {
    if (!command_.writes_nothing) {
      if (made.code == ExitCode::kBadInput) return false;
      outputs_.Add(*task.group, task.variant, made.products);
    }
    made.products.clear();
    return true;
  }

  std::string ClosingLine() const {
    if (!command_.pipelines.empty()) {
      return "spirv-fold: " + Counted(groups_.size(), "pipeline") + ", " +
             Counted(tasks_.size(), "variant") + ", in " +
             Counted(outputs_.module_count(), "module") + "\n";
    }
    const std::vector<size_t> results = outputs_.NumberResults(variants_.size());
    const size_t distinct = *std::ranges::max_element(results) + 1;
    std::string line = "spirv-fold: " + Counted(results.size(), "variant") + ", " +
                       std::to_string(distinct) + (distinct == 1 ? " differs" : " differ");
    if (outputs_.module_count() != distinct) {
      line += ", in " + Counted(outputs_.module_count(), "module");
    }
    std::string idle;
    for (const std::string& name : variants_.IdleNames(results)) {
      idle += (idle.empty() ? "; " : ", ") + bake::Printable(name);
    }
    return line + idle + (idle.empty() ? "\n" : " changed nothing\n");
  }

  const Command& command_;
  Command common_;
  const bake::VariantSet& variants_;
  driver::Project& project_;
  std::map<std::string, Loaded> loaded_;      // By path.
  std::vector<const driver::Input*> inputs_;  // Of each job, unless they come from pipelines.
  std::vector<Group> groups_;
  std::vector<Task> tasks_;  // The variants of the first group come first.
  OutputSet outputs_{command_};
};

}  // namespace

Status ReadAxes(const Command& command, bake::VariantSet& variants) {
  for (const std::string& text : command.axes) {
    const NamedValue axis = SplitAssignment(text);
    if (axis.name.empty() || axis.value.empty()) {
      return Status::Error("--vary takes NAME=[VALUE,...], not " + text);
    }
    if (const Status status = variants.AddAxis(axis.name, axis.value, "--vary"); !status.ok()) {
      return Status::Error("--vary " + bake::Printable(axis.name) + ": " + status.message());
    }
  }
  return {};
}

Status LoadVariants(const Command& command, bake::VariantSet& variants) {
  if (command.variants_files.empty()) return {};
  std::vector<bake::Variant> listed;
  for (const std::string& path : command.variants_files) {
    std::string text;
    if (const Status status = ReadText(path, text); !status.ok()) {
      return Status::Error(InputName(path) + ": " + status.message());
    }
    if (Status status = bake::ParseVariantsFile(text, InputName(path), listed); !status.ok()) {
      return status;
    }
  }
  return variants.SetListed(std::move(listed));
}

Status FoldSet(const Command& command, const bake::VariantSet& variants, driver::Project& project,
               std::vector<Outcome>& outcomes) {
  return SetFolder(command, variants, project).Run(outcomes);
}

}  // namespace spvfold::cli
