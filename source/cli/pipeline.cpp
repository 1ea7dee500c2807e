#include "cli/pipeline.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <future>
#include <new>

#include "bake/code_key.h"
#include "cli/blame.h"
#include "cli/files.h"
#include "cli/input.h"
#include "cli/overwrites.h"
#include "cli/paths.h"
#include "cli/steps.h"
#include "cli/study.h"
#include "cli/values.h"
#include "driver/reads.h"
#include "preshader/header.h"
#include "preshader/placement.h"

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

Status Transform(const Command& command, std::span<const Job> jobs,
                 std::span<const driver::Input* const> read, Unit& unit, Outcome& outcome) {
  const bool validates = ValidatesResult(command);
  const Unit input =
      validates || command.verify.enabled || !command.summary.empty() ? unit : Unit();
  Status status = RunSteps(command, jobs, read, unit, outcome.log);
  // A step that failed may only have stumbled over what an earlier one broke.
  for (size_t i = 0; i < jobs.size() && validates; ++i) {
    if (!status.ok() && interop::Validate(unit.modules[i], command.tools).ok()) continue;
    const Status invalid = ValidateResult(command, jobs[i], input.modules[i], unit.modules[i]);
    if (!invalid.ok()) return About(jobs, i, invalid);
  }
  const PreshaderOptions& preshader = command.fold.preshader;
  if (status.ok() && (preshader.binding || preshader.into != PreshaderTarget::kOwnBlock) &&
      !command.links && Preshader(unit.preshader).size() != 0)
    outcome.preshader_stage =
        static_cast<uint8_t>(preshader::DefaultBinding(driver::Input(unit.modules[0]).module()));
  if (status.ok() && command.verify.enabled)
    status = VerifyResult(command, jobs, input, unit, outcome);
  if (status.ok()) Study(command, jobs, input, unit, outcome);
  return status;
}

Status Encode(std::span<const uint32_t> words, bool as_assembly, std::string& bytes) {
  if (as_assembly) return interop::Disassemble(words, bytes);
  bytes = AsBytes(words);
  return {};
}

// Folding is safe on any module, so on a free core it need not wait for the validator. Stock passes
// are not, and no thread may run while they fork.
Status ValidateAndTransform(const Command& command, const Job& job, Unit& unit, Outcome& outcome) {
  constexpr size_t kWordsWorthAThread = 4096;
  const bool beside = !command.skip_validation && !command.verify.enabled &&
                      unit.modules[0].size() >= kWordsWorthAThread &&
                      2 * command.jobs.size() <= Cores(command) && !RunsStockPasses(command);
  if (!beside) {
    const Status status = ValidateInput(unit.modules[0], command);
    return status.ok() ? Transform(command, {&job, 1}, {}, unit, outcome) : status;
  }
  std::future<Status> validation =
      std::async([&command, words = unit.modules[0]] { return ValidateInput(words, command); });
  const Status folding = Transform(command, {&job, 1}, {}, unit, outcome);
  const Status status = validation.get();
  if (!status.ok()) outcome.log.clear();
  return status.ok() ? folding : status;
}

Status ReadFoldAndWrite(const Command& command, const Job& job, Outcome& outcome) {
  Unit unit;
  Status status = ReadModule(job.input, command, unit.modules.emplace_back());
  if (!status.ok()) return status;
  if (const Status again = CheckNotSplitInPlace(command, job, unit.modules[0]); !again.ok()) {
    outcome.log +=
        FormatMessage(Severity::kWarning, job.input, "left unchanged: " + again.message());
    return {};
  }
  status = ValidateAndTransform(command, job, unit, outcome);
  if (command.writes_nothing) return status;
  std::deque<std::string> encoded;
  std::vector<OutputFile> files;
  for (const std::string& path : job.preshaders) {
    encoded.push_back(unit.header);
    if (status.ok() && &path != job.header())
      status = EncodePreshader(unit.preshader, path, encoded.back());
    if (status.ok()) files.push_back({path, encoded.back()});
  }
  if (status.ok() && command.write_assembly)
    status = interop::Disassemble(unit.modules[0], encoded.emplace_back());
  if (status.ok())
    files.push_back(
        {job.output, command.write_assembly ? encoded.back() : AsBytes(unit.modules[0])});
  return status.ok() ? WriteTogether(files) : status;
}

