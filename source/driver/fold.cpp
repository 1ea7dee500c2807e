#include "driver/fold.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "analysis/cost.h"
#include "binary/capabilities.h"
#include "binary/writer.h"
#include "driver/link.h"
#include "driver/measure.h"
#include "driver/recipe.h"
#include "driver/split.h"
#include "driver/stayed.h"
#include "ir/annotations.h"
#include "preshader/header.h"
#include "rulefile/rule_set.h"
#include "support/float_state.h"
#include "support/limits.h"
#include "verify/batch_kernels.h"

namespace spvfold::driver {
namespace {

using Words = std::span<const uint32_t>;

Result Unchanged(Words words) { return {.ok = true, .words = {words.begin(), words.end()}}; }

Result LeftUnchanged(Words words, const std::string& reason) {
  Result result = Unchanged(words);
  result.diagnostics.push_back({Severity::kWarning, "left unchanged: " + reason});
  return result;
}

void DispenseWithResources(ir::Module& module) {
  using enum StorageClass;
  for (const ir::Id id : module.declarations) {
    const StorageClass storage = module.type_of(id).storage;
    if (module[id].op != Op::OpVariable || module.is_kernel ||
        module[id].attributes.has(ir::Attributes::kSealed) ||
        FindDecoration(module, id, Decoration::LinkageAttributes))
      continue;
    if (storage == Uniform || storage == UniformConstant || storage == StorageBuffer ||
        storage == PushConstant)
      module[id].flags |= ir::Node::kDispensable;
  }
}

Stage& AddStage(Program& program, Job& job, Role role, const rules::Settings& settings, bool logs) {
  if (!job.baking.empty()) {
    role.baking = &job.baking;
    job.snapshot.module.changes |= ir::Changed::kGiven;
  }
  return program.stages.emplace_back(std::move(job.snapshot), std::move(role), settings, logs);
}

Result WriteStage(const Program& program, Stage& stage, const bake::Baking& baking) {
  ir::Module& module = stage.module;
  if (stage.settings.removes_resources) DispenseWithResources(module);
  const bool changed = module.rewritten || !baking.empty();
  std::optional<std::vector<uint32_t>> words = binary::Write(module);
  if (!words) {
    stage.log.clear();
    const std::string reason =
        "the result would pass SPIR-V's limit on ids, nesting or an instruction's length";
    if (!baking.empty()) return Failure("cannot bake the values: " + reason);
    return program.linked || program.split ? Failure(reason) : LeftUnchanged(module.words, reason);
  }
  if (const Status status = CheckBakedSizes(module, baking, *words); !status.ok())
    return Failure(status.message());
  if (stage.builder.Enabled(rules::PassRule::kUnusedCapability) &&
      binary::DropUnusedCapabilities(module, *words))
    stage.builder.Note(rules::PassRule::kUnusedCapability, {});
  if (!changed && words->size() >= module.words.size()) return Unchanged(module.words);
  return {.ok = true, .words = std::move(*words)};
}

// One run of the recipe, with its preshader and its reports.
class Folding {
 public:
  Folding(std::span<Job> jobs, const Options& options, bool linked, const Reporting* reporting)
      : jobs_(jobs),
        options_(options),
        explains_(reporting_ && (reporting == nullptr || !reporting->only_figures)),
        program_{.linked = linked} {}

  // The results and the reports are in the order of the jobs.
  Status Run(std::vector<Result>& results, std::vector<report::Report>& reports) {
    const DefaultFloatState float_state;
    if (Status status = Gather(); !status.ok()) return status;
    program_.Run(ShapeRecipe());
    if (!program_.status.ok()) return program_.status;

    reports.resize(reporting_ ? jobs_.size() : 0);
    if (options_.preshader.enabled) {
      Program split = FoldWithPreshader(program_, options_);
      DescribePreshader(split, reports);
      if (explains_ && split.status.ok()) ExplainStayed(program_, split, options_, reports);
      program_ = std::move(split);
    } else {
      // A position is rewritten only once. All else can go on from the result, which is far
      // quicker.
      const bool early = std::ranges::any_of(
          program_.stages, [](const Stage& stage) { return stage.module.has_position; });
      if (!early) program_.Run(ArithmeticRecipe());
      if (explains_) DescribePreshader(FoldWithPreshader(program_, options_), reports);
      program_.Run(ArithmeticRecipe());
    }
    if (!program_.status.ok()) return program_.status;

    results.resize(jobs_.size());
    for (Stage& stage : program_.stages) {
      Job& job = jobs_[stage.index];
      Result& result = results[stage.index] = WriteStage(program_, stage, job.baking);
      if (stage.builder.file_rules_spent()) {
        result.diagnostics.push_back({Severity::kWarning,
                                      "the rules of the files fired so often that they were "
                                      "stopped; some may undo or feed each other"});
      }
      if (!result.ok) return About(program_, stage, result.diagnostics[0].message);
      if (reporting_) Explain(stage, reports[stage.index]);
      job.snapshot = std::move(stage);
    }
    return program_.split ? Attach(program_.split->words, results) : Status();
  }

