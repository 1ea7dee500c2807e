// The values that a shader finds in its inputs, uniforms and buffers.
#pragma once

#include <map>
#include <set>

#include "preshader/runner.h"
#include "verify/program.h"
#include "verify/verify.h"

namespace spvfold::verify {

// Moves floats by a few units in the last place, as another valid implementation might.
struct Noise {
  uint64_t seed = 0;
  uint32_t result_ulps = 0;  // On the result of each operation that rounds.
  uint32_t input_ulps = 0;
  bool cancels_all = false;  // Every difference that nearly cancels is zero, not just some.

  bool moves_results() const { return result_ulps != 0 || cancels_all; }

  // `ulps` counts places of the value's own width; a half moves by at most one. Equal values with
  // equal salts move alike.
  uint64_t Nudge(uint64_t bits, int width, uint32_t ulps, uint64_t salt) const;
};

// What the floats of some trials are drawn from, since faults of rounding hide there.
enum class Edge : uint8_t {
  kNone,
  kConstants,  // The module's own, and their neighbours.
  kBytes,      // Multiples of 1/255, often 0 or 1.
  kFlat,       // Black or white.
  kEqual,      // One value, and its neighbours.
  kMixed,      // Large values beside small ones.
  kWild,       // Some NaNs and infinities, but none in uniforms.
};

// Those that are finite.
void AddFloatConstants(const Module& module, std::vector<double>& constants);

class Inputs {
 public:
  using FixedValues = std::map<std::pair<InterfaceKey, uint32_t>, uint64_t>;  // By byte offset.

  // What the first module declares decides which inputs are worth drawing, and which are legal.
  // Its program gives the types of what the preshader reads. That may be null. The stages of a
  // pipeline take the same `constants`, so that they draw the same uniforms.
  Inputs(const Options& options, const Module& first, const Program& program, FixedValues fixed,
         std::span<const double> constants, const preshader::Program* preshader,
         const Inputs* upstream);

  uint64_t OfPort(const Program& program, const Port& port, uint64_t trial, uint32_t invocation,
                  const Noise& noise) const;
  uint64_t OfMemory(const Resource& resource, InterfaceKey key, uint32_t offset, Scalar scalar,
                    uint64_t trial, const Noise& noise) const;

  // For a height between 0 and 1.
  float OfTexel(uint64_t trial, float height) const;
  Edge EdgeOf(uint64_t trial) const;

  // Null and the small integers that a shader takes for addresses may overlap, which is illegal if
  // it has promised that they do not.
  bool MayWrite(InterfaceKey key) const {
    return !restricted_ || key.kind != InterfaceKey::Kind::kAddress || key.major != 0;
  }

 private:
  std::optional<uint64_t> OfBuiltIn(const Program& program, const Port& port, uint64_t trial_seed,
                                    uint32_t invocation) const;
  uint64_t DrawAddress(InterfaceKey source, uint64_t trial_seed, uint64_t random) const;
  uint64_t Draw(Scalar scalar, InterfaceKey source, bool parameter, uint64_t trial,
                uint64_t random) const;
  double DrawFloat(InterfaceKey source, uint64_t trial_seed, uint64_t random) const;
  uint64_t DrawAtEdge(Edge edge, double plain, int width, uint64_t trial_seed,
                      uint64_t random) const;
  uint64_t SeedOf(uint64_t trial) const;
  void FillSource(InterfaceKey key, uint64_t trial, std::span<std::byte> bytes) const;
  std::span<const std::byte> RunPreshader(uint64_t trial) const;

  const Options& options_;
  const Program& program_;
  const preshader::Program* preshader_;
  preshader::Runner runner_;
  const Inputs* upstream_;  // Of the stage before, whose blocks the preshader may read too.
  mutable std::map<uint64_t, std::vector<std::byte>>
      blocks_;  // Its results, for the latest trials.
  FixedValues fixed_;
  std::span<const double> constants_;
  // Where one of several uniform blocks at a binding has a float. The others read its bits.
  std::set<std::pair<InterfaceKey, uint32_t>> shared_floats_;
  bool has_addresses_;
  bool restricted_;
};

}  // namespace spvfold::verify
