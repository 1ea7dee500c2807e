// The compute module that fills the block.
#pragma once

#include "preshader/selection.h"
#include "rules/settings.h"

namespace spvfold::preshader {

// What it starts as, and the settings that it is expanded with.
std::vector<uint32_t> EmptyShader(std::string_view mark);
rules::Settings OnlyEvaluation();

// Gives that module its code.
void WriteFormulas(ir::Editor& editor, std::span<const Shader> stages, const Selection& selection,
                   DescriptorBinding binding);

}  // namespace spvfold::preshader
