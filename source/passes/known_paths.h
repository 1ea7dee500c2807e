// Constructs through which constants decide the way, and that can go without a walk.
#pragma once

#include <optional>

#include "rules/builder.h"

namespace spvfold::passes {

struct KnownPath {
  ir::Range nodes;  // They run once, with the phis of a loop's header at their first values.
  ir::Exit exit;    // To the construct's merge. None if only a walk can take the path.
};

// `map` gives what stands for the nodes before the construct. A loop has a known path if its first
// test ends it.
std::optional<KnownPath> FindKnownPath(rules::Builder& builder, const ir::Substitution& map,
                                       ir::Id id);

// Whether a loop may be better run than kept, if its length is known.
bool MayPayToUnroll(const ir::Module& module, ir::Id loop);

}  // namespace spvfold::passes
