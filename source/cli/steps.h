// Runs one step of the command on a module.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/command.h"

namespace spvfold::api {
class Input;
}

namespace spvfold::cli {

// Warnings and reports are appended to `log`. A failure leaves `words` as they were. `read`,
// if not null, holds the same words, and spares reading them again.
Status RunOwnStep(const Step& step, const Options& options, std::vector<uint32_t>& words,
                  std::string& log, const api::Input* read = nullptr);

// The same, in a child process: stock passes crash on some modules.
Status RunStockStep(const Step& step, const interop::Settings& settings,
                    std::vector<uint32_t>& words, std::string& log);

}  // namespace spvfold::cli
