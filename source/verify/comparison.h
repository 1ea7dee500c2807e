// Runs two programs side by side and adds what it finds to a report.
#pragma once

#include <string>
#include <vector>

#include "verify/machine.h"
#include "verify/verify.h"

namespace spvfold::verify {

// What the comparisons of one pair of modules have found so far.
struct Findings {
  Report report;
  std::unordered_map<std::string, size_t> outputs;  // By name, the place in the report.
  uint64_t next_trial = 0;
  uint64_t stalled_trials = 0;  // The second module ran far past the budget, and the first did not.
  uint32_t batches = 0;

  bool has_fault() const { return report.faulty_trials != 0; }
};

class Comparison {
 public:
  // The programs have the same stage and workgroup size.
  Comparison(std::span<const Program, 2> programs, std::span<Machine, 2> machines,
             const Inputs& inputs, const Options& options, Findings& findings);

  // Runs 1 / share of the invocations. An error means that too few trials finished.
  Status Run(uint32_t share);

 private:
  // Something that a trial leaves behind: an output, a scalar in a buffer, the fact of a discard,
  // or, with none of these, the fact that it finished, or at kInRange that it kept within its
  // arrays.
  struct Site {
    Address address;  // For an output or a discard, the offset is the invocation.
    Scalar scalar;
    const Port* ports[2] = {};
    const Resource* resource = nullptr;
    int owner = 0;  // Which program's resource that is.
  };

  struct Mismatch {
    Site site;
    Bits first;
    Bits second;
  };

  Bits Read(int side, const Site& site) const;
  uint64_t CompareBatch(LaneMask trials);
  void CompareOutputs(uint32_t trial, uint32_t invocation);
  void CompareBuffers(LaneMask trials);
  void Check(const Site& site, const std::string& name);
  Device NextDevice();
  bool IsWild(uint32_t trial) const;
  bool Differs(const Site& site, uint64_t first, Bits second) const;
  Noise NoiseForRun(uint32_t run) const;
  bool Explains(const Mismatch& mismatch, const Noise& noise) const;
  void RemoveSensitive(uint64_t steps_per_run);
  LaneMask MismatchedTrials() const;
  std::string NameOf(const Site& site) const;
  Counterexample Explain(const Mismatch& mismatch);

  std::span<const Program, 2> programs_;
  const Inputs& inputs_;
  const Options& options_;
  Findings& findings_;
  std::span<Machine, 2> machines_;
  std::vector<Site> outputs_;
  uint64_t first_trial_ = 0;
  std::vector<Mismatch> mismatches_;
  Device device_ = Device::kPlain;  // Of this batch.
};

}  // namespace spvfold::verify
