// spvfold::Preshader.

#include "api/guarded.h"
#include "preshader/runner.h"

namespace spvfold {

struct Preshader::State {
  preshader::Program program;
  Status status;
  preshader::Runner runner;
};

// There is no state if memory ran out, or after a move.
Preshader::Preshader(std::span<const uint32_t> words) noexcept {
  api::Guarded([&] {
    State state;
    state.status = ReadProgram(driver::InHostOrder(words), state.program);
    if (!state.status.ok()) state.program = {};
    if (state.status.ok()) state.runner = preshader::Runner(state.program);
    state_ = std::make_shared<State>(std::move(state));
    return Result{};
  });
}

std::string_view Preshader::error() const noexcept {
  return state_ ? std::string_view(state_->status.message()) : api::kOutOfMemory;
}

bool Preshader::in_push_constants() const noexcept { return state_ && !state_->program.slot.bound; }

DescriptorBinding Preshader::binding() const noexcept {
  if (!state_) return {};
  return {state_->program.slot.set, state_->program.slot.binding};
}

uint32_t Preshader::offset() const noexcept { return state_ ? state_->program.offset : 0; }

uint32_t Preshader::size() const noexcept { return state_ ? state_->program.size : 0; }

std::span<const PreshaderSource> Preshader::sources() const noexcept {
  return state_ ? state_->program.sources : std::span<const PreshaderSource>();
}

bool Preshader::Run(std::span<const std::span<const std::byte>> sources,
                    std::span<std::byte> result) const noexcept {
  if (!error().empty() || sources.size() != this->sources().size() || result.size() < size())
    return false;
  const auto run = [&] {
    return Result{.ok = state_->runner.Run(sources, result) <= preshader::Ran::kUndefined};
  };
  return api::Guarded(run).ok;
}

}  // namespace spvfold
