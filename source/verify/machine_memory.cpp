// The steps that go lane by lane: memory and subgroup operations.
#include "verify/machine.h"
#include "verify/random.h"

namespace spvfold::verify {

Bits Machine::Get(Slot slot, uint32_t words, int lane) const {
  if ((undefined_[slot] | undefined_[slot + words - 1]) >> lane & 1) return std::nullopt;
  const uint64_t high = words == 2 ? registers_[slot + 1].lanes[lane] : 0;
  return high << 32 | registers_[slot].lanes[lane];
}

void Machine::Put(Slot slot, uint32_t words, int lane, Bits value) {
  const LaneMask bit = LaneMask{1} << lane;
  for (uint32_t i = 0; i < words; ++i) {
    registers_[slot + i].lanes[lane] = static_cast<uint32_t>(value.value_or(0) >> 32 * i);
    undefined_[slot + i] = value ? undefined_[slot + i] & ~bit : undefined_[slot + i] | bit;
  }
}

Accessor Machine::AccessorOf(int lane) const {
  return {atomic_ ? Accessor::kAtomic : static_cast<uint16_t>(InvocationOf(lane)),
          epochs_[TrialOf(lane)]};
}

// Nothing if the pointer is undefined, null or outside its variable.
std::optional<Machine::Target> Machine::Locate(const Step& step, int lane) const {
  if (undefined_[step.a] >> lane & 1) return std::nullopt;
  const uint32_t offset = step.index + registers_[step.a].lanes[lane];
  const uint32_t end = offset / 4 + step.scalar.words();
  Variable variable{step.memory, step.b};
  if (step.memory >= Memory::kChosen) {
    if (undefined_[step.b] >> lane & 1) return std::nullopt;
    const uint32_t number = registers_[step.b].lanes[lane];
    if (step.memory == Memory::kAddressed) {
      const InterfaceKey key{InterfaceKey::Kind::kAddress, number};
      return Target{Memory::kBuffer, 0, &program_.ResourceOf(key), {TrialOf(lane), key, offset}};
    }
    const auto it = program_.variables.find(number);
    if (it == program_.variables.end()) return std::nullopt;
    variable = it->second;
    if (variable.memory != Memory::kBuffer && end > variable.words) return std::nullopt;
  }
  if (variable.memory == Memory::kRegisters) return Target{{}, variable.start + offset / 4};
  if (variable.memory == Memory::kBuffer) {
    const Resource& resource = program_.resources[variable.start];
    return Target{Memory::kBuffer, 0, &resource, {TrialOf(lane), resource.key, offset}};
  }
  // The stride of a cooperative matrix can reach past the end.
  if (variable.start + end > program_.shared_words) return std::nullopt;
  return Target{Memory::kShared,
                TrialOf(lane) * program_.shared_words + variable.start + offset / 4};
}

void Machine::Load(const Step& step) {
  const uint32_t words = step.scalar.words();
  ForEachLane(active_, [&](int lane) {
    const std::optional<Target> at = Locate(step, lane);
    if (!at || (at->resource && at->address.offset >= at->resource->end))
      outside_ |= LaneMask{1} << TrialOf(lane);
    if (!at) return Put(step.dst, words, lane, std::nullopt);
    Put(step.dst, words, lane,
        at->memory == Memory::kRegisters ? Get(at->word, words, lane)
        : at->memory == Memory::kShared  ? LoadShared(at->word, step.scalar, lane)
                                         : LoadBuffer(*at, step.scalar, lane));
  });
}

Bits Machine::LoadShared(uint32_t word, Scalar scalar, int lane) const {
  const SharedWord* words = &shared_[word];
  uint64_t bits = 0;
  for (uint32_t i = 0; i < scalar.words(); ++i) {
    if (!words[i].defined || !words[i].owner.MayRead(AccessorOf(lane))) return std::nullopt;
    bits |= uint64_t{words[i].bits} << 32 * i;
  }
  return bits;
}

Bits Machine::LoadBuffer(const Target& target, Scalar scalar, int lane) {
  const Resource& resource = *target.resource;
  const auto& [trial, key, offset] = target.address;
  const uint64_t initial =
      inputs_.OfMemory(resource, key, offset, scalar, first_trial_ + trial, conditions_.noise);
  Bits value = initial;
  if (!resource.parameters && !writes_.empty()) {
    value = writes_.Read(target.address, scalar, initial, AccessorOf(lane));
  }
  if (log_ && value == initial) log_->push_back({&resource, target.address, scalar, initial});
  return value;
}

void Machine::Store(const Step& step) {
  if (writes_.full()) Abandon(active_, TrialEnd::kOverBudget);
  const uint32_t words = step.scalar.words();
  ForEachLane(active_, [&](int lane) {
    const std::optional<Target> at = Locate(step, lane);
    if (!at || !inputs_.MayWrite(at->address.key)) {
      return Abandon(LaneMask{1} << lane, TrialEnd::kUndefined);
    }
    if (at->resource && at->address.offset >= at->resource->end)
      outside_ |= LaneMask{1} << TrialOf(lane);
    const Bits value = Get(step.c, words, lane);
    if (at->memory == Memory::kRegisters) {
      Put(at->word, words, lane, value);
    } else if (at->memory == Memory::kShared) {
      StoreShared(at->word, step.scalar, lane, value);
    } else if (!(wave_->helpers >> lane & 1)) {
      writes_.Write(at->address, step.scalar, value, AccessorOf(lane));
    }
  });
}

void Machine::StoreShared(uint32_t word, Scalar scalar, int lane, Bits value) {
  SharedWord* words = &shared_[word];
  for (uint32_t i = 0; i < scalar.words(); ++i) {
    const auto bits = static_cast<uint32_t>(value.value_or(0) >> 32 * i);
    const bool same =
        words[i].defined && ((words[i].bits ^ bits) & BitsThatRace(scalar, value) >> 32 * i) == 0;
    words[i].defined = words[i].owner.Write(AccessorOf(lane), same) && value;
    words[i].bits = bits;
  }
}

void Machine::Hash(const Step& step) {
  Register result;
  for (int lane = 0; lane < kWaveLanes; ++lane) {
    result.lanes[lane] =
        static_cast<uint32_t>(Mix(registers_[step.a].lanes[lane], registers_[step.b].lanes[lane]));
  }
  Write(step.dst, result, undefined_[step.a] | undefined_[step.b]);
}

void Machine::OneByOne(const Step* step) {
  const LaneMask lanes = active_;
  atomic_ = true;
  ForEachLane(lanes, [&](int lane) {
    active_ = wave_->alive & LaneMask{1} << lane;
    for (const Step* next = step + 1; next <= step + step->index;) next = Execute(next);
  });
  atomic_ = false;
  active_ = lanes & wave_->alive;
}

// A subgroup never reaches past its trial.
int Machine::SubgroupStart(int lane) const {
  return lane & ~static_cast<int>(std::min(stride_, kSubgroupSize) - 1);
}

// These lanes as seen from one: bit i is lane i of its subgroup.
uint32_t Machine::InSubgroup(LaneMask lanes, int lane) const {
  const auto size = static_cast<int>(std::min(stride_, kSubgroupSize));
  return static_cast<uint32_t>(lanes >> SubgroupStart(lane) & eval::LowBits(size));
}

void Machine::Shuffle(const Step& step) {
  ForEachLane(active_, [&](int lane) {
    const uint64_t source = Get(step.b, 1, lane).value_or(kSubgroupSize);
    const bool there = source < kSubgroupSize && (InSubgroup(active_, lane) >> source & 1);
    Put(step.dst, 1, lane,
        there ? Get(step.a, 1, SubgroupStart(lane) + static_cast<int>(source)) : std::nullopt);
  });
}

void Machine::Ballot(const Step& step) {
  const LaneMask votes = active_ & kernels_.non_zero(registers_[step.a]);
  const LaneMask undefined = active_ & undefined_[step.a];
  ForEachLane(active_, [&](int lane) {
    Put(step.dst, 1, lane, InSubgroup(undefined, lane) ? Bits() : InSubgroup(votes, lane));
  });
}

void Machine::Reduce(const Step& step) {
  const Routine& routine = program_.routines[step.index];
  LaneMask last_members = 0;
  Bits total;
  ForEachLane(active_, [&](int lane) {
    const Bits scope = Get(step.b, 1, lane);
    const LaneMask members = (scope.value_or(0) & InSubgroup(active_, lane)) << SubgroupStart(lane);
    if (members == 0) return Put(step.dst, 1, lane, scope ? Get(step.c, 1, lane) : Bits());
    if (members != last_members) {
      last_members = members;
      total = Get(step.a, 1, std::countr_zero(members));
      ForEachLane(members & (members - 1), [&](int member) {
        const Bits next = Get(step.a, 1, member);
        const uint32_t in[] = {static_cast<uint32_t>(total.value_or(0)),
                               static_cast<uint32_t>(next.value_or(0))};
        uint32_t out = 0;
        total = total && next && Evaluate(routine, in, &out) ? Bits(out) : Bits();
      });
    }
    Put(step.dst, 1, lane, total);
  });
}

}  // namespace spvfold::verify
