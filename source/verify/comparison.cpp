#include "verify/comparison.h"

#include <algorithm>
#include <set>

#include "verify/difference.h"
#include "verify/random.h"

namespace spvfold::verify {
namespace {

constexpr Scalar kBool{eval::Kind::kBool, 1};
constexpr Scalar kAddress{.width = 64, .is_address = true};

// Inlining and lowering of exits can lengthen a run, but not by this much.
constexpr uint64_t kSecondBudgetFactor = 4;

// While a comparison has taken fewer steps, it tries more inputs than it must.
constexpr uint64_t kSpareSteps = 2'000'000;

constexpr uint32_t kMinNoisyRuns = 12;
constexpr uint32_t kMaxNoisyRuns = 256;
constexpr uint64_t kNoisyStepsPerBatch = 4'000'000;
constexpr uint32_t kRoundingUlps = 16;
constexpr size_t kMaxInputsShown = 48;

constexpr uint32_t kInRange = 1;

std::string PathIn(const Program& program, const Resource& resource, const Address& address) {
  const uint32_t offset = address.offset;
  if (address.key.kind == InterfaceKey::Kind::kAddress) {
    return "*" + Format(kAddress, uint64_t{address.key.major} << 32 | offset);
  }
  if (resource.emitted || address.key.kind == InterfaceKey::Kind::kCall ||
      address.key.kind == InterfaceKey::Kind::kReply) {
    const std::string number = std::to_string(offset % kCallsApart / kCallBytes);
    if (resource.emitted) return resource.prefix + " of vertex " + number;
    if (resource.parameters)
      return "word " + std::to_string(address.key.major) + " of a reply to call " + number;
    return (address.key.major == 0 ? "the opcode" : "value " + std::to_string(address.key.major)) +
           " of call " + number;
  }
  const std::string path = program.types.PathTo(resource.place, offset);
  if (program.types[resource.place.type].op == Op::OpTypeImage) {
    return resource.name + "[" + std::to_string(offset / 16 % 1024) + ", " +
           std::to_string(offset / 16 / 1024) + "][" + std::to_string(offset / 4 % 4) + "]";
  }
  if (!resource.prefix.empty()) return resource.prefix + path;
  return path.starts_with('.') ? path.substr(1) : resource.name + path;
}

}  // namespace

Comparison::Comparison(std::span<const Program, 2> programs, std::span<Machine, 2> machines,
                       const Inputs& inputs, const Options& options, Findings& findings)
    : programs_(programs),
      inputs_(inputs),
      options_(options),
      findings_(findings),
      machines_(machines) {
  if (programs[0].model == ExecutionModel::Geometry) return;  // Only what it emits counts.
  std::map<InterfaceKey, Site> sites;
  for (int side : {1, 0}) {
    for (const Port& port : programs_[side].outputs) {
      if (port.passed_on) continue;
      Site& site = sites[port.key];
      site.address.key = port.key;
      site.scalar = port.scalar;
      site.ports[side] = &port;
    }
  }
  for (const auto& [key, site] : sites) outputs_.push_back(site);
}

Status Comparison::Run(uint32_t share) {
  const Report& report = findings_.report;
  const uint64_t finished_before = report.trials;
  const uint64_t over_budget_before = report.over_budget_trials;
  const auto finished = [&] { return report.trials - finished_before; };
  const auto trials_for = [&](uint32_t counted) {
    const uint64_t per_trial = share * std::min(programs_[0].trial_size(), counted);
    return std::max<uint64_t>((options_.invocations + per_trial - 1) / per_trial, 1);
  };
  // A workgroup's invocations share their uniforms, so a few large ones would try too few values.
  const uint64_t needed = trials_for(32);
  const uint64_t welcome = trials_for(4);

  uint64_t attempts = 0;
  for (uint64_t steps = 0;;) {
    const bool cheap = steps < kSpareSteps / share;
    const bool costly = steps > kSpareSteps * 8 / share;
    const uint64_t wanted = cheap ? welcome : needed;
    if (finished() >= wanted || attempts >= wanted * (cheap ? 64 : costly ? 1 : 4)) break;
    const uint64_t count = std::min<uint64_t>(machines_[0].batch_trials(), wanted - finished());
    first_trial_ = findings_.next_trial;
    steps += CompareBatch(eval::LowBits(static_cast<int>(count)));
    findings_.next_trial += count;
    attempts += count;
  }
  if (finished() * 6 >= needed) return {};
  return Status::Error((report.over_budget_trials - over_budget_before) * 2 >= attempts
                           ? "the first module runs past the step budget on most inputs"
                           : "the first module's behaviour is undefined on most inputs");
}

Bits Comparison::Read(int side, const Site& site) const {
  const Machine& machine = machines_[side];
  const auto& [trial, key, offset] = site.address;
  const bool finished = machine.end(trial) == TrialEnd::kFinished;
  const bool is_discard = key.kind == InterfaceKey::Kind::kDiscard;
  if (!site.resource && !site.ports[0] && !site.ports[1] && !is_discard) {
    return finished && (offset != kInRange || !machine.WentOutside(trial));
  }
  if (!finished) return std::nullopt;
  if (site.resource) return machine.ReadBuffer(*site.resource, site.address, site.scalar);
  if (is_discard) return machine.Discarded(trial, offset);
  if (!site.ports[side] || machine.Discarded(trial, offset)) return std::nullopt;
  return machine.ReadPort(*site.ports[side], trial, offset);
}

// Where every bit must match, no device may choose.
Device Comparison::NextDevice() {
  const uint32_t turn = findings_.batches++ % 4;
  if (turn % 2 == 0 || options_.exact()) return Device::kPlain;
  const bool relaxes = programs_[0].relaxes || programs_[1].relaxes;
  return turn == 3 && relaxes ? Device::kHalving : Device::kFusing;
}

// Returns the steps that the first module took.
uint64_t Comparison::CompareBatch(LaneMask trials) {
  Report& report = findings_.report;
  device_ = NextDevice();
  const uint64_t steps = machines_[0].Run(first_trial_, trials, options_.step_budget, {device_});
  ForEachLane(trials, [&](int trial) {
    const TrialEnd end = machines_[0].end(trial);
    if (end == TrialEnd::kFinished) return;
    ++(end == TrialEnd::kUndefined ? report.undefined_trials : report.over_budget_trials);
    trials &= ~(LaneMask{1} << trial);
  });
  if (trials == 0) return steps;
  machines_[1].Run(first_trial_, trials, options_.step_budget * kSecondBudgetFactor, {device_});

  mismatches_.clear();
  ForEachLane(trials, [&](int index) {
    const auto trial = static_cast<uint32_t>(index);
    const TrialEnd end = machines_[1].end(trial);
    ++report.trials;
    report.invocations += programs_[0].trial_size();
    if (end == TrialEnd::kFinished) {
      for (uint32_t i = 0; i < programs_[0].trial_size(); ++i) CompareOutputs(trial, i);
      if (machines_[1].WentOutside(trial) && !machines_[0].WentOutside(trial))
        mismatches_.push_back({{{trial, {}, kInRange}, kBool}, 1, 0});
      return;
    }
    trials &= ~(LaneMask{1} << trial);
    if (end == TrialEnd::kOverBudget) ++findings_.stalled_trials;
    if (end == TrialEnd::kUndefined && !IsWild(trial))
      mismatches_.push_back({{{trial}, kBool}, 1, 0});
  });
  CompareBuffers(trials);

  const int suspects = std::popcount(MismatchedTrials());
  if (!options_.exact() && options_.allowance != Allowance::kNone) RemoveSensitive(steps);
  const int faulty = std::popcount(MismatchedTrials());
  report.faulty_trials += faulty;
  report.sensitive_trials += suspects - faulty;
  if (faulty != 0 && !report.counterexample) report.counterexample = Explain(mismatches_[0]);
  return steps;
}

void Comparison::CompareOutputs(uint32_t trial, uint32_t invocation) {
  if (machines_[0].Discarded(trial, invocation) || machines_[1].Discarded(trial, invocation)) {
    return Check({{trial, {InterfaceKey::Kind::kDiscard}, invocation}, kBool}, kDiscardName);
  }
  for (Site site : outputs_) {
    if (invocation != 0 && site.ports[site.ports[0] ? 0 : 1]->shared) continue;
    site.address.trial = trial;
    site.address.offset = invocation;
    if (site.ports[0]) {
      Check(site, site.ports[0]->variable);
    } else if (const Bits extra = Read(1, site)) {
      mismatches_.push_back({site, std::nullopt, extra});
    }
  }
}

void Comparison::CompareBuffers(LaneMask trials) {
  std::vector<Site> sites;
  for (int side : {0, 1}) {
    for (const auto& [address, scalar] : machines_[side].writes().Written()) {
      if (!(trials >> address.trial & 1)) continue;
      const Resource* resource = &programs_[side].ResourceOf(address.key);
      if (resource->passed_on) continue;
      sites.push_back({.address = address, .scalar = scalar, .resource = resource, .owner = side});
    }
  }
  std::ranges::stable_sort(sites, {}, &Site::address);
  const Site* last = nullptr;
  for (const Site& site : sites) {
    if (!last || last->address != site.address || last->scalar.width < site.scalar.width) {
      Check(site, site.resource->name);
    }
    last = &site;
  }
}

void Comparison::Check(const Site& site, const std::string& name) {
  std::vector<OutputReport>& outputs = findings_.report.outputs;
  const auto [found, fresh] = findings_.outputs.try_emplace(name, outputs.size());
  OutputReport* const output =
      fresh ? &outputs.emplace_back(OutputReport{name}) : &outputs[found->second];
  const Bits first = Read(0, site);
  const Bits second = Read(1, site);
  if (!first) {
    ++output->undefined;
    return;
  }
  ++output->compared;
  if (second && !IsWild(site.address.trial)) {
    const Difference difference = Measure(site.scalar, *first, *second);
    output->max_absolute = std::max(output->max_absolute, difference.absolute);
    output->max_relative = std::max(output->max_relative, difference.relative);
    output->max_ulp = std::max(output->max_ulp, difference.ulp);
  }
  if (Differs(site, *first, second)) mismatches_.push_back({site, first, second});
}

bool Comparison::IsWild(uint32_t trial) const {
  return !options_.exact() && inputs_.EdgeOf(first_trial_ + trial) == Edge::kWild;
}

// A NaN or an infinity in an input need not reach the result, but it must not begin to.
bool Comparison::Differs(const Site& site, uint64_t first, Bits second) const {
  if (IsWild(site.address.trial))
    return site.scalar.is_float() && IsFinite(site.scalar, first) && second &&
           !IsFinite(site.scalar, second);
  if (programs_[0].assumes_finite && IsNaN(site.scalar, first)) return false;
  return !second || !Agree(site.scalar, first, *second, options_);
}

// Rounding errors come first, then errors of that size in the inputs as well, and now and then
// inputs that move as far as the tolerance.
Noise Comparison::NoiseForRun(uint32_t run) const {
  // A result may rest on several cancellations, which random runs rarely make exact all at once.
  if (run == 1) return {.cancels_all = true};
  Noise noise{.seed = Mix(options_.seed, run),
              .result_ulps = std::min(1u << std::min(run / 2, 31u), kRoundingUlps)};
  if (run >= 8 && run % 2 == 1) noise.input_ulps = kRoundingUlps;
  if (run >= 8 && run % 4 == 3 && options_.allowance == Allowance::kNoise) {
    const double ulps = std::min(options_.relative_tolerance, 0.01) * 0x1p23;
    noise.input_ulps = std::max(static_cast<uint32_t>(ulps), kRoundingUlps);
  }
  return noise;
}

// Whether the first module's noisy run shows that the result was never to be relied on.
bool Comparison::Explains(const Mismatch& mismatch, const Noise& noise) const {
  if (!mismatch.first) return false;
  const Scalar scalar = mismatch.site.scalar;
  const Bits noisy = Read(0, mismatch.site);
  // Only rounding excuses a NaN. A guard is there for the very input that it is given.
  if (!IsFinite(scalar, mismatch.second) && IsFinite(scalar, mismatch.first))
    return noise.input_ulps == 0 &&
           (!IsFinite(scalar, noisy) || NearlyOverflows(scalar, *mismatch.first));
  if (noise.input_ulps > kRoundingUlps) {
    // So much noise excuses only a jump, and only by making that very jump.
    return noisy && mismatch.second && Agree(scalar, *noisy, *mismatch.second, options_) &&
           !Agree(scalar, *mismatch.first, *mismatch.second, options_, 100);
  }
  if (!noisy) return true;
  if (!mismatch.second) return false;
  return 2 * Measure(scalar, *mismatch.first, *noisy).absolute >=
         Measure(scalar, *mismatch.first, *mismatch.second).absolute;
}

void Comparison::RemoveSensitive(uint64_t steps_per_run) {
  if (mismatches_.empty()) return;
  const auto rerun = [&](const Conditions& conditions) {
    machines_[0].Run(first_trial_, MismatchedTrials(), options_.step_budget, conditions);
    std::erase_if(mismatches_,
                  [&](const Mismatch& entry) { return Explains(entry, conditions.noise); });
  };
  // Folding changes which products a device can fuse, and what it computes in halves.
  Pins pins;
  const bool pinned = options_.allowance == Allowance::kRounding && device_ == Device::kPlain;
  if (pinned || device_ != Device::kPlain) rerun({.pins = pinned ? &pins : nullptr});
  // Once the verdict is plain, more runs would only refine a count.
  const bool settled = findings_.has_fault();
  const uint64_t affordable = kNoisyStepsPerBatch / std::max<uint64_t>(steps_per_run, 1);
  const uint64_t runs =
      settled ? 1 : std::clamp<uint64_t>(affordable, kMinNoisyRuns, kMaxNoisyRuns);
  for (uint32_t run = 0; run < runs && !mismatches_.empty(); ++run)
    rerun({device_, NoiseForRun(settled ? 7 : run), pinned ? &pins : nullptr});
}

LaneMask Comparison::MismatchedTrials() const {
  LaneMask trials = 0;
  for (const Mismatch& mismatch : mismatches_) trials |= LaneMask{1} << mismatch.site.address.trial;
  return trials;
}

std::string Comparison::NameOf(const Site& site) const {
  if (site.resource) return PathIn(programs_[site.owner], *site.resource, site.address);
  if (site.ports[0] || site.ports[1]) return site.ports[site.ports[0] ? 0 : 1]->path;
  if (site.address.key.kind == InterfaceKey::Kind::kDiscard) return "discard";
  return site.address.offset == kInRange ? "every read is in range" : "behaviour is defined";
}

Counterexample Comparison::Explain(const Mismatch& mismatch) {
  const Site& site = mismatch.site;
  Counterexample example{NameOf(site), Format(site.scalar, mismatch.first),
                         Format(site.scalar, mismatch.second)};
  std::set<std::string> seen;
  const auto show = [&](const std::string& name, Scalar scalar, Bits bits) {
    if (!seen.insert(name).second) return;
    if (example.inputs.size() < kMaxInputsShown) {
      example.inputs.push_back({name, Format(scalar, bits)});
    } else {
      ++example.inputs_left_out;
    }
  };
  const bool own =
      site.ports[0] || site.ports[1] || site.address.key.kind == InterfaceKey::Kind::kDiscard;
  const uint32_t invocation = own ? site.address.offset : 0;
  example.device = device_ == Device::kFusing    ? "fuses products with sums"
                   : device_ == Device::kHalving ? "computes RelaxedPrecision in halves"
                                                 : "";
  machines_[0].Run(first_trial_, LaneMask{1} << site.address.trial, options_.step_budget,
                   {device_});
  for (const Port& port : programs_[0].inputs) {
    if (port.variable.empty()) continue;
    const uint64_t trial = first_trial_ + site.address.trial;
    show(port.path, port.scalar,
         machines_[0].IsFed(port) ? machines_[0].ReadPort(port, site.address.trial, invocation)
                                  : inputs_.OfPort(programs_[0], port, trial, invocation, {}));
  }
  for (int side : {0, 1}) {
    std::vector<MemoryInput> log;
    machines_[side].set_log(&log);
    machines_[side].Run(first_trial_, LaneMask{1} << site.address.trial, options_.step_budget,
                        {device_});
    machines_[side].set_log(nullptr);
    std::stable_partition(log.begin(), log.end(), [](auto& in) { return in.resource->parameters; });
    std::set<Address> places;
    for (const MemoryInput& input : log) {
      if (!places.insert(input.address).second) continue;
      show(PathIn(programs_[side], *input.resource, input.address), input.scalar, input.bits);
    }
  }
  return example;
}

}  // namespace spvfold::verify
