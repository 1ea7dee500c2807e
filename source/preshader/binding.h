// Where a preshader's block is bound.
#pragma once

#include <span>

#include "ir/module.h"
#include "spvfold/spvfold.h"
#include "support/status.h"

namespace spvfold::preshader {

// The binding that the first entry point's stage has to itself, in any set.
uint32_t DefaultBinding(const ir::Module& module);

// Whether it seems to read a preshader's block already, by that block's name or binding.
bool HasBlock(const ir::Module& module, const PreshaderOptions& options);

// The one that the options give, or else the default of the earliest stage.
Status ChooseBinding(std::span<const ir::Module* const> modules, const PreshaderOptions& options,
                     DescriptorBinding& binding);

}  // namespace spvfold::preshader
