#include "driver/recipe.h"

#include "algebra/algebra.h"
#include "analysis/feeds.h"
#include "analysis/strict.h"
#include "driver/link.h"
#include "driver/split.h"
#include "ir/constants.h"
#include "passes/common_arms.h"
#include "passes/dead_stores.h"
#include "passes/globals.h"
#include "passes/hoist.h"
#include "passes/legalize.h"
#include "passes/narrow_loads.h"
#include "passes/position.h"
#include "passes/sweep.h"
#include "passes/tidy.h"
#include "passes/turns.h"
#include "simplify/walk.h"

namespace spvfold::driver {
namespace {

using algebra::Part;
using ir::Changes;
using enum ir::Changed::Bit;

// A function of the builder, or of the module, as a pass.
template <auto kRun, auto... kArguments>
void OnBuilder(Program&, Stage& stage, Changes) {
  kRun(stage.builder, kArguments...);
}
template <auto kRun>
void OnModule(Program&, Stage& stage, Changes) {
  kRun(stage.module);
}

void Declare(Program&, Stage& stage, Changes) {
  if (stage.baking != nullptr) BakeConstants(stage.module, *stage.baking);
  passes::DeclareGlobals(stage.builder);
  analysis::MarkStrictSlices(stage.module);
}

void Bake(Program& program, Stage& stage, Changes since) {
  if (stage.baking == nullptr) return;
  ir::Module& module = stage.module;
  const bake::Baking& baking = *stage.baking;
  if ((since & kInput) != 0) {
    // Inlining and promotion bring a pointer that is passed around to the loads that use it.
    if (BakedPointerEscapes(module, baking)) return;
  } else if ((since & kGiven) != 0) {
    BakeConstants(module, baking);
    for (const auto& [node, bits] : baking.constants)
      module.canonical.Bind(node, SplatConstant(module, module[node].type, bits));
    passes::RedeclareExpressions(stage.builder);
  } else {
    module.changes |= kInput;
  }
  if (const Status status = BakeMembers(module, baking); !status.ok())
    program.status = About(program, stage, status.message());
  module.changes |= kConstants | kUses;
  stage.baking = nullptr;
}

void FindFeeds(Program& program, Stage& stage, Changes) {
  if (program.linked) TakeFeeds(program, stage);
  analysis::MarkFeeds(stage.module);
}

void Tidy(Program&, Stage& stage, Changes since) { passes::Tidy(stage.builder, since); }

// The words of the preshader's block that the algebra may count on.
uint32_t RoomFor(const Program& program, Part part) {
  const std::optional<Split>& split = program.split;
  if (!split) return 0;
  const bool regroups = part == Part::kPosition ? split->regroups_position : split->regroups_rest;
  return regroups ? split->placement.room / 4 : 0;
}

void MarkLoops(Program& program, Stage& stage, Changes) {
  passes::UnrollForPreshader(stage.builder, RoomFor(program, Part::kRest));
}

template <Part kPart>
void Gather(Program& program, Stage& stage, Changes) {
  algebra::GatherUniforms(stage.builder, kPart, RoomFor(program, kPart));
}

void SimplifyPosition(Program& program, Stage& stage, Changes) {
  algebra::Simplify(stage.builder, Part::kPosition, RoomFor(program, Part::kPosition) != 0);
  stage.module.position_settled = true;
}

void SimplifyRest(Program& program, Stage& stage, Changes) {
  algebra::Simplify(stage.builder, Part::kRest, RoomFor(program, Part::kRest) != 0);
  // How far a strict value folds must not depend on what else asks for a walk.
  if (stage.module.has_strict) stage.module.changes |= kUnwalked;
}

void SettleFileRules(Program&, Stage& stage, Changes) {
  stage.module.file_rules_settled = true;
  stage.module.changes |= kPermissions | kBody;
}

constexpr Changes kWalked = kConstants | kValues | kFlow | kUnwalked;

}  // namespace

using passes::Narrow;
using simplify::Reach;
// clang-format off
constexpr Pass kDeclare      = {0, "declare", Declare, kInput};
constexpr Pass kBake         = {1, "bake", Bake, kGiven | kBody};
constexpr Pass kExpand       = {2, "expand", OnBuilder<simplify::Walk, Reach::kExpand>, kInput, kWalked};
constexpr Pass kWalk         = {3, "walk", OnBuilder<simplify::Walk, Reach::kFollowUp>, kFlow | kUnwalked, kWalked};
constexpr Pass kSweep        = {4, "sweep", OnModule<passes::Sweep>, kUses};
constexpr Pass kLegalize     = {5, "legalize", OnBuilder<passes::Legalize>, kExits};
constexpr Pass kNarrowLoads  = {6, "narrow-loads", OnBuilder<passes::NarrowLoads, Narrow::kLittleUsed>, kAggregates};
constexpr Pass kDeadStores   = {7, "dead-stores", OnBuilder<passes::RemoveDeadStores>, kStores};
constexpr Pass kLink         = {8, "link", LinkStages, kBody | kUses, 0, /*whole=*/true};
constexpr Pass kFeeds        = {9, "feeds", FindFeeds, kBody | kPosition};
constexpr Pass kTidy         = {10, "tidy", Tidy, kBody | kValues | kPermissions | kTwins};
constexpr Pass kSetApart     = {11, "set-apart", OnBuilder<passes::SetPositionApart>, kInput};
constexpr Pass kGatherFirst  = {12, "gather-position", Gather<Part::kPosition>, kInput};
constexpr Pass kAlgebraFirst = {13, "algebra-position", SimplifyPosition, kInput};
constexpr Pass kRejoin       = {14, "rejoin", OnModule<passes::RejoinPosition>, kInput};
constexpr Pass kGather       = {15, "gather", Gather<Part::kRest>, kArithmetic};
constexpr Pass kAlgebra      = {16, "algebra", SimplifyRest, kArithmetic};
constexpr Pass kHoist        = {17, "hoist", OnBuilder<passes::HoistRepeats>, kArithmetic};
constexpr Pass kCommonArms   = {18, "common-arms", OnBuilder<passes::ShareCommonToArms>, kArithmetic};
constexpr Pass kSplit        = {19, "split", SplitPreshader, kInput, 0, /*whole=*/true};
constexpr Pass kTurns        = {20, "turns", MarkLoops, kArithmetic};
constexpr Pass kOpenLoads    = {21, "open-loads", OnBuilder<passes::NarrowLoads, Narrow::kParameters>, kAggregates};
constexpr Pass kSettle       = {22, "settle", SettleFileRules, kInput};
// clang-format on

namespace {

constexpr Step Repeat(std::span<const Step> steps, uint8_t only = 0) {
  return {.only = only, .repeated = steps};
}

constexpr Step kExpansion[] = {
    {&kExpand}, {&kExpand, Only::kUnrolling, kFlow}, {&kWalk}, {&kSweep}, {&kLegalize},
};

// Settles which code there is. A sweep follows whatever kills code, since others count uses.
constexpr Step kShaping[] = {
    {&kBake},           {&kTidy, 0, kConstants},
    Repeat(kExpansion), {&kNarrowLoads, Only::kFullEffort},
    {&kSweep},          {&kDeadStores, Only::kFullEffort},
    {&kSweep},          {&kLink, Only::kLinked},
};

constexpr Step kRewritingPosition[] = {
    {&kTidy, 0, kPosition},          {&kSweep}, {&kGatherFirst, Only::kSplit},
    {&kTidy, Only::kSplit, kValues}, {&kSweep}, {&kAlgebraFirst},
    {&kRejoin, Only::kUnsplit},
};

constexpr Step kUnrollingTurns[] = {{&kTurns}, Repeat(kShaping)};

constexpr Step kRewritingRest[] = {
    Repeat(kUnrollingTurns, Only::kSplit | Only::kUnrolling),
    {&kFeeds},
    {&kTidy, 0, kPermissions | kTwins},
    {&kSweep},
    {&kGather, Only::kSplit},
    {&kTidy, Only::kSplit, kValues},
    {&kSweep},
    {&kAlgebra},
    {&kHoist},
    {&kCommonArms},
    {&kTidy},
    Repeat(kShaping),
};

constexpr Step kShape[] = {{&kDeclare}, Repeat(kShaping)};
constexpr Step kPreparing[] = {Repeat(kShape), Repeat(kRewritingRest)};
constexpr Step kBaking[] = {{&kDeclare}, {&kBake}};
constexpr Step kExpanding[] = {{&kDeclare}, Repeat(kExpansion)};

constexpr Step kArithmetics[] = {
    {&kOpenLoads, Only::kSplit},
    {&kSweep, Only::kSplit},
    {&kSetApart, Only::kPosition},
    {&kFeeds, Only::kCareful},
    // The rules of files, now that they have their permissions, and then those of ours that waited.
    {&kFeeds, Only::kFileRules},
    {&kTidy, Only::kFileRules, kPermissions},
    {&kSettle, Only::kFileRules},
    {&kFeeds, Only::kFileRules},
    {&kTidy, Only::kFileRules, kPermissions},
    Repeat(kRewritingPosition, Only::kPosition),
    Repeat(kRewritingRest, Only::kFullEffort),
    {&kSplit, Only::kSplit},
    {&kRejoin, Only::kSplit | Only::kPosition},
    {&kSweep},
    {&kTidy, 0, kTwins},
    {&kTidy, Only::kSplit, kValues},
    Repeat(kShaping),
};

}  // namespace

std::span<const Step> ShapeRecipe() { return kShape; }
std::span<const Step> ArithmeticRecipe() { return kArithmetics; }
std::span<const Step> PreparingRecipe() { return kPreparing; }
std::span<const Step> BakingRecipe() { return kBaking; }
std::span<const Step> ExpandingRecipe() { return kExpanding; }
std::span<const Step> DeclaringRecipe() { return std::span(kShape).first(1); }

}  // namespace spvfold::driver
