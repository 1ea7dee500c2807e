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
  SetFolder(const Command& command, const bake::VariantSet& variants)
      : command_(command), common_(command), variants_(variants), outputs_(command, variants) {
    // It is copied for each variant.
    common_.inputs.clear();
    common_.jobs.clear();
  }

  Status Run(std::vector<Outcome>& outcomes) {
    if (!Load() || !CheckValues()) return Status::Error(kNothingWritten);
    outcomes =
        RunTasks(command_, {.count = command_.jobs.size() / unit_size() * variants_.size(),
                            .name = [&](size_t task) { return JobsOf(task)[0].input; },
                            .run = [&](size_t task) { return Make(task); },
                            .take = [&](size_t task, Outcome& made) { return Take(task, made); }});
    if (AnyFailed(outcomes)) return Status::Error(kNothingWritten);
    if (Status status = outputs_.Write(); !status.ok()) return status;
    WarnOfSharedBinding(command_, command_.jobs, outcomes);
    if (command_.varies()) std::fputs(ClosingLine().c_str(), stderr);
    return {};
  }

 private:
  bool Load() {
    const auto load = [&](size_t index) {
      std::vector<uint32_t> words;
      Status status = LoadModule(command_.jobs[index].input, command_, words);
      if (status.ok()) status = CheckNotSplitInPlace(command_, command_.jobs[index], words);
      return status.ok() ? Outcome{.products = {std::string(AsBytes(words))}}
                         : Failed(command_.jobs[index].input, status);
    };
    const auto keep = [&](size_t, Outcome& loaded) {
      for (const std::string& bytes : std::exchange(loaded.products, {})) {
        inputs_.push_back(std::make_unique<const driver::Input>(AsWords(bytes)));
      }
      return true;
    };
    return !AnyFailed(RunTasks(command_, {.count = command_.jobs.size(),
                                          .verb = "read",
                                          .name = [&](size_t i) { return command_.jobs[i].input; },
                                          .run = load,
                                          .take = keep}));
  }

  // As in `a.spv, variant 3 {"FOG":true}`.
  std::string Label(const std::string& input, size_t variant) const {
    if (!command_.varies()) return input;
    return input + (input.empty() ? "variant " : ", variant ") + std::to_string(variant + 1) + " " +
           variants_.Text(variant);
  }

  Options OptionsOf(size_t variant) const {
    Options options = command_.fold;
    for (NamedValue& value : variants_[variant]) options.values.push_back(std::move(value));
    return options;
  }

  // Finds most mistakes at once, rather than after all the variants before them.
  bool CheckValues() const {
    std::map<std::string, std::set<std::string>> checked;
    for (size_t variant = 0; variant < variants_.size(); ++variant) {
      const Options options = OptionsOf(variant);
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
        log = Failed(Label(command_.jobs[i].input, variant), resolution.status).log;
      }
      if (log.empty() && !command_.ignore_unknown_names) {
        const std::string input = inputs_.size() == 1 ? command_.jobs[0].input : "";
        for (const std::string& message : unknown.Messages()) {
          log += FormatMessage(Severity::kError, Label(input, variant), message);
        }
      }
      if (log.empty()) continue;
      std::fputs(log.c_str(), stderr);
      return false;
    }
    return true;
  }

  size_t unit_size() const { return command_.links ? command_.jobs.size() : 1; }

  // The variants of the first module come first.
  std::vector<Job> JobsOf(size_t task) const {
    std::vector<Job> jobs;
    for (const Job& job : std::span(command_.jobs).subspan(task / variants_.size(), unit_size())) {
      jobs.push_back({Label(job.input, task % variants_.size())});
    }
    return jobs;
  }

  Outcome Make(size_t task) const {
    Command command = common_;
    command.fold = OptionsOf(task % variants_.size());
    std::vector<const driver::Input*> inputs;
    for (const auto& input : std::span(inputs_).subspan(task / variants_.size(), unit_size()))
      inputs.push_back(input.get());
    return MakeUnit(command, JobsOf(task), inputs);
  }

  bool Take(size_t task, Outcome& made) {
    if (made.code == ExitCode::kBadInput) return false;
    outputs_.Add(task / variants_.size(), task % variants_.size(), made.products);
    made.products.clear();
    return true;
  }

  std::string ClosingLine() const {
    const std::vector<size_t> results = outputs_.NumberResults();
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
  std::vector<std::unique_ptr<const driver::Input>> inputs_;  // Of each job.
  OutputSet outputs_;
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

Status FoldSet(const Command& command, const bake::VariantSet& variants,
               std::vector<Outcome>& outcomes) {
  return SetFolder(command, variants).Run(outcomes);
}

}  // namespace spvfold::cli
