#include "cli/pipeline.h"

#include <algorithm>
#include <chrono>
#include <new>

#include "api/input.h"
#include "bake/code_key.h"
#include "cli/blame.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/steps.h"
#include "cli/values.h"

namespace spvfold::cli {
namespace {

// Folding alone keeps a valid module valid. A stock pass may not, a baked constant may size a type,
// and an input that awaits legalization is not valid to begin with.
bool ValidatesResult(const Command& command) {
  const auto is_risky = [](const Step& step) {
    return step.is_stock() || step.bakes_values || step.freezes;
  };
  return !command.skip_validation &&
         (command.tools.before_hlsl_legalization || std::ranges::any_of(command.steps, is_risky));
}

class Pipeline {
 public:
  Pipeline(const Command& command, const Job& job, Outcome& outcome)
      : command_(command), job_(job), outcome_(outcome) {}

  Status Run() {
    if (Status status = LoadModule(job_.input, command_, words_); !status.ok()) return status;
    const Status status = Transform();
    return status.ok() ? Write() : status;
  }

  Status Make(const api::Input& input) {
    read_ = &input;
    words_ = input.words();
    if (Status status = Transform(); !status.ok()) return status;
    std::vector<std::string>& products = outcome_.products;
    products.resize(kProductCount);
    if (command_.varies()) products[kCodeKey] = AsBytes(bake::CodeKey(words_));
    return Encode(products[kModuleFile]);
  }

 private:
  Status Transform() {
    const bool validates = ValidatesResult(command_);
    const std::vector<uint32_t> input =
        validates || command_.verify.enabled ? words_ : std::vector<uint32_t>();
    for (const Step& step : command_.steps) {
      Status status = step.is_stock() ? StockStep(step) : FoldStep(step);
      read_ = nullptr;
      if (status.ok()) continue;
      // The step may only have stumbled over what an earlier one broke.
      if (validates && !interop::Validate(words_, command_.tools).ok()) break;
      return status;
    }
    if (validates) {
      if (Status status = ValidateResult(command_, job_, input, words_); !status.ok())
        return status;
    }
    if (command_.verify.enabled) {
      Status status = VerifyResult(command_, job_.input, input, words_, outcome_);
      if (!status.ok()) return status;
    }
    return {};
  }

  Status StockStep(const Step& step) {
    const Status status = RunStockStep(step, command_.tools, words_, outcome_.log);
    return status.ok() ? status : BlameStockStep(step, command_.tools, words_, status);
  }

  // Folding obeys the options that watch the stock passes.
  Status FoldStep(const Step& step) {
    PrintIfAsked("; IR before pass fold\n");
    const auto start = std::chrono::steady_clock::now();
    const Options options = StepOptions(command_, step, job_);
    if (Status status = RunOwnStep(step, options, words_, outcome_.log, read_); !status.ok())
      return status;
    if (command_.tools.time_report) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      outcome_.log += "fold: " + std::to_string(time.count()) + " s of wall time\n";
    }
    PrintIfAsked("; IR after pass fold\n");
    if (!command_.tools.validate_after_all) return {};
    const Status status = interop::Validate(words_, command_.tools);
    return status.ok() ? status : Status::Error("invalid after folding: " + status.message());
  }

  void PrintIfAsked(const char* heading) {
    if (!command_.tools.print_all) return;
    std::string text;
    const Status status = interop::Disassemble(words_, text);
    outcome_.log += heading + (status.ok() ? text : status.message()) + "\n";
  }

  Status Encode(std::string& bytes) const {
    if (command_.write_assembly) return interop::Disassemble(words_, bytes);
    bytes = AsBytes(words_);
    return {};
  }

  Status Write() {
    std::string bytes;
    if (Status status = Encode(bytes); !status.ok()) return status;
    return WriteOutput(job_.output, bytes);
  }

  const Command& command_;
  const Job& job_;
  Outcome& outcome_;
  std::vector<uint32_t> words_;
  const api::Input* read_ = nullptr;  // Until the first step has changed the words.
};

template <typename Work>
Outcome Attempt(const Job& job, const Work& work) {
  Outcome outcome;
  Status status;
  try {
    status = work(outcome);
  } catch (const std::bad_alloc&) {
    status = Status::Error("out of memory");
  }
  if (!status.ok()) {
    outcome.code = ExitCode::kBadInput;
    outcome.log += FormatMessage(Severity::kError, job.input, status.message());
  }
  return outcome;
}

}  // namespace

std::string FormatMessage(Severity severity, std::string_view path, std::string_view text) {
  std::string line = severity == Severity::kError ? "spirv-fold: error: " : "spirv-fold: warning: ";
  if (!path.empty()) line.append(InputName(path)).append(": ");
  return line.append(text).append("\n");
}

Outcome Failed(std::string_view path, const Status& status) {
  return {ExitCode::kBadInput, FormatMessage(Severity::kError, path, status.message())};
}

Outcome RunJob(const Command& command, const Job& job) {
  return Attempt(job, [&](Outcome& outcome) { return Pipeline(command, job, outcome).Run(); });
}

Outcome MakeModule(const Command& command, const Job& job, const api::Input& input) {
  return Attempt(job,
                 [&](Outcome& outcome) { return Pipeline(command, job, outcome).Make(input); });
}

}  // namespace spvfold::cli
