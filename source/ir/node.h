// One instruction of the IR, and the typed indices that name it and its parts.
#pragma once

#include <cstdint>

#include "grammar/grammar.h"

namespace spvfold::ir {

// An index into one of a module's arenas. Zero is "none", and names an empty entry.
template <typename Tag>
struct Handle {
  uint32_t index = 0;

  constexpr explicit operator bool() const { return index != 0; }
  constexpr bool operator==(const Handle&) const = default;
  constexpr bool operator<(const Handle& other) const { return index < other.index; }
};

using Id = Handle<struct NodeTag>;
using LabelId = Handle<struct LabelTag>;
using RegionId = Handle<struct RegionTag>;

// What a float rewrite may assume.
using Permissions = uint8_t;
inline constexpr Permissions kNotNaN = 1 << 0;
inline constexpr Permissions kNotInf = 1 << 1;
inline constexpr Permissions kNoSignedZero = 1 << 2;
inline constexpr Permissions kAllowRecip = 1 << 3;
inline constexpr Permissions kAllowContract = 1 << 4;
inline constexpr Permissions kAllowReassoc = 1 << 5;
inline constexpr Permissions kAllowTransform = 1 << 6;
inline constexpr Permissions kNoFlush = 1 << 7;  // Denormal results need not become zero.
inline constexpr Permissions kFiniteUnsigned = kNotNaN | kNotInf | kNoSignedZero;
inline constexpr Permissions kFastMath = 0x7f;

// What a float value feeds that is sensitive to its rounding. See analysis/feeds.h.
struct Feeds {
  enum Bit : uint8_t {
    kMagnified = 1 << 0,   // A rounding, a remainder, a conversion to an integer or an equality.
    kBits = 1 << 1,        // A bit cast, which shows the sign of a zero too.
    kPosition = 1 << 2,    // The position.
    kFiniteTest = 1 << 3,  // A test that only a NaN or an infinity can fail.
    kTightBound = 1 << 4,  // A sum whose terms have bounds that cancel, and so give it a sign.
    kRepeated = 1 << 5,    // It was in a loop. Only the walk can tell, and only for the position.
    kSpreading = kMagnified | kBits | kPosition,  // These pass to all that the value is made from.
  };
};

// The decorations that rules must know about, and what the analyses add to them.
struct Attributes {
  enum Bit : uint16_t {
    kRelaxed = 1 << 0,
    kNonUniform = 1 << 1,
    kNoContraction = 1 << 2,
    kNoSignedWrap = 1 << 3,
    kNoUnsignedWrap = 1 << 4,
    kSaturated = 1 << 5,
    kSaturatedFloat8 = 1 << 6,
    kHasRounding = 1 << 7,
    kHasFastMath = 1 << 8,
    kFeedsPrecise = 1 << 9,     // Its result reaches a NoContraction instruction.
    kFeedsInvariant = 1 << 10,  // Its result reaches an Invariant output.
    kPinned = 1 << 11,          // See Limit::kPinsValue.
    kSealed = 1 << 12,          // See Limit::kSealsValue. It is pinned too.
    kKeepsId = 1 << 13,         // An operand that we cannot read may name it. It is sealed too.
    kApart = 1 << 14,           // Of the position's own copy. See passes/position.h.
    kWorthUnrolling = 1 << 15,  // A loop. See passes/turns.h.
  };

  uint16_t bits = 0;
  uint8_t rounding : 2 = 0;   // FPRoundingMode, with kHasRounding.
  uint8_t feeds : 6 = 0;      // Equal values may differ in these.
  Permissions fast_math = 0;  // FPFastMathMode, with kHasFastMath.

  constexpr bool has(unsigned mask) const { return (bits & mask) != 0; }
  constexpr Attributes only(unsigned mask) const { return {static_cast<uint16_t>(bits & mask)}; }
  constexpr bool operator==(const Attributes& other) const {
    return bits == other.bits && rounding == other.rounding && fast_math == other.fast_math;
  }
};

// Operands sit in the module's pool: first the ids, then the literals.
//
// Control nodes (see Construct and Exit in module.h) keep their structure in their literals. An
// OpPhi of a structured function has one id for each edge of its label, and no parent blocks.
struct Node {
  enum Flag : uint16_t {
    kGlobal = 1 << 0,
    kConstant = 1 << 1,        // A plain constant with no undefined part.
    kPartlyConstant = 1 << 2,  // A vector of which some lane may be constant.
    kInterleaved = 1 << 3,     // The last literals are a bit mask of the ids' positions.
    kAnnotated = 1 << 4,       // Carries the names and decorations of its origin.

    // Variables.
    kLocalMemory = 1 << 5,  // Function or Private memory that only its own accesses can see.
    kReadOnly = 1 << 6,     // Nothing changes it while the shader runs.
    kNonWritable = 1 << 7,  // Only a write through another name changes it.
    kVolatile = 1 << 8,
    kOwnOutput = 1 << 9,     // An output that no other invocation sees.
    kPlainShared = 1 << 10,  // A buffer or workgroup memory that no decoration orders.
    kUnaliased = 1 << 11,    // Such memory, if no other variable names it.

    kDispensable = 1 << 13,  // A variable of the interface that may leave it.
    kGuarded = 1 << 14,      // A built-in that may be read only on some condition.
    kOnlyIfUsed = kLocalMemory | kDispensable,

    kChanged = 1 << 12,   // The editor has made or changed it since the rules saw it.
    kDeferred = 1 << 15,  // A rule waits until it is known what the value feeds.
  };

  Op op = Op::OpNop;
  uint16_t flags = 0;
  uint16_t id_count = 0;
  uint16_t literal_count = 0;
  Id type;
  uint32_t first = 0;
  Attributes attributes;
  Id origin;  // The node of the input that this one came from, or a visit to it.

  bool has(unsigned mask) const { return (flags & mask) != 0; }
};

}  // namespace spvfold::ir