Status Make(const Command& command, std::span<const Job> jobs,
            std::span<const driver::Input* const> inputs, Outcome& outcome) {
  Unit unit;
  // Our own steps take what has been read.
  const bool needs_words = command.steps[0].is_stock() || command.tools.print_all ||
                           command.verify.enabled || !command.summary.empty() ||
                           ValidatesResult(command);
  for (const driver::Input* input : inputs)
    unit.modules.push_back(needs_words ? input->words() : std::vector<uint32_t>());
  if (Status status = Transform(command, jobs, inputs, unit, outcome); !status.ok()) return status;
  std::vector<std::string> reads(jobs.size());
  if (!command.pipelines.empty()) reads = DescribeReads(inputs, unit.modules, unit.preshader);
  for (const std::vector<uint32_t>& words : unit.modules) {
    if (Status status = Encode(words, command.write_assembly, outcome.products.emplace_back());
        !status.ok())
      return status;
    outcome.products.emplace_back(
        command.varies() && !unit.canonical ? AsBytes(bake::CodeKey(words)) : "");
    outcome.products.push_back(std::move(reads[&words - unit.modules.data()]));
  }
  outcome.products.emplace_back(AsBytes(unit.preshader));
  return {};
}

template <typename Work>
Outcome Attempt(std::span<const Job> jobs, const Work& work) {
  Outcome outcome;
  Status status;
  try {
    status = work(outcome);
  } catch (const std::bad_alloc&) {
    status = Status::Error("out of memory");
  }
  if (!status.ok()) {
    outcome.code = ExitCode::kBadInput;
    outcome.log += FormatMessage(
        Severity::kError, jobs.size() == 1 ? jobs[0].input : jobs[0].pipeline, status.message());
    outcome.records.clear();
    for (size_t i = 0; i < jobs.size(); ++i) {
      const bool differs =
          i < outcome.verdicts.size() && outcome.verdicts[i] == verify::Verdict::kDifferent;
      outcome.records.push_back(summary::FailedRecord(InputName(jobs[i].input), status.message(),
                                                      differs ? "different" : ""));
    }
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
  return {.code = ExitCode::kBadInput,
          .log = FormatMessage(Severity::kError, path, status.message()),
          .records = {summary::FailedRecord(path, status.message())}};
}

Outcome RunJob(const Command& command, const Job& job) {
  return Attempt({&job, 1},
                 [&](Outcome& outcome) { return ReadFoldAndWrite(command, job, outcome); });
}

Outcome MakeUnit(const Command& command, std::span<const Job> jobs,
                 std::span<const driver::Input* const> inputs) {
  return Attempt(jobs, [&](Outcome& outcome) { return Make(command, jobs, inputs, outcome); });
}

void WarnOfSharedBinding(const Command& command, std::span<const Job> jobs,
                         std::span<const Outcome> outcomes) {
  const auto first =
      std::ranges::find_if(outcomes, [](const Outcome& o) { return o.preshader_stage != 0; });
  const auto second = std::find_if(first, outcomes.end(), [&](const Outcome& o) {
    return o.preshader_stage != 0 && o.preshader_stage != first->preshader_stage;
  });
  if (second == outcomes.end()) return;
  const auto input = [&](auto outcome) {
    return jobs[(outcome - outcomes.begin()) * jobs.size() / outcomes.size()].input;
  };
  const std::string text =
      input(first) + " and " + input(second) + " each get results of their own at " +
      command.preshader_binding + command.preshader_into +
      ", so they cannot share a pipeline; link them, or leave out --preshader-" +
      (command.preshader_into.empty() ? "binding" : "into");
  std::fputs(FormatMessage(Severity::kWarning, "", text).c_str(), stderr);
}

Status EncodePreshader(std::span<const uint32_t> words, const std::string& path,
                       std::string& bytes) {
  if (!path.ends_with(".h")) return Encode(words, path.ends_with(".spvasm"), bytes);
  preshader::Program program;
  Status status = ReadProgram(words, program);
  if (status.ok()) bytes = PrintHeader(program, ToString(ToPath(path).stem()));
  return status;
}

}  // namespace spvfold::cli
