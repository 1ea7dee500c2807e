// An entry point as straight scalar steps on registers, with its calls spliced in.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "verify/batch_kernels.h"
#include "verify/types.h"

namespace spvfold::verify {

using Slot = uint32_t;  // The index of a register.

inline constexpr Slot kUndefinedSlot = 0;  // Undefined in every lane, as is the slot after it.
inline constexpr uint32_t kSubgroupSize = 32;

enum class Code : uint8_t {
  kApply,       // dst.. = routines[index](pool[a..])
  kProducts,    // dst = the sum of terms[a..a+b); the next `index` steps do the same one at a time
  kCopy,        // dst = a
  kClear,       // dst..dst+index become undefined
  kSelect,      // dst = a ? b : c
  kCheckIndex,  // dst = a, undefined unless a < index

  // The byte offset is `index` plus register a; b is the variable and c the value to store.
  kLoadLocal,  // b is the variable's first slot.
  kStoreLocal,
  kLoadShared,  // b is the variable's first word.
  kStoreShared,
  kLoadBuffer,  // b is the resource.
  kStoreBuffer,
  kOneByOne,  // The next `index` steps run for one invocation after another.

  kShuffle,  // dst = a of the subgroup's lane b
  kBallot,   // dst = the subgroup's active lanes whose a is true
  kReduce,   // dst = routines[index] over a of the subgroup's active lanes in mask b; c if none
  kDemote,
  kIsHelper,
  kSubgroupBarrier,

  // Terminators.
  kJump,     // to block b
  kBarrier,  // and then to block b
  kBranch,   // a ? block b : block c
  kExit,
  kKill,
  kUnreachable,
};

struct Step {
  Code code;
  Scalar scalar{};  // Of a memory access.
  Slot dst = 0;
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t index = 0;
};

// One of the evaluator's operations at fixed shapes.
struct Routine {
  const eval::Operation* operation = nullptr;
  eval::Context context;
  std::vector<eval::Shape> operands;
  std::vector<eval::Shape> results;
  uint32_t operand_words = 0;
  uint32_t result_words = 0;
  std::optional<KernelPlan> plan;
  bool rounds = false;  // Another valid implementation may give a neighbouring value.
};

// Names a part of the interface in the same way in every module.
struct InterfaceKey {
  enum class Kind : uint8_t { kLocation, kBuiltIn, kBinding, kPushConstant, kUniform, kDiscard };

  Kind kind = Kind::kLocation;
  uint32_t major = 0;  // The location, the built-in or the descriptor set.
  uint32_t minor = 0;  // The component, the scalar's index or the binding.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  auto operator<=>(const InterfaceKey&) const = default;
  uint64_t bits() const { return (uint64_t{major} << 32 | minor) * 8 + static_cast<int>(kind); }
};

// Not in SPIR-V: inputs that vary the textures from trial to trial.
inline constexpr uint32_t kTextureScale = 0xFFFF'0000;
inline constexpr uint32_t kTexturePhase = 0xFFFF'0001;

// One scalar of an Input or Output variable.
struct Port {
  InterfaceKey key;
  Scalar scalar;
  Slot slot = 0;
  bool flat = false;
  std::string variable;  // Empty for an input that the module does not declare.
  std::string path;
};

// A buffer, a storage image or a uniform. Variables with one key share their memory.
struct Resource {
  InterfaceKey key;
  bool parameters = false;  // Uniform, and so likely to hold sizes and counts.
  std::string name;
  std::string prefix;  // Of a scalar's path.
  Place place;
};

struct Program {
  explicit Program(const Module& module) : types(module) {}

  ExecutionModel model{};
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  Types types;
  const BatchKernels* kernels = nullptr;

  // Lanes wait at blocks, and the first block at which any wait runs next. The order is structured,
  // so lanes that part at a header meet again at its merge block.
  std::vector<uint32_t> block_starts;
  std::vector<Step> steps;
  std::vector<Routine> routines;
  std::vector<Slot> pool;
  std::vector<Term> terms;

  uint32_t slots = 2;
  std::vector<std::pair<Slot, uint32_t>> constants;
  uint32_t shared_words = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Resource> resources;
  bool stores_results = false;  // Some step writes an output or a buffer, or discards.

  // The invocations that share uniforms and memory.
  uint32_t trial_size() const {
    if (model == ExecutionModel::Fragment) return 4;
    return workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  }
};

inline constexpr uint32_t kMaxRoutineWords = 4 * 2 * eval::kMaxLanes;

// Runs a routine for one invocation, on flattened words. False if the result is undefined.
bool Evaluate(const Routine& routine, const uint32_t* operands, uint32_t* results);

}  // namespace spvfold::verify
