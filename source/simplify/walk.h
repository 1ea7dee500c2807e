// The folding walk: a partial evaluator that reads each live function and builds its successor.
#pragma once

#include <vector>

#include "rules/builder.h"

namespace spvfold::simplify {

enum class Stage {
  kExpand,  // Inlines calls and unrolls loops too.
  kFollowUp,
};

struct Walked {
  bool writable = true;                     // It has made nothing that needs legalizing.
  std::vector<ir::FloatControls> controls;  // Of each function.
  bool spent = false;                       // Promotion has passed its budget in some function.
  bool loads_aggregates = false;
  bool stores_again = false;  // Some memory that stays is written more than once.
};

// Promotes variables, propagates constants and takes known branches. It leaves dead code behind.
// Without `promotes`, variables stay in memory.
Walked Walk(rules::Builder& builder, Stage stage, bool promotes = true);

}  // namespace spvfold::simplify
