// The steps that go lane by lane: memory and subgroup operations.
#include "verify/machine.h"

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

// A load through an undefined pointer is harmless, as optimizers may move loads above their guards.
void Machine::Load(const Step& step) {
  const uint32_t words = step.scalar.words();
  for (uint32_t i = 0; i < words; ++i) SetUndefined(step.dst + i, undefined_[step.a]);
  ForEachLane(active_ & ~undefined_[step.a], [&](int lane) {
    const uint32_t offset = step.index + registers_[step.a].lanes[lane];
    Put(step.dst, words, lane,
        step.code == Code::kLoadLocal    ? Get(step.b + offset / 4, words, lane)
        : step.code == Code::kLoadShared ? LoadShared(step, offset, lane)
                                         : LoadBuffer(step, offset, lane));
  });
}

// Null past the end, which the stride of a cooperative matrix can reach.
SharedWord* Machine::FindShared(const Step& step, uint32_t offset, int lane) {
  const uint32_t word = step.b + offset / 4;
  if (word + step.scalar.words() > program_.shared_words) return nullptr;
  return &shared_[TrialOf(lane) * program_.shared_words + word];
}

Bits Machine::LoadShared(const Step& step, uint32_t offset, int lane) {
  const SharedWord* words = FindShared(step, offset, lane);
  if (!words) return std::nullopt;
  uint64_t bits = 0;
  for (uint32_t i = 0; i < step.scalar.words(); ++i) {
    if (!words[i].defined || !words[i].owner.MayRead(AccessorOf(lane))) return std::nullopt;
    bits |= uint64_t{words[i].bits} << 32 * i;
  }
  return bits;
}

Bits Machine::LoadBuffer(const Step& step, uint32_t offset, int lane) {
  const Resource& resource = program_.resources[step.b];
  const uint32_t trial = TrialOf(lane);
  const uint64_t initial =
      inputs_.OfMemory(resource, offset, step.scalar, first_trial_ + trial, noise_);
  Bits value = initial;
  if (!resource.parameters && !writes_.empty()) {
    value = writes_.Read({trial, resource.key, offset}, step.scalar, initial, AccessorOf(lane));
  }
  if (log_ && value == initial) log_->push_back({step.b, offset, step.scalar, initial});
  return value;
}

void Machine::Store(const Step& step) {
  Abandon(active_ & undefined_[step.a], TrialEnd::kUndefined);
  if (writes_.full()) Abandon(active_, TrialEnd::kOverBudget);
  const uint32_t words = step.scalar.words();
  ForEachLane(active_, [&](int lane) {
    const uint32_t offset = step.index + registers_[step.a].lanes[lane];
    const Bits value = Get(step.c, words, lane);
    if (step.code == Code::kStoreLocal) {
      Put(step.b + offset / 4, words, lane, value);
    } else if (step.code == Code::kStoreShared) {
      StoreShared(step, offset, lane, value);
    } else if (!(wave_->helpers >> lane & 1)) {
      const Address address{TrialOf(lane), program_.resources[step.b].key, offset};
      writes_.Write(address, step.scalar, value, AccessorOf(lane));
    }
  });
}

void Machine::StoreShared(const Step& step, uint32_t offset, int lane, Bits value) {
  SharedWord* words = FindShared(step, offset, lane);
  if (!words) return Abandon(LaneMask{1} << lane, TrialEnd::kUndefined);
  for (uint32_t i = 0; i < step.scalar.words(); ++i) {
    const auto bits = static_cast<uint32_t>(value.value_or(0) >> 32 * i);
    const bool same = words[i].defined &&
                      ((words[i].bits ^ bits) & BitsThatRace(step.scalar, value) >> 32 * i) == 0;
    words[i].defined = words[i].owner.Write(AccessorOf(lane), same) && value;
    words[i].bits = bits;
  }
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
