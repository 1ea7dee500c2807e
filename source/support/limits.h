// The passes' budgets. They count steps and instructions, so output never depends on speed.
// Past one, the code is still right, and less folded.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spvfold {

// Instructions that a walk may visit in calls and loops: so many, and so many more per input node.
inline constexpr uint64_t kBaseSteps = 2'000'000;
inline constexpr uint64_t kBaseInlined = 250'000;  // In place of that, in calls outside loops.
inline constexpr uint64_t kStepsPerNode = 16;
inline constexpr uint64_t kMaxLoopSteps = 500'000;

// Instructions that inlining and unrolling may leave, likewise.
inline constexpr uint64_t kBaseGrowth = 100'000;
inline constexpr uint64_t kGrowthPerNode = 4;

inline constexpr uint32_t kMaxInlineDepth = 64;
inline constexpr uint32_t kMaxInlineNesting = 512;
inline constexpr uint32_t kMaxSharedCalleeSize = 8192;  // Where it has several callers.
inline constexpr uint32_t kMaxKeptCalleeSize = 32;      // Where it stays anyway, as an export.

inline constexpr uint32_t kMaxUnrolledSize = 2'000;            // Of a loop marked Unroll.
inline constexpr uint32_t kMaxInvariantUnrolledSize = 20'000;  // Of one that feeds Invariant.

// A loop is tried no more after kMaxFailures trials that each took over kCheapAttempt steps.
inline constexpr uint64_t kCheapAttempt = 64;
inline constexpr uint8_t kMaxFailures = 3;
inline constexpr int kMaxSteadyPhiSteps = 8;  // Evaluated to show that a loop keeps a phi's value.

// Early exits of a Scope that become nested ifs. With more, a switch around it is shorter.
inline constexpr uint32_t kMaxNestedExits = 4;

// A value that is shared over more instructions than this would hold a register for too long.
inline constexpr uint32_t kMaxHoistDistance = 512;

// A branch or loop moves to a preshader as a whole only from within so many others.
inline constexpr uint32_t kMaxUniformNesting = 16;
// Iterations that a preshader may run of loops that the shader might have skipped.
inline constexpr uint64_t kMaxGuardedTrips = 1 << 12;
// So that no sum of offsets wraps.
inline constexpr uint32_t kMaxPreshaderOffset = 1 << 30;
// The block that Vulkan lets every device bind, and the steps after which a run gives up.
inline constexpr uint32_t kMaxPreshaderBytes = 16384;
inline constexpr uint64_t kMaxPreshaderSteps = 1 << 24;
// Instructions that are gathered into one sum with uniform coefficients, its terms, and the
// instructions that compute those coefficients.
inline constexpr size_t kMaxUniformSteps = 4096;
inline constexpr size_t kUniformCone = 64;
inline constexpr size_t kMaxUniformTerms = 8;

// How many accesses back a load looks for its value, and how many places are known to be written
// again further on. A value that came from further away would hold a register for too long.
inline constexpr uint32_t kMaxRecentAccesses = 32;

// Instructions at the start of each arm of a branch that are compared with those of the others.
inline constexpr uint32_t kMaxComparedInArm = 48;

// Times that a part of the recipe is repeated.
inline constexpr int kMaxRounds = 8;

// Leaves (scalars, vectors, matrices) of a promoted variable. Above kSmallLeaves, it is followed
// only until the first store that is not to a known place.
inline constexpr uint32_t kMaxLeaves = 4096;
inline constexpr uint32_t kSmallLeaves = 128;

// Leaves in all, so that many large variables cannot exhaust memory.
inline constexpr uint32_t kMaxSlots = 1 << 20;

// What following variables through a function's branches and loops may take: so many, and so many
// more for each instruction read or written. Past either, its variables stay in memory.
inline constexpr uint64_t kBaseMergeWork = 500'000;
inline constexpr uint64_t kMergeWorkPerNode = 64;
inline constexpr uint64_t kBasePhiOperands = 16'384;
inline constexpr uint64_t kPhiOperandsPerNode = 4;

// Private variables times functions. Past it, those variables stay in memory.
inline constexpr uint64_t kMaxPrivateWork = 2'000'000;

// A function that writes more Private variables than this counts as writing them all.
inline constexpr size_t kMaxListedPrivates = 256;

// The algebra looks at a declined cone again from each of its nodes. Fuel keeps that linear: cones
// hold kLargeCone instructions until a function's fuel is spent, and kSmallCone after that.
inline constexpr int64_t kBaseFuel = 4096;
inline constexpr int64_t kFuelPerNode = 4;
inline constexpr size_t kLargeCone = 256;
inline constexpr size_t kSmallCone = 6;
// How often the rules of files may fire in a module.
inline constexpr uint64_t kBaseFileRuleUses = 20'000;
inline constexpr uint64_t kFileRuleUsesPerInstruction = 4;

inline constexpr uint32_t kMaxTerms = 32;  // Of one lane's sum.
// Products that may wait, holding registers, for a later term to start their chain.
inline constexpr int kMaxWaitingTerms = 4;
inline constexpr uint32_t kMaxAlgebraNodes = 1 << 24;  // An Atom has 28 bits for its node.
inline constexpr int kMaxSharedInstructions = 128;     // Looked into outside a cone.
inline constexpr size_t kReuseWindow = 64;  // Earlier steps of a plan that are searched for a twin.
// Passes round loops, after which every lane counts as read, and as changing, respectively.
inline constexpr int kMaxDemandPasses = 4;
inline constexpr int kHopefulPasses = 3;

// A thread keeps the memory of a variant for the next one, up to so many nodes.
inline constexpr uint32_t kMaxKeptNodes = 1 << 17;
// Instructions on run-time values past which a variant leaves a loop of known length to the driver.
inline constexpr uint32_t kMaxVaryingInLoop = 8;

// Scalars of one input or output variable. With more, the two stages are not linked.
inline constexpr size_t kMaxInterfaceLanes = 1024;

// Of one module in one run. More are refused, since all are held in memory until the last is made.
inline constexpr uint32_t kMaxVariants = 65'536;

// Steps for placing the values of source variables: kBaseSteps, and so many for each assignment.
// Past them, a function's promoted variables are not described.
inline constexpr uint64_t kDebugStepsPerChange = 64;

}  // namespace spvfold
