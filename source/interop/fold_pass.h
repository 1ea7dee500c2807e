// Needs the private headers of SPIRV-Tools.
#pragma once

#include <string>
#include <utility>

#include "source/opt/pass.h"
#include "spvfold/spvfold.h"

namespace spvfold::interop {

class FoldPass : public spvtools::opt::Pass {
 public:
  explicit FoldPass(Options options, Result* result = nullptr)
      : options_(std::move(options)), result_(result) {}

  const char* name() const override { return "fold"; }

 private:
  Status Process() override;
  void Tell(spv_message_level_t level, const std::string& message) const;

  Options options_;
  Result* result_;
};

}  // namespace spvfold::interop
