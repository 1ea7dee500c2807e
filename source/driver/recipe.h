// The passes, and their order. docs/architecture.md gives the reasons.
#pragma once

#include "driver/program.h"

namespace spvfold::driver {

extern const Pass kDeclare, kBake, kExpand, kWalk, kSweep, kLegalize, kNarrowLoads, kDeadStores,
    kFeeds, kTidy, kAlgebra, kHoist, kCommonArms;

// A whole fold is the first and then the second. Between them, nothing inexact has been done yet.
std::span<const Step> ShapeRecipe();
std::span<const Step> ArithmeticRecipe();

// All that no value can change. A whole fold goes on from there.
std::span<const Step> PreparingRecipe();
// Bakes and folds nothing. It can take a module that was read as blocks.
std::span<const Step> BakingRecipe();
// Inlines, unrolls and promotes.
std::span<const Step> ExpandingRecipe();
// Makes a module that has been read ready for the editor.
std::span<const Step> DeclaringRecipe();

}  // namespace spvfold::driver