  std::vector<std::string>& warnings() { return program_.warnings; }

 private:
  Status Gather() {
    if (Status status = MakeSettings(options_, settings_); !status.ok()) return status;
    std::vector<Role> roles;
    for (const Job& job : jobs_) {
      Role& role = roles.emplace_back(Role{.name = job.name, .index = roles.size()});
      if (!program_.linked) continue;
      const std::string name =
          job.name.empty() ? "module " + std::to_string(roles.size()) : job.name;
      if (const Status status = FindModel(job.snapshot.module, role.model); !status.ok())
        return Status::Error(name + " cannot be linked: " + status.message());
    }
    if (program_.linked)
      std::ranges::stable_sort(roles, {}, [](const Role& role) { return RankOf(role.model); });
    for (const Role& role : roles)
      AddStage(program_, jobs_[role.index], role, settings_, reporting_);
    return CheckOrder(program_);
  }

  void DescribePreshader(const Program& program, std::span<report::Report> reports) const {
    for (size_t i = 0; i < reports.size() && program.status.ok(); ++i) {
      const Stage& stage = program.stages[i];
      preshader::Summary own = program.split->summary;
      std::erase_if(own.values,
                    [&](const preshader::Summary::Value& value) { return value.stage != i; });
      report::PreshaderReport& described = reports[stage.index].preshader;
      described = report::DescribePreshader(stage.module, own, options_.preshader.enabled);
      described.estimate = analysis::EstimateRun(stage.module);
    }
  }

  // What folding would give without `precise`, `invariant` and exact mode.
  std::optional<ir::Module> FoldPermissively(const Job& given) const {
    Job job{{*given.read}, given.baking};
    ir::Module& module = job.snapshot.module;
    rules::Settings settings = settings_;
    settings.exact = module.has_strict = false;
    for (uint32_t i = 0; i < module.size(); ++i)
      module[ir::Id{i}].attributes.bits &= ~ir::Attributes::kNoContraction;
    Program program;
    Stage& stage = AddStage(program, job, {}, settings, /*logs=*/false);
    program.Run(ShapeRecipe());
    program.Run(ArithmeticRecipe());
    return program.status.ok() ? std::optional(std::move(stage.module)) : std::nullopt;
  }

  void Explain(Stage& stage, report::Report& report) const {
    const Job& job = jobs_[stage.index];
    report.name = job.name.empty() ? options_.report_name : job.name;
    report.table = settings_.table;
    report.log = std::move(stage.log);
    report.turns = report::Turns(stage.module, report.log);
    report.after.machine_instructions = analysis::EstimateRun(stage.module);
    if (!explains_) return;
    std::optional<ir::Module> permissive;
    if (job.read->has_strict || settings_.exact) permissive = FoldPermissively(job);
    report.places = report::LocateRules(stage.module, report);
    report.remarks = report::FindRemarks(*job.read, stage.module, report.log, settings_,
                                         permissive ? &*permissive : nullptr);
  }

  Status Attach(const std::vector<uint32_t>& words, std::span<Result> results) const {
    preshader::Program program;
    if (!ReadProgram(words, program).ok())
      return Status::Error("the module is invalid, so it has no preshader");
    const std::string header = PrintHeader(program, options_.preshader.name);
    for (Result& result : results) {
      result.preshader = words;
      result.preshader_header = header;
    }
    return {};
  }

