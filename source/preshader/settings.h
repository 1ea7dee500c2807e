// A preshader's settings as people write them, in flags and in a pipelines file.
#pragma once

#include <optional>
#include <string>

#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::preshader {

// Each may be missing.
struct Settings {
  std::string binding;
  std::string into;
  std::optional<uint32_t> size;
};

// Over those that the options have. Messages put `prefix` before a setting's name.
Status ApplySettings(const Settings& settings, const std::string& prefix,
                     PreshaderOptions& options);

}  // namespace spvfold::preshader
