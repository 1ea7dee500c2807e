#include "cli/steps.h"

#include <chrono>
#include <deque>
#include <utility>

#include "cli/blame.h"
#include "cli/files.h"
#include "cli/pipeline.h"
#include "cli/system.h"
#include "cli/values.h"
#include "driver/input.h"

namespace spvfold::cli {

namespace {

// Gives the errors, and appends the warnings.
Status Tell(std::span<const Diagnostic> diagnostics, std::string_view name, std::string& log) {
  std::string errors;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity == Severity::kError) {
      errors += (errors.empty() ? "" : "\n") + diagnostic.message;
    } else {
      log += FormatMessage(diagnostic.severity, name, diagnostic.message);
    }
  }
  return errors.empty() ? Status() : Status::Error(errors);
}

Result FoldOrBake(const Step& step, const Options& options, const std::vector<uint32_t>& words,
                  const driver::Input* read, driver::Input::Details* details = nullptr) {
  if (read != nullptr)
    return step.only_bakes ? read->Bake(options) : read->Fold(options, {}, details);
  return step.only_bakes ? driver::Input(words).Bake(options) : Fold(words, options);
}

Status Take(Result& result, std::string_view name, std::vector<uint32_t>& words, std::string& log) {
  if (Status status = Tell(result.diagnostics, name, log); !status.ok()) return status;
  log += result.report;
  words = std::move(result.words);
  return {};
}

class Runner {
 public:
  Runner(const Command& command, std::span<const Job> jobs,
         std::span<const driver::Input* const> read, Unit& unit, std::string& log)
      : command_(command), jobs_(jobs), read_(read.begin(), read.end()), unit_(unit), log_(log) {}

  Status Run() {
    if (preshader_.enabled) {
      if (Status status = PlacePreshader(Inputs(), preshader_); !status.ok()) return status;
    }
    for (const Step& step : command_.steps) {
      if (Status status = step.is_stock() ? StockStep(step) : OwnStep(step); !status.ok())
        return status;
      read_.clear();
    }
    return {};
  }

 private:
  std::vector<driver::NamedInput> Inputs() {
    std::vector<driver::NamedInput> inputs;
    for (size_t i = 0; i < jobs_.size(); ++i) {
      if (read_.size() == i) read_.push_back(&own_.emplace_back(unit_.modules[i]));
      inputs.push_back({read_[i], jobs_[i].name_in_pipeline()});
    }
    return inputs;
  }

  Status StockStep(const Step& step) {
    for (size_t i = 0; i < jobs_.size(); ++i) {
      const Status status = RunStockStep(step, command_.tools, unit_.modules[i], log_);
      if (!status.ok())
        return About(jobs_, i, BlameStockStep(step, command_.tools, unit_.modules[i], status));
    }
    return {};
  }

