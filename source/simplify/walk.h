// The folding walk: a partial evaluator that reads each live function and builds its successor.
#pragma once

#include "rules/builder.h"

namespace spvfold::simplify {

enum class Reach {
  kExpand,  // Inlines calls and unrolls loops too.
  kFollowUp,
};

// Promotes variables, propagates constants and takes known branches. It leaves dead code behind.
void Walk(rules::Builder& builder, Reach reach);

}  // namespace spvfold::simplify
