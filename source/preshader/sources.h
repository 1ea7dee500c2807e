// Which blocks a preshader may read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "preshader/placement.h"

namespace spvfold::preshader {

// Each name becomes the numbers of the blocks that have it, which survive stripping. One that no
// block has stays, and is added to `unknown`. Takes modules as they were read, too.
std::vector<std::string> NumberSources(Modules modules, std::span<const std::string> names,
                                       std::vector<std::string>& unknown);

// For a name that none of them has.
std::string DescribeUnknownSource(Modules modules, const std::string& name);

// Whether it is a block that nothing in the shader changes. This and the next take modules whose
// types are described.
bool CanBeSource(const ir::Module& module, const analysis::Resource& resource);

// Sets Module::host_blocks for each. It refuses a block that a preshader cannot read.
Status ChooseSources(std::span<ir::Module* const> modules, const Placement& placement,
                     std::span<const std::string> names, bool ignore_unknown);

}  // namespace spvfold::preshader
