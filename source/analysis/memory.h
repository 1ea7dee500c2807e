// What kind of memory a variable is, which places may overlap, and what an instruction does to
// them.
//
// Only plain accesses are followed. One that is Volatile or Coherent, or that takes part in the
// Vulkan memory model, is an effect of unknown extent, as are barriers, atomics and calls. Between
// two such effects, another invocation that touched the same place would be in a data race.
#pragma once

#include <array>
#include <cstdint>

#include "ir/module.h"

namespace spvfold::analysis {

// The flags of ir::Node that describe a variable.
uint16_t MemoryFlags(const ir::Module& module, ir::Id variable);

// Whether no invocation can see another's outputs, as those of tessellation control and mesh
// shaders can. If not, no variable is Node::kOwnOutput.
bool OutputsAreOwn(const ir::Module& module);

// Whether some entry point is a fragment shader, whose helper invocations store nothing in buffers.
bool HasHelperInvocations(const ir::Module& module);

// Whether an instruction with effects may change what a load of a buffer or an image gives.
bool WritesSharedMemory(const ir::Module& module, ir::Id id);

// Places in different spaces never overlap.
enum class Space : uint8_t {
  kLocal,   // Function and Private.
  kOutput,  // Those that are the invocation's own.
  kBuffer,  // Behind a descriptor or a buffer reference. Any two may be the same memory.
  kWorkgroup,
};
inline constexpr size_t kSpaces = 4;

// A variable, or a pointer of unknown origin, and the indices that lead into it.
struct Location {
  static constexpr uint32_t kMaxDepth = 10;
  // With this bit, the rest of an index is the number of the node that computes it.
  static constexpr uint32_t kComputed = 1U << 31;

  // False, changing nothing, if there is no room.
  bool Push(uint32_t index) {
    if (depth == kMaxDepth) return false;
    path[depth++] = index;
    return true;
  }
  // Whether the other is certainly this place, or a part of it.
  bool Covers(const Location& other) const;
  bool MayOverlap(const Location& other) const;
  // Whether it is the same place wherever in the function it is named.
  bool IsFixed(const ir::Module& module) const;
  // Of what is there, after only the first `steps` indices.
  ir::Id Type(const ir::Module& module, uint32_t steps) const;

  ir::Id root;
  Space space = Space::kLocal;
  bool unaliased = false;  // It overlaps no other root that is unaliased too.
  bool non_uniform = false;
  uint8_t descriptors = 0;  // Leading indices that choose a descriptor, and not a part of it.
  uint8_t depth = 0;
  std::array<uint32_t, kMaxDepth> path{};
};

// False for a pointer into memory that is not followed.
bool Locate(const ir::Module& module, ir::Id pointer, Location& location);

struct Effect {
  enum class Kind : uint8_t {
    kNone,           // It touches no memory that can change.
    kRead,           // Of `location`.
    kWrite,          // Of the whole of `location`.
    kReadsTexels,    // An image may be a view of any buffer.
    kTouchesShared,  // Reads, writes or orders any buffer and any workgroup memory.
    kAnything,
  };

  bool MayRead(const Location& place) const;
  bool MayWrite(const Location& place) const;
  // Whether the two may change places.
  bool CommutesWith(const Effect& other) const;

  Kind kind = Kind::kNone;
  Location location;
};

// Of any node but a construct. An exit or a terminator may do anything.
Effect EffectOf(const ir::Module& module, ir::Id id);

}  // namespace spvfold::analysis
