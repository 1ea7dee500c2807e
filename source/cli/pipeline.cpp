#include "cli/pipeline.h"

#include <chrono>
#include <new>

#include "api/input.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/values.h"

namespace spvfold::cli {
namespace {

class Pipeline {
 public:
  Pipeline(const Command& command, const Job& job, Outcome& outcome)
      : command_(command), job_(job), outcome_(outcome) {}

  Status Run() {
    if (Status status = LoadModule(job_.input, command_, words_); !status.ok()) return status;
    const std::vector<uint32_t> input = command_.verify.enabled ? words_ : std::vector<uint32_t>();
    for (const Step& step : command_.steps) {
      Status status = !step.is_stock() ? FoldStep(step)
                                       : interop::RunStockPasses(step.stock_flags, command_.tools,
                                                                 words_, outcome_.log);
      if (!status.ok()) return status;
    }
    if (command_.verify.enabled) {
      Status status = VerifyResult(command_, job_.input, input, words_, outcome_);
      if (!status.ok()) return status;
    }
    return Write();
  }

 private:
  // Folding obeys the options that watch the stock passes.
  Status FoldStep(const Step& step) {
    PrintIfAsked("; IR before pass fold\n");
    const auto start = std::chrono::steady_clock::now();
    if (Status status = FoldWords(step); !status.ok()) return status;
    if (command_.tools.time_report) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      outcome_.log += "fold: " + std::to_string(time.count()) + " s of wall time\n";
    }
    PrintIfAsked("; IR after pass fold\n");
    if (!command_.tools.validate_after_all) return {};
    const Status status = interop::Validate(words_, command_.tools);
    return status.ok() ? status : Status::Error("invalid after folding: " + status.message());
  }

  Status FoldWords(const Step& step) {
    const Options options = StepOptions(command_, step, job_);
    Result result = step.only_bakes ? api::Input(words_).Bake(options) : Fold(words_, options);
    std::string errors;
    for (const Diagnostic& diagnostic : result.diagnostics) {
      if (diagnostic.severity == Severity::kError) {
        errors += (errors.empty() ? "" : "\n") + diagnostic.message;
      } else {
        outcome_.log += FormatMessage(diagnostic.severity, job_.input, diagnostic.message);
      }
    }
    if (!result.ok) return Status::Error(errors);
    outcome_.log += result.report;
    words_ = std::move(result.words);
    return {};
  }

  void PrintIfAsked(const char* heading) {
    if (!command_.tools.print_all) return;
    std::string text;
    const Status status = interop::Disassemble(words_, text);
    outcome_.log += heading + (status.ok() ? text : status.message()) + "\n";
  }

  Status Write() {
    std::string text;
    std::string_view bytes(reinterpret_cast<const char*>(words_.data()),
                           words_.size() * sizeof(uint32_t));
    if (command_.write_assembly) {
      if (Status status = interop::Disassemble(words_, text); !status.ok()) return status;
      bytes = text;
    }
    const Status status = WriteFile(job_.output, bytes);
    if (status.ok()) return {};
    const std::string name = job_.output == "-" ? "standard output" : job_.output;
    return Status::Error("cannot write " + name + ": " + status.message());
  }

  const Command& command_;
  const Job& job_;
  Outcome& outcome_;
  std::vector<uint32_t> words_;
};

}  // namespace

std::string FormatMessage(Severity severity, std::string_view path, std::string_view text) {
  std::string line = severity == Severity::kError ? "spirv-fold: error: " : "spirv-fold: warning: ";
  if (!path.empty()) line.append(InputName(path)).append(": ");
  return line.append(text).append("\n");
}

Outcome RunJob(const Command& command, const Job& job) {
  Outcome outcome;
  Status status;
  try {
    status = Pipeline(command, job, outcome).Run();
  } catch (const std::bad_alloc&) {
    status = Status::Error("out of memory");
  }
  if (!status.ok()) {
    outcome.code = ExitCode::kBadInput;
    outcome.log += FormatMessage(Severity::kError, job.input, status.message());
  }
  return outcome;
}

}  // namespace spvfold::cli
