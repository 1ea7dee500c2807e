// Where a preshader's results go.
#pragma once

#include <span>

#include "analysis/resources.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::preshader {

using Modules = std::span<const ir::Module* const>;

// Of a block of results. Those in a shared block have it before their offset.
inline constexpr std::string_view kResultsName = "preshader";

struct Placement {
  analysis::Slot slot;
  bool shared = false;  // The block has members of the application's, too.
  uint32_t offset = 0;
  uint32_t room = 0;       // In bytes.
  DescriptorBinding free;  // One that no stage uses. Unless `shared`, it is the slot.
};

// The binding that the first entry point's stage has to itself, in any set.
uint32_t DefaultBinding(const ir::Module& module);

// Whether it seems to read a preshader's results already, by their name or binding.
bool HasResults(const ir::Module& module, const PreshaderOptions& options);

// With `baked`, no length of an array will become known later.
Status Place(Modules modules, const PreshaderOptions& options, bool baked, Placement& placement);

// The stage's variable that the results are added to. None if it gets a new one.
ir::Id SharedBlock(const ir::Module& module, const Placement& placement);

// A stage that lacks a shared uniform block would need another set layout to see it.
bool CanSee(const ir::Module& module, const Placement& placement);

}  // namespace spvfold::preshader