  // Folding obeys the options that watch the stock passes.
  Status OwnStep(const Step& step) {
    PrintIfAsked("; IR before pass fold\n");
    const auto start = std::chrono::steady_clock::now();
    if (Status status = Fold(step); !status.ok()) return status;
    if (command_.tools.time_report) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      log_ += "fold: " + std::to_string(time.count()) + " s of wall time\n";
    }
    PrintIfAsked("; IR after pass fold\n");
    for (size_t i = 0; i < jobs_.size() && command_.tools.validate_after_all; ++i) {
      const Status status = interop::Validate(unit_.modules[i], command_.tools);
      if (!status.ok())
        return About(jobs_, i, Status::Error("invalid after folding: " + status.message()));
    }
    return {};
  }

  Options OptionsOf(const Step& step, size_t index) const {
    Options options = StepOptions(command_, step, jobs_[index]);
    options.preshader.binding = preshader_.binding;
    options.preshader.offset = preshader_.offset;
    options.preshader.from = preshader_.from;
    // An earlier step may have dropped a block that was named.
    options.ignore_unknown_names |= &step != command_.steps.data();
    return options;
  }

  Status Fold(const Step& step) {
    LinkResult linked;
    driver::Reporting together;
    const bool reports = step.finishes && command_.fold.report != ReportFormat::kNone;
    if (reports) Inputs();
    if (command_.links && step.finishes) {
      linked = driver::Link(Inputs(), OptionsOf(step, 0), &together);
      if (Status status = Tell(linked.diagnostics, jobs_[0].pipeline, log_); !status.ok())
        return status;
    }
    for (size_t i = 0; i < jobs_.size(); ++i) {
      driver::Input::Details details;
      Result result = linked.ok ? std::move(linked.stages[i])
                                : FoldOrBake(step, OptionsOf(step, i), unit_.modules[i],
                                             read_.empty() ? nullptr : read_[i], &details);
      unit_.canonical = details.specialized;
      if (!command_.prints_reports) result.report.clear();
      if (reports && result.ok)
        Keep(i, linked.ok ? std::span(together.reports).subspan(i) : details.reporting.reports,
             result);
      if (const Status status = Take(result, jobs_[i].input, unit_.modules[i], log_); !status.ok())
        return About(jobs_, i, status);
      if (!step.finishes) continue;
      unit_.preshader = std::move(result.preshader);
      unit_.header = std::move(result.preshader_header);
    }
    return {};
  }

  // There is no report of a module that holds something unknown.
  void Keep(size_t index, std::span<report::Report> reports, const Result& result) {
    Unit::Finished& finished = unit_.finished.emplace_back();
    if (reports.empty()) {
      finished.report.before = finished.report.after = report::CountInstructions(result.words);
    } else {
      finished.report = std::move(reports[0]);
    }
    if (command_.summary.empty()) return;
    finished.input = read_[index]->words();
    finished.result = result.words;
  }

  void PrintIfAsked(const char* heading) {
    for (size_t i = 0; i < jobs_.size() && command_.tools.print_all; ++i) {
      std::string text;
      const Status status = interop::Disassemble(unit_.modules[i], text);
      log_ += heading + (status.ok() ? text : status.message()) + "\n";
    }
  }

  const Command& command_;
  std::span<const Job> jobs_;
  std::vector<const driver::Input*> read_;  // Of the modules as they are, or empty.
  std::deque<driver::Input> own_;
  PreshaderOptions preshader_ = command_.fold.preshader;
  Unit& unit_;
  std::string& log_;
};

}  // namespace

Status About(std::span<const Job> jobs, size_t index, const Status& status) {
  return status.ok() || jobs.size() == 1
             ? status
             : Status::Error(jobs[index].name_in_pipeline() + ": " + status.message());
}

Status RunSteps(const Command& command, std::span<const Job> jobs,
                std::span<const driver::Input* const> read, Unit& unit, std::string& log) {
  return Runner(command, jobs, read, unit, log).Run();
}

Status RunOwnStep(const Step& step, const Options& options, std::vector<uint32_t>& words,
                  std::string& log) {
  Result result = FoldOrBake(step, options, words, nullptr);
  return Take(result, options.report_name, words, log);
}

Status RunStockStep(const Step& step, const interop::Settings& settings,
                    std::vector<uint32_t>& words, std::string& log) {
  enum { kLog, kError, kModule };
  const auto work = [&](size_t) {
    std::string printed;
    std::vector<uint32_t> result = words;
    const Status status = interop::RunStockPasses(step.stock_flags, settings, result, printed);
    return system::Reply{printed, status.message(), std::string(AsBytes(result))};
  };
  Status ended;
  system::Reply reply;
  const auto finish = [&](size_t, const Status& status, system::Reply given) {
    ended = status;
    reply = std::move(given);
  };
  system::RunApart({.count = 1, .run = work, .finish = finish}, 1);
  if (!ended.ok()) return ended;
  log += reply[kLog];
  if (!reply[kError].empty()) return Status::Error(reply[kError]);
  words = AsWords(reply[kModule]);
  return {};
}

}  // namespace spvfold::cli
