// Folding a module that has been read.
#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include "bake/baking.h"
#include "bake/fold.h"
#include "binary/reader.h"
#include "report/report.h"
#include "spvfold/spvfold.h"

namespace spvfold::api {

inline constexpr char kOutOfMemory[] = "out of memory";

Result Failure(const std::string& message);

// What `run` gives, or a failure if memory runs out.
template <typename Run>
Result Guarded(const Run& run) noexcept {
#if defined(__cpp_exceptions)
  try {
    return run();
  } catch (const std::exception&) {
    return Failure(kOutOfMemory);
  }
#else
  return run();
#endif
}

bool IsSwapped(std::span<const uint32_t> words);
std::vector<uint32_t> InHostOrder(std::span<const uint32_t> words);

// Takes a module that was read as regions, with the outcome of that, and uses it up.
// With `unfinished`, the report is left there for FinishReport.
Result FoldModule(ir::Module& module, const binary::Reading& reading, const Options& options,
                  const bake::Baking& baking, report::Report* unfinished = nullptr);

// The same as FoldModule, for options without a report or a preshader.
Result FoldPrepared(const bake::Prepared& prepared, const Options& options,
                    const bake::Baking& baking);

Status MakeSettings(const Options& options, rules::Settings& settings);

// These two complete a result that is ok.
void AttachPreshader(const preshader::Folded& folded, const PreshaderOptions& options,
                     Result& result);
void FinishReport(report::Report& report, std::span<const uint32_t> input, ReportFormat format,
                  Result& result);

}  // namespace spvfold::api