  const std::span<Job> jobs_;
  const Options& options_;
  const bool reporting_ = options_.report != ReportFormat::kNone;
  const bool explains_;
  rules::Settings settings_;
  Program program_;
};

}  // namespace

Result Failure(const std::string& message) {
  return {.diagnostics = {{Severity::kError, message}}};
}

Status MakeSettings(const Options& options, rules::Settings& settings) {
  settings.exact = options.float_mode == FloatMode::kExact;
  // Asking the CPU is slow in a virtual machine.
  if (options.cpu_path != "auto" &&
      std::ranges::count(verify::PathNames(), options.cpu_path) == 0) {
    std::string message = "this CPU has no path \"" + options.cpu_path + "\"; it has: auto";
    for (const std::string& name : verify::PathNames()) message += ", " + name;
    return Status::Error(message);
  }
  settings.quick = options.effort == Effort::kQuick;
  settings.removes_resources = options.remove_unused_resources;

  static const bool checks = std::getenv("SPVFOLD_CHECK_PASSES") != nullptr;
  settings.checks = checks;
  if (const auto* const state = RuleSetAccess::StateOf(options.rules);
      state != nullptr && !state->status.ok())
    return state->status;
  settings.table = &RuleSetAccess::TableOf(options.rules);
  const std::span<const rules::Rule> table = settings.table->rules();
  if (settings.table->has_file_rules()) settings.disabled.resize(table.size());
  for (const std::string& name : options.disabled_rules) {
    const auto rule = std::find_if(table.begin(), table.end(),
                                   [&](const rules::Rule& entry) { return entry.name == name; });
    if (rule == table.end()) return Status::Error("there is no rule \"" + name + "\"");
    settings.disabled.resize(table.size());
    settings.disabled[rule - table.begin()] = true;
  }
  return {};
}

// An invariant value must fold as far as it does in a module that has it written out.
bool CanPrepare(const ir::Module& module) {
  return !module.has_strict && !module.has_sealed &&
         std::ranges::all_of(module.functions, &ir::Function::structured);
}

// Baked members are mostly matrices and factors, for which the algebra should wait.
bool Specializes(const ir::Module& module, const bake::Baking& baking, const Options& options) {
  return RuleSetAccess::StateOf(options.rules) == nullptr && !options.preshader.enabled &&
         !baking.empty() && !baking.reshapes && baking.frozen_data.empty() &&
         (options.effort == Effort::kQuick || baking.variables.empty()) && CanPrepare(module);
}

Snapshot Prepare(const ir::Module& read, rules::Settings settings, bool logs) {
  const DefaultFloatState float_state;
  settings.quick = false;
  Program program;
  Stage& stage = program.stages.emplace_back(Snapshot{read}, Role{}, settings, logs);
  program.Run(PreparingRecipe());
  ir::Module& module = stage.module;
  for (uint32_t i = 0; i < module.size(); ++i) module[ir::Id{i}].flags &= ~ir::Node::kChanged;
  return std::move(static_cast<Snapshot&>(stage));
}

Result FoldAlone(Job& job, const Options& options, Reporting* reporting) {
  std::vector<Result> results;
  std::vector<report::Report> reports;
  const Status status =
      Folding({&job, 1}, options, /*linked=*/false, reporting).Run(results, reports);
  if (!status.ok()) return Failure(status.message());
  if (!reports.empty()) FinishReport(reports[0], *job.read, options.report, results[0]);
  if (reporting != nullptr) reporting->reports = std::move(reports);
  return std::move(results[0]);
}

LinkResult FoldLinked(std::span<Job> jobs, const Options& options, Reporting* reporting) {
  LinkResult linked{.ok = true};
  std::vector<report::Report> reports;
  Folding folding(jobs, options, /*linked=*/true, reporting);
  if (const Status status = folding.Run(linked.stages, reports); !status.ok())
    return {.diagnostics = {{Severity::kError, status.message()}}};
  for (size_t i = 0; i < reports.size(); ++i)
    FinishReport(reports[i], *jobs[i].read, options.report, linked.stages[i]);
  if (reporting != nullptr) reporting->reports = std::move(reports);
  for (std::string& warning : folding.warnings())
    linked.diagnostics.push_back({Severity::kWarning, std::move(warning)});
  return linked;
}

Result BakeOnly(Job& job) {
  const DefaultFloatState float_state;
  Program program;
  Stage& stage = AddStage(program, job, {}, {}, /*logs=*/false);
  program.Run(BakingRecipe());
  if (stage.baking != nullptr || !program.status.ok()) return {};
  return WriteStage(program, stage, job.baking);
}

std::optional<Result> Refuse(Words words, const binary::Reading& reading, const Options& options) {
  if (reading.status.ok() && reading.unsupported.empty()) return std::nullopt;
  rules::Settings settings;
  if (const Status status = MakeSettings(options, settings); !status.ok())
    return Failure(status.message());
  if (!reading.status.ok()) return Failure(reading.status.message());
  if (options.preshader.enabled)
    return Failure("cannot make a preshader for a module with " + reading.unsupported);
  Result result = LeftUnchanged(words, reading.unsupported);
  if (options.report == ReportFormat::kNone) return result;
  const report::Measure measure = report::CountInstructions(words);
  result.report = report::FormatReport({options.report_name, measure, measure}, options.report);
  return result;
}

}  // namespace spvfold::driver
