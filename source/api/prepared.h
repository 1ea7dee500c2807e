// What lies behind a PreparedModule.
#pragma once

#include "api/guarded.h"
#include "driver/input.h"

namespace spvfold {

struct PreparedModule::State : driver::Input {
  using Input::Input;
};

struct PreparedAccess {
  static Status InputsOf(std::span<const PreparedModule> modules,
                         std::vector<driver::NamedInput>& inputs) {
    for (const PreparedModule& module : modules) {
      if (!module.state_) return Status::Error(api::kOutOfMemory);
      inputs.push_back({module.state_.get()});
    }
    return {};
  }
};

}  // namespace spvfold
