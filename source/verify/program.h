// An entry point as straight scalar steps on registers, with its calls spliced in.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "eval/evaluate.h"
#include "verify/batch_kernels.h"
#include "verify/types.h"

namespace spvfold::verify {

using Slot = uint32_t;  // The index of a register.

inline constexpr Slot kUndefinedSlot = 0;  // Undefined in every lane, as is the slot after it.
inline constexpr uint32_t kSubgroupSize = 32;
inline constexpr uint32_t kArrayLength = 64;  // Of every runtime array.

// What an access reads or writes, and what its `b` then holds.
enum class Memory : uint8_t {
  kRegisters,  // The variable's first slot.
  kShared,     // The variable's first word.
  kBuffer,     // The resource.
  kChosen,     // The register with the variable's number.
  kAddressed,  // The register with the upper half of the address.
};

enum class Code : uint8_t {
  kApply,       // dst.. = routines[index](pool[a..])
  kProducts,    // dst = the sum of terms[a..a+b); the next `index` steps do the same one at a time
  kCopy,        // dst = a
  kRelax,       // The same, but some devices round it to a half. `index` is 1 for a result.
  kPin,         // The same, for what is about to be magnified. See Conditions::pins.
  kTexel,       // dst = the texel for the height a of a wave
  kClear,       // dst..dst+index become undefined
  kSelect,      // dst = a ? b : c
  kCheckIndex,  // dst = a, undefined unless a < index
  kHash,        // dst = a random word that a and b decide

  // The byte offset is `index` plus register a; b says where in `memory`, and c is the value to
  // store.
  kLoad,
  kStore,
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
  // As `c`. The first is for kApply: a sum of two values that are neither constants nor products,
  // which every device rounds alike. The others are for kProducts.
  enum : uint32_t { kPlainSum = 1, kOnlyFused, kNeverFused };

  Code code;
  Memory memory{};  // Of a memory access, as is the scalar.
  Scalar scalar{};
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
  enum class Kind : uint8_t {
    kLocation,
    kBuiltIn,
    kBinding,
    kPushConstant,
    kUniform,
    kDiscard,
    kAddress,  // The memory whose addresses have `major` as their upper half.
    kCall,     // Value `major` of each emit, trace and the like. The offset counts them.
    kReply,    // What such calls give back.
    kPayload,  // That of a task, a ray or a callable; with a `major` of 1, a hit's attributes.
    kShaderRecord,
  };

  Kind kind = Kind::kLocation;
  uint32_t major = 0;   // The location, the built-in or the descriptor set.
  uint32_t minor = 0;   // The component, the scalar's index or the binding.
  uint32_t vertex = 0;  // In an array of vertices, counted from 1.

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the implied comparison with 0.
  auto operator<=>(const InterfaceKey&) const = default;
  uint64_t bits() const {
    return (uint64_t{major} << 32 ^ uint64_t{vertex} << 20 ^ minor) * 16 + static_cast<int>(kind);
  }
};

// Not in SPIR-V: inputs that vary the textures from trial to trial.
inline constexpr uint32_t kTextureScale = 0xFFFF'0000;
inline constexpr uint32_t kTexturePhase = 0xFFFF'0001;
// Nor are these: counters of calls and of emitted vertices. Each invocation's start kCallsApart
// bytes after the last one's, and go up by kCallBytes.
inline constexpr uint32_t kCallCounter = 0xFFFF'0002;
inline constexpr uint32_t kVertexCounter = 0xFFFF'0003;
inline constexpr uint32_t kCallsApart = 1 << 22;
inline constexpr uint32_t kCallBytes = 8;

// One scalar of an Input or Output variable.
struct Port {
  InterfaceKey key;
  Scalar scalar;
  Slot slot = 0;
  bool flat = false;
  std::string variable;  // Empty for an input that the module does not declare.
  std::string path;
  bool shared = false;     // Its slot is a word of shared memory.
  bool passed_on = false;  // Only the next stage sees it.
  uint8_t way = 0;         // Differs between ways of interpolating.
};

// A buffer, a storage image, a uniform or a record of calls. Variables with one key share their
// memory.
struct Resource {
  InterfaceKey key;
  bool parameters = false;  // Uniform, and so likely to hold sizes and counts.
  std::string name;
  std::string prefix;  // Of a scalar's path.
  Place place;
  uint64_t end = UINT64_MAX;  // Of its runtime array, at kArrayLength.
  bool emitted = false;       // One output of each vertex that a geometry shader has emitted.
  bool passed_on = false;
  Id variable = 0;  // If the entry point uses it.
};

// What a pointer that is chosen as the shader runs can name.
struct Variable {
  Memory memory{};
  uint32_t start = 0;  // As a step's `b`.
  uint32_t words = 0;  // Unless it is a buffer.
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
  std::map<InterfaceKey, uint32_t> resource_by_key;  // The first with each key.
  std::map<uint32_t, Variable> variables;            // By number.
  bool assumes_finite = false;                       // Nothing asks it to keep NaNs and infinities.
  bool relaxes = false;                              // It has a kRelax step.
  bool feeds = false;           // It runs for another stage, as well as for itself.
  bool stores_results = false;  // Some step writes an output or a buffer, or discards.

  // One resource stands for all the memory at buffer addresses.
  const Resource& ResourceOf(InterfaceKey key) const {
    if (key.kind == InterfaceKey::Kind::kAddress) key.major = 0;
    return resources[resource_by_key.at(key)];
  }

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
