#include "verify/machine.h"

#include <algorithm>

namespace spvfold::verify {
namespace {

constexpr LaneMask kAllLanes = ~LaneMask{0};

uint32_t StrideOf(const Program& program) {
  const uint32_t size = program.trial_size();
  return size <= kWaveLanes ? std::bit_ceil(size)
                            : (size + kWaveLanes - 1) / kWaveLanes * kWaveLanes;
}

uint32_t WaveCount(const Program& program) { return std::max(StrideOf(program) / kWaveLanes, 1u); }

}  // namespace

uint64_t Machine::Footprint(const Program& program) {
  return uint64_t{program.slots} * sizeof(Register) * WaveCount(program);
}

Machine::Machine(const Program& program, const Inputs& inputs, Machine* upstream)
    : program_(program),
      inputs_(inputs),
      upstream_(upstream),
      kernels_(*program.kernels),
      stride_(StrideOf(program)),
      waves_(WaveCount(program)),
      ends_(std::max(kWaveLanes / stride_, 1u)),
      epochs_(ends_.size()) {
  for (const Port& port : program.outputs) {
    if (program.feeds) passed_[port.key] = &port;
  }
  for (uint32_t i = 0; i < waves_.size(); ++i) {
    Wave& wave = waves_[i];
    wave.first_lane = i * kWaveLanes;
    wave.registers = std::make_unique<Register[]>(program.slots);
    wave.undefined.assign(program.slots, kAllLanes);
    for (const auto& [slot, word] : program.constants) {
      std::ranges::fill(wave.registers[slot].lanes, word);
      wave.undefined[slot] = 0;
    }
  }
}

uint64_t Machine::Run(uint64_t first_trial, LaneMask trials, uint64_t budget,
                      const Conditions& conditions) {
  first_trial_ = first_trial;
  budget_ = budget / waves_.size();  // So that a large workgroup takes no longer to give up on.
  conditions_ = conditions;
  visits_.clear();
  steps_ = outside_ = 0;
  std::ranges::fill(ends_, TrialEnd::kFinished);
  std::ranges::fill(epochs_, 0);
  shared_.assign(ends_.size() * program_.shared_words, {});
  writes_.Clear();
  for (Wave& wave : waves_) Start(wave, trials);

  while (std::ranges::any_of(waves_, [](const Wave& wave) { return !wave.waiting.empty(); })) {
    for (Wave& wave : waves_) {
      wave_ = &wave;
      registers_ = wave.registers.get();
      undefined_ = wave.undefined.data();
      RunToBarrier();
    }
    active_ = 1;
    PassBarrier();
  }
  return steps_;
}

void Machine::Start(Wave& wave, LaneMask trials) {
  wave_ = &wave;
  registers_ = wave.registers.get();
  undefined_ = wave.undefined.data();
  wave.alive = wave.killed = wave.helpers = wave.at_edges = 0;
  wave.steps = {};
  for (int lane = 0; lane < kWaveLanes; ++lane) {
    const bool runs = (trials >> TrialOf(lane) & 1) && InvocationOf(lane) < program_.trial_size();
    wave.alive |= LaneMask{runs} << lane;
    wave.at_edges |= LaneMask{inputs_.EdgeOf(first_trial_ + TrialOf(lane)) != Edge::kNone} << lane;
  }
  wave.waiting = {{0, wave.alive}};
  for (const Port& port : program_.inputs) {
    if (IsFed(port)) continue;
    ForEachLane(wave.alive, [&](int lane) {
      Put(port.slot, port.scalar.words(), lane,
          inputs_.OfPort(program_, port, first_trial_ + TrialOf(lane), InvocationOf(lane),
                         conditions_.noise));
    });
  }
  if (upstream_ != nullptr) Feed(trials);
}

// Each pixel of a quad sees one vertex, and which it is depends on the way of interpolating.
void Machine::Feed(LaneMask trials) {
  uint32_t first = 0;
  uint32_t count = 0;  // Of the trials that the upstream machine holds.
  ForEachLane(wave_->alive, [&](int lane) {
    const uint32_t trial = TrialOf(lane);
    if (trial >= first + count) {
      first = trial;
      count = upstream_->batch_trials();
      steps_ += upstream_->Run(first_trial_ + first,
                               trials >> first & eval::LowBits(static_cast<int>(count)), budget_,
                               conditions_);
    }
    if (const TrialEnd end = upstream_->end(trial - first); end != TrialEnd::kFinished)
      return Abandon(LaneMask{1} << lane, end);
    for (const Port& port : program_.inputs) {
      if (!IsFed(port)) continue;
      const uint32_t vertex = port.key.vertex != 0 ? port.key.vertex - 1
                              : port.flat          ? 0
                                                   : (InvocationOf(lane) + port.way) % 3;
      Put(port.slot, port.scalar.words(), lane, upstream_->Passed(port.key, trial - first, vertex));
    }
  });
}

Bits Machine::Passed(InterfaceKey key, uint32_t trial, uint32_t vertex) const {
  for (const uint32_t element : {0U, vertex + 1, 1U}) {
    key.vertex = element;
    const auto found = passed_.find(key);
    if (found == passed_.end()) continue;
    if (program_.model != ExecutionModel::Geometry)
      return ReadPort(*found->second, trial, vertex % program_.trial_size());
    if (!program_.resource_by_key.contains(key)) break;
    return ReadBuffer(program_.ResourceOf(key), {trial, key, vertex % 3 * kCallBytes},
                      found->second->scalar);
  }
  return std::nullopt;
}

void Machine::RunToBarrier() {
  while (!wave_->waiting.empty()) {
    const auto [block, lanes] = *wave_->waiting.begin();
    wave_->waiting.erase(wave_->waiting.begin());
    active_ = lanes & wave_->alive;
    if (active_ == 0) continue;
    const Step* const first = &program_.steps[program_.block_starts[block]];
    const Step* step = first;
    while (step->code < Code::kJump) step = Execute(step);
    if (Terminate(*step, block, static_cast<uint32_t>(step - first + 1))) return;
  }
}

// True if the wave must wait for the others.
bool Machine::Terminate(const Step& step, uint32_t block, uint32_t steps) {
  steps_ += steps;
  ForEachLane(active_, [&](int lane) { wave_->steps[lane] += steps; });
  switch (step.code) {
    case Code::kBarrier:
      Send(active_, block, step.b);
      if (waves_.size() > 1) return true;
      PassBarrier();
      break;
    case Code::kJump:
      Send(active_, block, step.b);
      break;
    case Code::kBranch: {
      Abandon(active_ & undefined_[step.a], TrialEnd::kUndefined);
      const LaneMask taken = kernels_.non_zero(registers_[step.a]);
      Send(active_ & taken, block, step.b);
      Send(active_ & ~taken, block, step.c);
      break;
    }
    case Code::kKill:
      wave_->killed |= active_;
      [[fallthrough]];
    case Code::kExit:
      wave_->alive &= ~active_;
      break;
    default:
      Abandon(active_, TrialEnd::kUndefined);
  }
  return false;
}

void Machine::Send(LaneMask lanes, uint32_t from, uint32_t to) {
  if (lanes == 0) return;
  wave_->waiting[to] |= lanes;
  if (to > from) return;
  ForEachLane(lanes, [&](int lane) {
    if (wave_->steps[lane] > budget_) Abandon(LaneMask{1} << lane, TrialEnd::kOverBudget);
  });
}

// Ends the whole trial of each of these lanes.
void Machine::Abandon(LaneMask lanes, TrialEnd end) {
  ForEachLane(lanes & wave_->alive, [&](int lane) {
    ends_[TrialOf(lane)] = end;
    if (stride_ < kWaveLanes) {
      wave_->alive &= ~(eval::LowBits(static_cast<int>(stride_)) << TrialOf(lane) * stride_);
    } else {
      for (Wave& wave : waves_) wave.alive = 0;
    }
  });
  active_ &= wave_->alive;
}

void Machine::PassBarrier() {
  LaneMask trials = 0;
  ForEachLane(active_, [&](int lane) { trials |= LaneMask{1} << TrialOf(lane); });
  ForEachLane(trials, [&](int trial) { ++epochs_[trial]; });
}

// Returns the next step.
const Step* Machine::Execute(const Step* step) {
  switch (step->code) {
    case Code::kApply:
      Apply(*step);
      break;
    case Code::kProducts:
      if (SumProducts(*step)) step += step->index;
      break;
    case Code::kCopy:
      Write(step->dst, registers_[step->a], undefined_[step->a]);
      break;
    case Code::kRelax:
      Relax(*step);
      break;
    case Code::kPin:
      Pin(*step);
      break;
    case Code::kTexel:
      Texel(*step);
      break;
    case Code::kClear:
      for (uint32_t i = 0; i < step->index; ++i) undefined_[step->dst + i] |= active_;
      break;
    case Code::kSelect:
      Select(*step);
      break;
    case Code::kCheckIndex:
      CheckIndex(*step);
      break;
    case Code::kHash:
      Hash(*step);
      break;
    case Code::kLoad:
      Load(*step);
      break;
    case Code::kStore:
      Store(*step);
      break;
    case Code::kOneByOne:
      OneByOne(step);
      step += step->index;
      break;
    case Code::kShuffle:
      Shuffle(*step);
      break;
    case Code::kBallot:
      Ballot(*step);
      break;
    case Code::kReduce:
      Reduce(*step);
      break;
    case Code::kDemote:
      wave_->helpers |= active_;
      break;
    case Code::kIsHelper:
      ForEachLane(active_, [&](int lane) { Put(step->dst, 1, lane, wave_->helpers >> lane & 1); });
      break;
    default:
      PassBarrier();
  }
  return step + 1;
}

void Machine::SetUndefined(Slot dst, LaneMask undefined) {
  undefined_[dst] = (undefined_[dst] & ~active_) | (undefined & active_);
}

void Machine::Write(Slot dst, const Register& value, LaneMask undefined) {
  kernels_.blend(active_, value, registers_[dst]);
  SetUndefined(dst, undefined);
}

LaneMask Machine::UndefinedOperands(const Routine& routine, const Slot* operands) const {
  LaneMask undefined = 0;
  for (uint32_t i = 0; i < routine.operand_words; ++i) undefined |= undefined_[operands[i]];
  const Op op = routine.operation->op;
  if (undefined == 0 || (op != Op::OpLogicalAnd && op != Op::OpLogicalOr)) return undefined;
  // False and anything is false: optimizers turn branches into such operations.
  for (uint32_t i = 0; i < routine.operand_words; ++i) {
    const LaneMask truth = kernels_.non_zero(registers_[operands[i]]);
    undefined &= undefined_[operands[i]] | (op == Op::OpLogicalAnd ? truth : ~truth);
  }
  return undefined;
}

void Machine::Apply(const Step& step) {
  const Routine& routine = program_.routines[step.index];
  const Slot* const operands = &program_.pool[step.a];
  LaneMask undefined = UndefinedOperands(routine, operands);
  LaneMask left = active_;
  if (routine.plan) {
    Arguments arguments{};
    for (uint32_t i = 0; i < routine.operand_words; ++i) arguments.in[i] = &registers_[operands[i]];
    if (active_ == wave_->alive) {  // No lane will ever want the old value.
      left &= routine.plan->Run(arguments, registers_[step.dst]);
    } else {
      Register result;
      left &= routine.plan->Run(arguments, result);
      kernels_.blend(active_, result, registers_[step.dst]);
    }
  }
  ForEachLane(left & ~undefined, [&](int lane) {
    uint32_t in[kMaxRoutineWords];
    uint32_t out[kMaxRoutineWords];
    for (uint32_t i = 0; i < routine.operand_words; ++i)
      in[i] = registers_[operands[i]].lanes[lane];
    if (!Evaluate(routine, in, out)) {
      undefined |= LaneMask{1} << lane;
      return;
    }
    for (uint32_t i = 0; i < routine.result_words; ++i)
      registers_[step.dst + i].lanes[lane] = out[i];
  });
  for (uint32_t i = 0; i < routine.result_words; ++i) SetUndefined(step.dst + i, undefined);
  if (routine.rounds && conditions_.noise.moves_results()) AddNoise(step, active_ & ~undefined);
}

void Machine::Texel(const Step& step) {
  Write(step.dst, registers_[step.a], undefined_[step.a]);
  ForEachLane(active_ & wave_->at_edges, [&](int lane) {
    uint32_t& bits = registers_[step.dst].lanes[lane];
    bits = std::bit_cast<uint32_t>(
        inputs_.OfTexel(first_trial_ + TrialOf(lane), std::bit_cast<float>(bits)));
  });
}

void Machine::Select(const Step& step) {
  const LaneMask first = kernels_.non_zero(registers_[step.a]);
  Register result = registers_[step.c];
  kernels_.blend(first, registers_[step.b], result);
  Write(step.dst, result,
        undefined_[step.a] | (first & undefined_[step.b]) | (~first & undefined_[step.c]));
}

void Machine::CheckIndex(const Step& step) {
  LaneMask outside = undefined_[step.a];
  for (int lane = 0; lane < kWaveLanes; ++lane) {
    outside |= LaneMask{registers_[step.a].lanes[lane] >= step.index} << lane;
  }
  Write(step.dst, registers_[step.a], outside);
}

bool Machine::Discarded(uint32_t trial, uint32_t invocation) const {
  const uint32_t lane = trial * stride_ + invocation;
  const Wave& wave = waves_[lane / kWaveLanes];
  return (wave.killed | wave.helpers) >> lane % kWaveLanes & 1;
}

Bits Machine::ReadPort(const Port& port, uint32_t trial, uint32_t invocation) const {
  const uint32_t lane = (trial * stride_ + invocation) % kWaveLanes;
  const Wave& wave = waves_[(trial * stride_ + invocation) / kWaveLanes];
  uint64_t bits = 0;
  for (uint32_t i = 0; i < port.scalar.words(); ++i) {
    const SharedWord word = port.shared
                                ? shared_[trial * program_.shared_words + port.slot + i]
                                : SharedWord{wave.registers[port.slot + i].lanes[lane],
                                             (wave.undefined[port.slot + i] >> lane & 1) == 0};
    if (!word.defined) return std::nullopt;
    bits |= uint64_t{word.bits} << 32 * i;
  }
  return bits;
}

Bits Machine::ReadBuffer(const Resource& resource, Address address, Scalar scalar) const {
  if (resource.emitted && !writes_.Holds(address)) return std::nullopt;
  const uint64_t initial = inputs_.OfMemory(resource, address.key, address.offset, scalar,
                                            first_trial_ + address.trial, {});
  return writes_.Read(address, scalar, initial, std::nullopt);
}

}  // namespace spvfold::verify
