// Runs a program for a batch of trials, 64 invocations at a time under a mask.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "verify/memory.h"
#include "verify/program.h"

namespace spvfold::verify {

enum class TrialEnd : uint8_t { kFinished, kUndefined, kOverBudget };

// A value that a trial found in a uniform or a buffer.
struct MemoryInput {
  const Resource* resource;
  Address address;
  Scalar scalar;
  uint64_t bits;
};

// Vulkan leaves these open, and GPUs differ in them.
enum class Device : uint8_t {
  kPlain,
  kFusing,   // A product that is added at once is not rounded first.
  kHalving,  // RelaxedPrecision arithmetic is done in halves.
};

class Machine;

// What has reached each kPin step in each lane, in order.
using Pins = std::map<std::pair<const Machine*, uint64_t>, std::vector<float>>;

struct Conditions {
  Device device = Device::kPlain;
  Noise noise;
  // A run without noise fills it. In one with noise, those steps then give what they gave before.
  Pins* pins = nullptr;
};

class Machine {
 public:
  // The inputs that have locations come from `upstream`, unless that is null.
  Machine(const Program& program, const Inputs& inputs, Machine* upstream = nullptr);

  // Bytes of registers, which the constructor allocates.
  static uint64_t Footprint(const Program& program);

  uint32_t batch_trials() const { return static_cast<uint32_t>(ends_.size()); }

  // Runs the trials first_trial + i for the bits i of `trials`. Returns the steps taken.
  uint64_t Run(uint64_t first_trial, LaneMask trials, uint64_t budget,
               const Conditions& conditions = {});

  // While set, each read of memory that the shader has not written is added to `log`.
  void set_log(std::vector<MemoryInput>* log) { log_ = log; }

  // The results of the last run. Trials are counted from the batch's first.
  TrialEnd end(uint32_t trial) const { return ends_[trial]; }
  bool WentOutside(uint32_t trial) const { return (outside_ >> trial & 1) != 0; }  // Of an array.
  bool IsFed(const Port& port) const {
    return upstream_ != nullptr && port.key.kind == InterfaceKey::Kind::kLocation;
  }
  bool Discarded(uint32_t trial, uint32_t invocation) const;
  Bits ReadPort(const Port& port, uint32_t trial, uint32_t invocation) const;
  Bits ReadBuffer(const Resource& resource, Address address, Scalar scalar) const;
  const BufferWrites& writes() const { return writes_; }

 private:
  struct Wave {
    uint32_t first_lane = 0;  // In the batch.
    std::unique_ptr<Register[]> registers;
    std::vector<LaneMask> undefined;       // By slot.
    std::map<uint32_t, LaneMask> waiting;  // By block.
    LaneMask alive = 0;
    LaneMask killed = 0;
    LaneMask helpers = 0;
    LaneMask at_edges = 0;  // Their trial has an Edge.
    std::array<uint64_t, kWaveLanes> steps{};
  };

  // Where one lane's access lands.
  struct Target {
    Memory memory{};  // Registers, shared memory or a buffer.
    uint32_t word = 0;
    const Resource* resource = nullptr;
    Address address;
  };

  // machine.cpp: scheduling and arithmetic.
  void Start(Wave& wave, LaneMask trials);
  void Feed(LaneMask trials);
  Bits Passed(InterfaceKey key, uint32_t trial, uint32_t vertex) const;
  void RunToBarrier();
  bool Terminate(const Step& step, uint32_t block, uint32_t steps);
  void Send(LaneMask lanes, uint32_t from, uint32_t to);
  void Abandon(LaneMask lanes, TrialEnd end);
  void PassBarrier();
  const Step* Execute(const Step* step);
  void Write(Slot dst, const Register& value, LaneMask undefined);
  void SetUndefined(Slot dst, LaneMask undefined);
  void Apply(const Step& step);
  LaneMask UndefinedOperands(const Routine& routine, const Slot* operands) const;
  void Texel(const Step& step);
  void Select(const Step& step);
  void CheckIndex(const Step& step);

  // machine_device.cpp
  bool SumProducts(const Step& step);
  void Relax(const Step& step);
  void Pin(const Step& step);
  void AddNoise(const Step& step, LaneMask lanes);

  // machine_memory.cpp: steps that go lane by lane.
  Bits Get(Slot slot, uint32_t words, int lane) const;
  void Put(Slot slot, uint32_t words, int lane, Bits value);
  Accessor AccessorOf(int lane) const;
  std::optional<Target> Locate(const Step& step, int lane) const;
  void Load(const Step& step);
  Bits LoadShared(uint32_t word, Scalar scalar, int lane) const;
  Bits LoadBuffer(const Target& target, Scalar scalar, int lane);
  void Store(const Step& step);
  void StoreShared(uint32_t word, Scalar scalar, int lane, Bits value);
  void Hash(const Step& step);
  void OneByOne(const Step* step);
  int SubgroupStart(int lane) const;
  uint32_t InSubgroup(LaneMask lanes, int lane) const;
  void Shuffle(const Step& step);
  void Ballot(const Step& step);
  void Reduce(const Step& step);

  uint32_t TrialOf(int lane) const { return (wave_->first_lane + lane) / stride_; }
  uint32_t InvocationOf(int lane) const { return (wave_->first_lane + lane) % stride_; }

  const Program& program_;
  const Inputs& inputs_;
  Machine* upstream_;
  std::map<InterfaceKey, const Port*> passed_;  // The outputs, if it feeds another machine.
  const BatchKernels& kernels_;
  uint32_t stride_;  // Lanes from one trial to the next: a power of two, or whole waves.
  std::vector<Wave> waves_;
  std::vector<TrialEnd> ends_;
  std::vector<uint16_t> epochs_;
  std::vector<SharedWord> shared_;
  BufferWrites writes_;
  std::vector<MemoryInput>* log_ = nullptr;

  uint64_t first_trial_ = 0;
  uint64_t budget_ = 0;
  uint64_t steps_ = 0;
  LaneMask outside_ = 0;  // By trial.
  Conditions conditions_;
  std::unordered_map<uint64_t, uint32_t> visits_;  // Of kPin steps, by lane.

  // The wave that is running.
  Wave* wave_ = nullptr;
  Register* registers_ = nullptr;
  LaneMask* undefined_ = nullptr;
  LaneMask active_ = 0;
  bool atomic_ = false;
};

template <class Visit>
void ForEachLane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

}  // namespace spvfold::verify
