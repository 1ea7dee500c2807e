// A depth pass and a colour pass must agree on every bit of the position, so it is rewritten once,
// as a copy that nothing else uses. Before and after that it gets only exact rewrites.
//
// The copy takes in the arithmetic, the phis of branches and the reads of constant memory. What
// reaches it in another way, as through a loop or as a condition, is never copied and stays exact.
#pragma once

#include "rules/builder.h"

namespace spvfold::passes {

// Makes the copy, whose nodes are Attributes::kApart. They are numbered in an order that only the
// expression decides, since the algebra orders terms by that.
void SetPositionApart(rules::Builder& builder);

// Lets tidying merge the copy with equal values again.
void RejoinPosition(ir::Module& module);

}  // namespace spvfold::passes
