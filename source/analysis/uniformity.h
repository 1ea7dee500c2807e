// How widely each value is shared: by every run of the shader, by a draw, by a wave, or not at all.
#pragma once

#include <cstdint>

#include "ir/module.h"

namespace spvfold::analysis {

// What a value depends on. A value that mixes two has their bitwise or, which is never less than
// either, so rates can be compared and sorted.
enum class Rate : uint8_t {
  kConstant = 0,
  kSpecialized = 1,  // Specialization constants.
  kDraw = 2,         // Push constants and uniform blocks, and no specialization constant.
  kSpecializedDraw = 3,
  // The same in invocations that run together, but not to be had from the bytes of blocks: a
  // workgroup's id, the size of an image, a read-only buffer, a uniform outside of any block.
  kWave = 7,
  kVarying = 15,
};

constexpr Rate operator|(Rate a, Rate b) {
  return static_cast<Rate>(static_cast<uint8_t>(a) | static_cast<uint8_t>(b));
}
constexpr Rate& operator|=(Rate& a, Rate b) { return a = a | b; }

// - A phi has the rate of its values and of the conditions that choose among them. Nothing else
//   takes on the rate of a branch around it: `u * 2` is kDraw under any condition.
// - Inside a loop, a rate holds for each iteration. What changes from one to the next also has the
//   rate of the conditions that end the loop, so the rate still holds where it is used afterwards.
// - A construct has the rate of the conditions that decide which way it is left.
// - A pointer has the rate of its indices and of what a plain load from it would give.
// - Parameters, calls, and the phis of a function that is not structured are kVarying.
class Uniformity {
 public:
  explicit Uniformity(const ir::Module& module) : module_(module) {}

  // Takes time linear in the size of the function.
  void Analyze(const ir::Function& function);
  // For an instruction that was made or changed since. It must not be a phi or a construct.
  Rate Update(ir::Id id);

  // kVarying for an instruction that neither has seen.
  Rate Of(ir::Id id) const;

 private:
  class Scanner;

  struct Entry {
    Rate rate = Rate::kConstant;
    bool known = false;
  };

  Rate OfGlobal(ir::Id id) const;
  Rate OfInstruction(ir::Id id) const;

  const ir::Module& module_;
  mutable ir::SideTable<Entry> rates_;  // Globals are entered when first asked for.
};

}  // namespace spvfold::analysis
