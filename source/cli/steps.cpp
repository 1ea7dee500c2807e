#include "cli/steps.h"

#include <utility>

#include "api/input.h"
#include "cli/child.h"
#include "cli/files.h"
#include "cli/pipeline.h"

namespace spvfold::cli {

Status RunOwnStep(const Step& step, const Options& options, std::vector<uint32_t>& words,
                  std::string& log, const api::Input* read) {
  Result result;
  if (read != nullptr) {
    result = step.only_bakes ? read->Bake(options) : read->Fold(options);
  } else {
    result = step.only_bakes ? api::Input(words).Bake(options) : Fold(words, options);
  }
  std::string errors;
  for (const Diagnostic& diagnostic : result.diagnostics) {
    if (diagnostic.severity == Severity::kError) {
      errors += (errors.empty() ? "" : "\n") + diagnostic.message;
    } else {
      log += FormatMessage(diagnostic.severity, options.report_name, diagnostic.message);
    }
  }
  if (!result.ok) return Status::Error(errors);
  log += result.report;
  words = std::move(result.words);
  return {};
}

Status RunStockStep(const Step& step, const interop::Settings& settings,
                    std::vector<uint32_t>& words, std::string& log) {
  enum { kLog, kError, kModule };
  const auto work = [&] {
    std::string printed;
    const Status status = interop::RunStockPasses(step.stock_flags, settings, words, printed);
    return Child::Reply{printed, status.message(), std::string(AsBytes(words))};
  };
  Child child;
  Child::Reply reply;
  if (Status status = child.Start(work); !status.ok()) return status;
  if (Status status = child.Finish(reply); !status.ok()) return status;
  log += reply[kLog];
  if (!reply[kError].empty()) return Status::Error(reply[kError]);
  words = AsWords(reply[kModule]);
  return {};
}

}  // namespace spvfold::cli
